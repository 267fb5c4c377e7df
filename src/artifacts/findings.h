/* What triage says deserves a look. */
#pragma once

#include "base/map.h"
#include "base/sink.h"
#include "hints/hints.h"

#define FINDING_FIELDS(X, R) \
    X(R, Slice, level, "low, medium or high") \
    X(R, Slice, subject, "A path, a pid and name, an account or an address") \
    X(R, Slice, area, "The command that tells more of it") \
    X(R, Slice, why, "The reasons of its hints, for a person") \
    X(R, Slice, user, "Whom it runs as or belongs to") \
    X(R, Time, time, "When the process started, the file changed or the thing happened") \
    X(R, Number, pid, "The process") \
    X(R, Slice, exe, "Its executable") \
    X(R, Argv, cmdline, "Its arguments") \
    X(R, Slice, peer, "An address that it talks to, or else one that it listens on") \
    X(R, Slice, evidence, "The entry with the strongest hints") \
    X(R, Number, entries, "How many entries of the subject have hints") \
    X(R, Slice, source, "The file that holds that entry") \
    X(R, Number, line, "The line in it") \
    X(R, Number, offset, "Where it starts, in a log that has no lines") \
    X(R, Hints, hints, "The hints of all those entries")
RECORD_DECLARE(Finding, FINDING_FIELDS, finding_type);

/* For each level of each area, so that a flood of decoys pushes out only its own kind. */
enum { FINDINGS_MAX = 200, FINDING_AREAS = 8 };

typedef struct {
    Arena arenas[FINDING_AREAS];
    size_t reserve; /* What each arena keeps for new findings, and not for better evidence. */
    Map by_subject;
    size_t counts[FINDING_AREAS][LEVEL_HIGH + 1];
    size_t left_out[FINDING_AREAS];
} Findings;

Findings findings_begin(Arena *arena);

/* Makes a finding of a record that has hints, or adds to the one that its subject has. */
void findings_note(Findings *findings, const RecordType *type, const void *record);

/* The time of a high finding, or else of a medium one, that most others lie close to. */
Time findings_focus(const Findings *findings, int64_t reach_seconds);

/* Highest first, then by time. Returns the highest level. */
Level findings_send(Findings *findings, Arena scratch, Sink *sink);
