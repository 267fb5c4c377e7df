#include "artifacts/span.h"

RECORD_DEFINE(Span, SPAN_FIELDS, span_type, .name = "span", .doc = "The period that a log covers");

void span_add(Span *span, Time time)
{
    if (time.known && (!span->first_time.known || time.micros < span->first_time.micros))
        span->first_time = time;
    if (time.known && (!span->last_time.known || time.micros > span->last_time.micros))
        span->last_time = time;
}
