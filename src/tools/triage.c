/* Reads every area once, and keeps what has hints. The logs, which may be huge, come last: by then
 * the time of the findings is known, and one pass gives both their summary and that time's events.
 */
#include "artifacts/accounts.h"
#include "artifacts/connections.h"
#include "artifacts/coverage.h"
#include "artifacts/files.h"
#include "artifacts/findings.h"
#include "artifacts/history.h"
#include "artifacts/identity.h"
#include "artifacts/ledger.h"
#include "artifacts/origins.h"
#include "artifacts/persistence.h"
#include "artifacts/processes.h"
#include "tools/filters.h"
#include "tools/nearest.h"
#include "tools/tool.h"

enum { NEAR_SECONDS = 15 * 60, AREAS_MAX = 12, LOG_BYTES_MAX = 256 * 1024 * 1024 };

static const Param param_fail_on = {NULL,
                                    "fail-on",
                                    0,
                                    "LEVEL",
                                    "Exit with 3 if a finding reaches this level",
                                    PARAM_TEXT,
                                    offsetof(Request, fail_on),
                                    .choices = "low medium high"};

typedef struct {
    const char *name;
    size_t records, gaps;
    bool no_source, unsupported;
} Tally;

typedef struct {
    Sink sink; /* Takes the records of the current area. */
    Scan scan; /* Its sink is the way out. */
    const Request *request;
    Findings findings;
    Tally tallies[AREAS_MAX];
    size_t area_count;
    Time focus;
    Periods periods;
    Disagreements *disagreements;
    Sink *events; /* Also wants the current area's records; may be NULL. */
} Triage;

static bool put_record(Sink *sink, const RecordType *type, const void *record)
{
    Triage *const triage = (Triage *)sink;
    Tally *const tally = &triage->tallies[triage->area_count - 1];
    if (type == &gap_type || type == &span_type || type == &login_type || type == &command_type)
        sink_put(&triage->periods.sink, type, record);
    if (type == &span_type) {
        if (slice_equal(((const Span *)record)->origin, S("history")))
            disagreements_note(triage->disagreements, type, record);
        return true;
    }
    if (type == &gap_type) {
        const Slice cause = ((const Gap *)record)->cause;
        tally->gaps++;
        tally->no_source |= slice_equal(cause, slice_of(status_id(ERR_NO_SOURCE)));
        tally->unsupported |= slice_equal(cause, slice_of(status_id(ERR_UNSUPPORTED)));
        return sink_put(triage->scan.sink, type, record);
    }
    tally->records += type != &login_summary_type && type != &log_fault_type;
    /* A forged line is a finding of the comparison of the logs. */
    if (type != &login_type || !hints_have(((const Login *)record)->hints, HINT_forged_log_line))
        findings_note(&triage->findings, type, record);
    if (triage->events)
        sink_put(triage->events, type, record);
    return type != &identity_type || sink_put(triage->scan.sink, type, record);
}

static Scan begin_area(Triage *triage, const char *name, const char *subject)
{
    triage->tallies[triage->area_count++].name = name;
    Scan scan = triage->scan;
    scan.sink = &triage->sink;
    scan.subject = subject;
    return scan;
}

static void read_state(Triage *triage)
{
    identity_scan(begin_area(triage, "host", "facts about the host"), triage->request->zone);
    processes_scan(begin_area(triage, "processes", "processes"), NO_NUMBER);
    connections_scan(begin_area(triage, "connections", "sockets"));
    accounts_scan(begin_area(triage, "accounts", "accounts"));
    persistence_scan(begin_area(triage, "persistence", "persistence entries"));

    Scan scan = begin_area(triage, "history", "commands");
    WindowFilter in_window = window_filter(scan.sink, triage->request->window);
    scan.sink = &in_window.sink;
    history_scan(scan);
    window_filter_end(&in_window, "commands");
}

typedef struct {
    Sink sink;
    Findings *findings; /* NULL while counting. */
    Window window;
    size_t entries, changed;
} NearChanges;

static bool put_if_changed_then(Sink *sink, const RecordType *type, const void *record)
{
    NearChanges *const near = (NearChanges *)sink;
    if (type != &persistence_type)
        return true;
    Persistence entry = *(const Persistence *)record;
    /* What is under /run is written at every boot. */
    const bool changed =
        window_holds(near->window, entry.mtime) && !path_within(entry.source, S("/run"));
    near->entries++;
    near->changed += changed;
    if (near->findings && changed && hints_level(entry.hints) == LEVEL_NONE) {
        hints_add(&entry.hints, HINT_near_finding);
        findings_note(near->findings, type, &entry);
    }
    return true;
}

