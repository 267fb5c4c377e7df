#include "tools/intake.h"

#include "artifacts/history.h"
#include "artifacts/identity.h"
#include "artifacts/indicators.h"
#include "artifacts/logins.h"
#include "artifacts/span.h"
#include "host/clock.h"

enum { RECORD_BYTES_MAX = 1024, AREA_GAPS_MAX = 2000 };

static bool put_out(Intake *intake, const RecordType *type, const void *record)
{
    const int64_t before = clock_millis();
    const bool wants_more = sink_put(intake->scan.sink, type, record);
    allowance_excuse(&intake->allowance, before);
    return wants_more;
}

static bool put_gap(Intake *intake, AreaTally *tally, const Gap *gap)
{
    sink_put(&intake->periods.sink, &gap_type, gap);
    tally->gaps++;
    tally->no_source |= slice_equal(gap->cause, slice_of(status_id(ERR_NO_SOURCE)));
    tally->unsupported |= slice_equal(gap->cause, slice_of(status_id(ERR_UNSUPPORTED)));
    return tally->gaps > AREA_GAPS_MAX || put_out(intake, &gap_type, gap);
}

static bool put_record(Sink *sink, const RecordType *type, const void *record)
{
    AreaTally *const tally = (AreaTally *)sink;
    Intake *const intake = tally->intake;
    /* Every read fails from then on, so what is said rests on half the facts. A summary only
     * counts what was seen. intake_close_area tells of the rest. */
    if (intake->allowance.ran_out && type != &login_summary_type && type != &identity_type)
        return intake->allowance.depth > 0;
    if (type == &gap_type)
        return put_gap(intake, tally, record);
    if (type == &span_type || type == &login_type || type == &command_type)
        sink_put(&intake->periods.sink, type, record);
    if (type == &span_type) {
        if (slice_equal(((const Span *)record)->origin, S("history")))
            disagreements_note(intake->disagreements, type, record);
        return true;
    }
    tally->records += type != &login_summary_type && type != &log_fault_type;

    uint64_t marked[RECORD_BYTES_MAX / sizeof(uint64_t)];
    TEXT_LOCAL(indicator, 512);
    if (intake->scan.indicators && type->size <= sizeof marked) {
        Scan scan = intake->scan;
        scan.sink = sink;
        record = memcpy(marked, record, type->size);
        indicators_mark(&scan, type, marked, &indicator);
    }
    /* A forged line is a finding of the comparison of the logs. */
    if (type != &login_type || !hints_have(((const Login *)record)->hints, HINT_forged_log_line))
        findings_note(&intake->findings, type, record,
                      indicator.size ? text_slice(&indicator) : NO_SLICE);
    for (size_t i = 0; i < COUNT_OF(intake->listeners); i++) {
        if (intake->listeners[i])
            sink_put(intake->listeners[i], type, record);
    }
    const bool shown = type == &identity_type ||
                       (intake->backdrop && backdrop_takes(intake->backdrop, type, record));
    return !shown || put_out(intake, type, record);
}

static bool put_in_current_area(Sink *sink, const RecordType *type, const void *record)
{
    Intake *const intake = (Intake *)sink;
    return put_record(&intake->tallies[intake->area_count - 1].sink, type, record);
}

bool intake_begin(Intake *intake, Scan scan, int64_t seconds, bool for_page)
{
    *intake = (Intake){.sink = {put_in_current_area}, .findings = findings_begin(&scan.arena)};
    allowance_begin(&intake->allowance, scan.host, seconds, AREAS_MAX);
    intake->periods = periods_begin(&scan.arena);
    intake->backdrop = for_page ? ARENA_NEW(&scan.arena, Backdrop, 1) : NULL;
    if (intake->backdrop)
        intake->backdrop->hours.arena = arena_split(&scan.arena, arena_room(&scan.arena) / 16);
    intake->scan = scan;
    scan.sink = &intake->sink;
    intake->disagreements = disagreements_begin(&scan);
    intake->scan.arena = scan.arena;
    return intake->disagreements && (intake->backdrop || !for_page);
}

void intake_end(Intake *intake)
{
    allowance_end(&intake->allowance);
}

Scan intake_open_area(Intake *intake, const char *name, const char *subject)
{
    intake->tallies[intake->area_count++] = (AreaTally){{put_record, false}, intake, .name = name};
    intake->sink.enough = intake->scan.sink->enough;
    allowance_next_part(&intake->allowance);
    Scan scan = intake->scan;
    scan.sink = &intake->sink;
    scan.subject = subject;
    return scan;
}

void intake_tell_of_cut(Intake *intake, AreaTally *tally)
{
    if (tally->gaps > AREA_GAPS_MAX)
        sink_gap(intake->scan.sink, S("/"), ERR_LIMIT,
                 "%zu more gaps in the area '%s' are not listed", tally->gaps - AREA_GAPS_MAX,
                 tally->name);
    if (intake->allowance.was_cut) {
        tally->gaps++;
        sink_gap(intake->scan.sink, S("/"), ERR_LIMIT,
                 "time ran out for the area '%s' after %zu records, and some of it was "
                 "skipped; give it longer with --seconds",
                 tally->name, tally->records);
    }
}

void intake_close_area(Intake *intake, bool optional)
{
    AreaTally *const tally = &intake->tallies[intake->area_count - 1];
    intake_tell_of_cut(intake, tally);
    intake->area_count -= optional && tally->records == 0 && tally->gaps == 0;
    intake->listeners[0] = intake->listeners[1] = NULL;
}

void intake_send_coverage(const Intake *intake)
{
    for (size_t i = 0; i < intake->area_count; i++) {
        const AreaTally *const tally = &intake->tallies[i];
        Coverage coverage = {.area = slice_of(tally->name),
                             .state = tally->gaps ? S("partial") : S("read"),
                             .records = number((int64_t)tally->records),
                             .examined = tally->examined,
                             .gaps = number((int64_t)tally->gaps)};
        if (tally->records == 0 && (tally->unsupported || tally->no_source))
            coverage.state = tally->unsupported ? S("unsupported") : S("absent");
        sink_put(intake->scan.sink, &coverage_type, &coverage);
    }
    periods_send(&intake->periods, intake->scan.arena, intake->scan.sink);
}
