/* What the HTML report shows besides triage's own records: the processes, their connections, and
 * the logins by address and by hour. */
#pragma once

#include "artifacts/login_hours.h"

enum { BACKDROP_RECORDS_MAX = 5000, BACKDROP_ADDRESSES_MAX = 25 };

typedef struct {
    LoginHours hours;
    size_t counts[3], left_out[3];
} Backdrop;

/* Whether the page shows this record. For those with hints the limit is twice as high. */
bool backdrop_takes(Backdrop *backdrop, const RecordType *type, const void *record);

void backdrop_end(const Backdrop *backdrop, Sink *sink);
