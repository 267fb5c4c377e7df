/* Keeps the values of --env-file out of the record. */
#pragma once

#include "lab/profile/profile.h"

typedef struct {
    Strings secrets; /* Each value, and its base64 at each alignment. */
    Text copies[2];
} Mask;

void mask_begin(Mask *mask, const Profile *profile);

/* `line` with REDACTED for each secret, be it plain or escaped as strace, JSON or a URL does it.
 * The result lasts until the next call. */
Slice mask_line(Mask *mask, Slice line);
