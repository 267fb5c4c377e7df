/* Joins the findings that share something, and tells them as events in time order, with the logins,
 * commands and requests that lead to them. */
#pragma once

#include "artifacts/events.h"
#include "artifacts/findings.h"

enum {
    STORIES_MAX = 8,          /* That are given their login and told; all are numbered. */
    STORY_STEPS_MAX = 400,    /* In all. */
    FINDING_STEPS_MAX = 12,   /* Taken from the logs and histories for one finding. */
    SHELL_ADDRESSES_MAX = 16, /* For one web shell. */
    STORY_ROOT_SECONDS = 15 * 60,
    STORY_LOGIN_SECONDS = 12 * 60 * 60,
};

/* Gives each finding its story's number, and raises a low one that is tied to a high one. It may be
 * called again when there are more. */
void stories_join(Findings *findings, Arena scratch);

typedef struct Teller Teller;

/* After a first join. NULL when the arena is full. */
Teller *teller_begin(Findings *findings, Arena *arena);

/* Takes Command, WebRequest and Login records, each attempt once, and keeps those of a story. */
Sink *teller_evidence(Teller *teller);

bool teller_wants_requests(const Teller *teller);

/* After the last join. It takes Event records to be told among the others, but for repeats. */
Sink *teller_context(Teller *teller);

void teller_send(Teller *teller, Arena scratch, Sink *sink);
