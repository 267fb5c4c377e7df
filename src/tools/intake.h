/* Where triage's readers put their records: it counts them by area, keeps the time, and hands each
 * to whatever wants it. */
#pragma once

#include "artifacts/coverage.h"
#include "artifacts/disagreements.h"
#include "artifacts/findings.h"
#include "host/scan.h"
#include "tools/allowance.h"
#include "tools/backdrop.h"

enum { AREAS_MAX = 15 };

typedef struct Intake Intake;

typedef struct {
    Sink sink; /* For an area that is read along with the next. */
    Intake *intake;
    const char *name;
    size_t records, gaps;
    Number examined;
    bool no_source, unsupported;
} AreaTally;

struct Intake {
    Sink sink; /* Takes the records of the current area. */
    Scan scan; /* Its sink is the way out. */
    Allowance allowance;
    Findings findings;
    Periods periods;
    Disagreements *disagreements;
    Backdrop *backdrop; /* NULL but for the HTML report. */
    Sink *listeners[2]; /* Also want the current area's records; each may be NULL. */
    AreaTally tallies[AREAS_MAX];
    size_t area_count;
};

/* False when the arena is too small. Either way, intake_end must follow. */
bool intake_begin(Intake *intake, Scan scan, int64_t seconds, bool for_page);
void intake_end(Intake *intake);

/* Each area's reader is called between these two. With `optional`, an area that gave nothing is
 * left out of the coverage, since most hosts have no such thing. */
Scan intake_open_area(Intake *intake, const char *name, const char *subject);
void intake_close_area(Intake *intake, bool optional);

/* For an area that shares its pass with the next. */
void intake_tell_of_cut(Intake *intake, AreaTally *tally);

void intake_send_coverage(const Intake *intake);
