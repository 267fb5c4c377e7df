/* A sink that keeps the few events nearest to a time. It drops everything else. */
#pragma once

#include "artifacts/events.h"

enum { NEAREST_EVENTS_MAX = 8, NEAREST_LOGINS_MAX = 3, NEAREST_EVENT_BYTES = 16 * 1024 };

typedef struct {
    Sink sink;
    Time focus;
    Window window;
    size_t count, count_max;
    const void *events[NEAREST_EVENTS_MAX];
    Arena slots[NEAREST_EVENTS_MAX];
} Nearest;

/* Without a focus it keeps the latest logins. */
Nearest nearest_begin(Arena *arena, Time focus, int64_t reach_seconds);

/* In the order of their times. */
void nearest_send(Nearest *nearest, Sink *sink);
