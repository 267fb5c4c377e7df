/* Anything that happened at a time, in one shape. */
#pragma once

#include "artifacts/logins.h"

#define EVENT_FIELDS(X, R) \
    X(R, Time, time, "When it happened") \
    X(R, Slice, kind, "login, sudo, su, account, command or file") \
    X(R, Slice, user, "Who did it, or who owns the file") \
    X(R, Slice, summary, "The login with its address, the command's text, or the file's path") \
    X(R, Slice, time_note, "Why the time may be off: an inferred year, an ambiguous hour") \
    X(R, Slice, source, "The log, the history or the file itself") \
    X(R, Number, line, "The line in it") \
    X(R, Hints, hints, "Reasons to look")
RECORD_DECLARE(Event, EVENT_FIELDS, event_type);

enum { PENDING_EVENTS_MAX = 32, PENDING_EVENT_BYTES = 2048 };

/* A sink that turns logins, commands and files into events. Gaps pass through. */
typedef struct {
    Sink sink;
    Sink *next;
    bool successes_only;
    Text summary;
    /* sshd names an invalid user before it fails the attempt, and often never does. The first
     * line waits here, so that the attempt is one event either way. */
    struct PendingEvent {
        const Event *event;
        uint64_t attempt;
        uint64_t storage[PENDING_EVENT_BYTES / sizeof(uint64_t)];
    } pending[PENDING_EVENTS_MAX];
    size_t next_pending;
} EventMaker;

/* NULL when the arena is full. */
EventMaker *events_begin(Arena *arena, Sink *next);
void events_end(EventMaker *maker);

/* By time; within one instant, causes before their effects. */
int event_compare(const void *a, const void *b, const void *context);
