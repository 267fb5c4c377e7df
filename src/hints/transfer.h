/* Whether a call of curl or wget fetches something, or only asks whether a server answers. */
#pragma once

#include "base/slice.h"

/* Zeroed before the first argument. */
typedef struct {
    bool to_loopback, to_elsewhere;
    bool saves, discards, prints, sends_file;
    bool output_is_next, value_is_next;
    bool quiet_output; /* Its standard output goes to /dev/null. */
} Transfer;

void transfer_add_argument(Transfer *transfer, bool is_wget, Slice word);

bool transfer_is_ping(const Transfer *transfer, bool is_wget);
