/* Shares a call's time among its parts, and each part's among the steps that nest in it, so that a
 * flood in one cannot starve those after it. */
#pragma once

#include "host/host.h"

enum { STEP_DEPTH_MAX = 8 };

/* Times are milliseconds, on a clock that stands still while the output waits for its reader. */
typedef struct {
    int64_t end;
    unsigned cuts; /* Among the steps right inside it. */
} Share;

typedef struct {
    Pulse pulse;
    Pulse *outer; /* The front's, or NULL. */
    Host *host;
    bool ran_out; /* In the current step. Its reads fail and its listings end. */
    bool was_cut; /* In any step of the current part. */
    int64_t waited, end, floor;
    size_t parts_left, depth;
    Share shares[STEP_DEPTH_MAX]; /* The part's, and then those of the steps that are open. */
} Allowance;

/* Takes over the host's pulse, until allowance_end. */
void allowance_begin(Allowance *allowance, Host *host, int64_t seconds, size_t parts);
void allowance_end(Allowance *allowance);

void allowance_next_part(Allowance *allowance);

/* Time spent waiting for the reader of the output is not the call's. */
void allowance_excuse(Allowance *allowance, int64_t waiting_since);
