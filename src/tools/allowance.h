/* Shares a call's time among its parts, so that a flood in one cannot starve those after it. */
#pragma once

#include "host/host.h"

typedef struct {
    Pulse pulse;
    Pulse *outer; /* The front's, or NULL. */
    Host *host;
    int64_t end, part_end, step_end, floor; /* In milliseconds. */
    size_t parts_left;
    bool ran_out; /* In the current step. Its reads fail and its listings end. */
    bool was_cut; /* In any step of the current part. */
} Allowance;

/* Takes over the host's pulse, until allowance_end. */
void allowance_begin(Allowance *allowance, Host *host, int64_t seconds, size_t parts);
void allowance_end(Allowance *allowance);

void allowance_next_part(Allowance *allowance);

/* Time spent waiting for the reader of the output is not the call's. */
void allowance_excuse(Allowance *allowance, int64_t waiting_since);