/* A second look at two small areas, whose gaps have been told. */
static void read_around_focus(Triage *triage, Sink *events)
{
    NearChanges near = {{put_if_changed_then, false},
                        .window = window_around(triage->focus, NEAR_SECONDS)};
    Scan scan = triage->scan;
    scan.sink = &near.sink;
    persistence_scan(scan);
    /* Where most changed at once, it was an installation or a copy, and singles nothing out. */
    near.findings = &triage->findings;
    if (near.changed && 2 * near.changed <= near.entries)
        persistence_scan(scan);
    scan.sink = events;
    history_scan(scan);

    triage->events = events;
    files_scan_staging(begin_area(triage, "staged files", "files"));
}

static void read_logs(Triage *triage, Sink *events)
{
    const Request *const request = triage->request;
    triage->events = events;
    Scan scan = begin_area(triage, "logins", "logins");
    LoginSummarizer summarizer = login_summary_begin(&scan.arena);
    WindowFilter attempts = window_filter(&summarizer.sink, request->window);
    WindowFilter in_window = window_filter(scan.sink, request->window);
    scan.sink = &in_window.sink;
    scan.log_bytes_max = LOG_BYTES_MAX;
    ledger_scan(scan, (LedgerRequest){{request->zone, request->year},
                                      request->window,
                                      &attempts.sink,
                                      triage->disagreements});
    window_filter_end(&in_window, "logins");
    disagreements_end(triage->disagreements, scan.arena);
    login_summary_end(&summarizer, &triage->sink);
}

/* Most hosts audit none, and for them it is no area. */
static void read_audited_commands(Triage *triage)
{
    Scan scan = begin_area(triage, "audited commands", "commands");
    WindowFilter in_window = window_filter(scan.sink, triage->request->window);
    scan.sink = &in_window.sink;
    audit_commands_scan(scan);
    const Tally *const tally = &triage->tallies[triage->area_count - 1];
    triage->area_count -= tally->records == 0 && tally->gaps == 0;
}

static void send_coverage(const Triage *triage)
{
    for (const Tally *tally = triage->tallies; tally < triage->tallies + triage->area_count;
         tally++) {
        Coverage coverage = {.area = slice_of(tally->name),
                             .state = tally->gaps ? S("partial") : S("read"),
                             .records = number((int64_t)tally->records),
                             .gaps = number((int64_t)tally->gaps)};
        if (tally->records == 0 && (tally->unsupported || tally->no_source))
            coverage.state = tally->unsupported ? S("unsupported") : S("absent");
        sink_put(triage->scan.sink, &coverage_type, &coverage);
    }
    periods_send(&triage->periods, triage->scan.arena, triage->scan.sink);
}

static Outcome refuse_for_memory(Text *error)
{
    text_add(error, slice_of(status_message(ERR_MEMORY)));
    return REFUSED;
}

static Outcome run(Scan scan, const Request *request, Text *error)
{
    Triage triage = {
        .sink = {put_record}, .request = request, .findings = findings_begin(&scan.arena)};
    triage.periods = periods_begin(&scan.arena);
    Scan faults = scan;
    faults.sink = &triage.sink;
    triage.disagreements = disagreements_begin(&faults);
    scan.arena = faults.arena;
    triage.scan = scan;
    if (!triage.disagreements)
        return refuse_for_memory(error);
    read_state(&triage);

    triage.focus = findings_focus(&triage.findings, NEAR_SECONDS);
    Nearest nearest = nearest_begin(&triage.scan.arena, triage.focus, NEAR_SECONDS);
    EventMaker *const events = events_begin(&triage.scan.arena, &nearest.sink);
    if (!events)
        return refuse_for_memory(error);
    events->successes_only = true;
    if (triage.focus.known)
        read_around_focus(&triage, &events->sink);
    read_logs(&triage, &events->sink);
    read_audited_commands(&triage);

    const Level highest = findings_send(&triage.findings, triage.scan.arena, scan.sink);
    nearest_send(&nearest, triage.scan.arena, scan.sink);
    send_coverage(&triage);
    for (Level level = LEVEL_LOW; level <= highest; level++) {
        if (slice_equal(level_name(level), request->fail_on))
            return LEVEL_REACHED;
    }
    return ANSWERED;
}

const Tool triage_tool = {
    .command = "triage",
    .name = "triage",
    .guidance = "Call this first: it says where to look next.",
    .summary = "What deserves a look, and what could not be seen (the default)",
    .description = "Reads the host, its processes, connections, accounts, persistence, history and "
                   "logins, and sets the logs against each other. It gives the findings by level, "
                   "each with its reason and its source, "
                   "then the events around them, the coverage and the gaps. Hints are for a person "
                   "to check, and are no verdicts. A window narrows the logins and history alone.",
    .example = "triage --root /mnt/evidence --fail-on high",
    .subject = "events",
    .params = PARAMS(&param_fail_on, &param_since, &param_until, &param_zone, &param_year),
    .records = RECORDS(&identity_type, &finding_type, &event_type, &coverage_type),
    .layout = &report_layout,
    .run = run,
};
