/* Reads every area once, and keeps what has hints. The logs, which may be huge, come last: by then
 * the time of the findings is known, and one pass gives both their summary and that time's events.
 */
#include "artifacts/accounts.h"
#include "artifacts/connections.h"
#include "artifacts/files.h"
#include "artifacts/findings.h"
#include "artifacts/history.h"
#include "artifacts/identity.h"
#include "artifacts/persistence.h"
#include "artifacts/processes.h"
#include "tools/filters.h"
#include "tools/nearest.h"
#include "tools/tool.h"

enum { NEAR_SECONDS = 15 * 60, AREAS_MAX = 12 };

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
    Sink *also[2]; /* Others who want the current area's records. */
} Triage;

static bool put_record(Sink *sink, const RecordType *type, const void *record)
{
    Triage *const triage = (Triage *)sink;
    Tally *const tally = &triage->tallies[triage->area_count - 1];
    if (type == &gap_type) {
        const Slice cause = ((const Gap *)record)->cause;
        tally->gaps++;
        tally->no_source |= slice_equal(cause, slice_of(status_id(ERR_NO_SOURCE)));
        tally->unsupported |= slice_equal(cause, slice_of(status_id(ERR_UNSUPPORTED)));
        return sink_put(triage->scan.sink, type, record);
    }
    tally->records += type != &login_summary_type;
    if (type != &login_type)
        findings_note(&triage->findings, type, record);
    for (size_t i = 0; i < COUNT_OF(triage->also) && triage->also[i]; i++)
        sink_put(triage->also[i], type, record);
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
    Findings *findings;
    Window window;
} NearChanges;

static bool put_if_changed_then(Sink *sink, const RecordType *type, const void *record)
{
    const NearChanges *const near = (NearChanges *)sink;
    if (type != &persistence_type)
        return true;
    Persistence entry = *(const Persistence *)record;
    /* What is under /run is written at every boot. */
    if (hints_level(entry.hints) == LEVEL_NONE && window_holds(near->window, entry.mtime) &&
        !path_within(entry.source, S("/run"))) {
        hints_add(&entry.hints, HINT_near_finding);
        findings_note(near->findings, type, &entry);
    }
    return true;
}

/* A second look at two small areas, whose gaps have been told. */
static void read_around_focus(Triage *triage, Sink *events)
{
    NearChanges near = {{put_if_changed_then, false},
                        &triage->findings,
                        window_around(triage->focus, NEAR_SECONDS)};
    Scan scan = triage->scan;
    scan.sink = &near.sink;
    persistence_scan(scan);
    scan.sink = events;
    history_scan(scan);

    triage->also[0] = events;
    files_scan_staging(begin_area(triage, "staged files", "files"));
}

static void read_logins(Triage *triage, Sink *events)
{
    const Request *const request = triage->request;
    Scan scan = begin_area(triage, "logins", "logins");
    LoginSummarizer summarizer = login_summary_begin(&scan.arena);
    WindowFilter in_window = window_filter(scan.sink, request->window);
    scan.sink = &in_window.sink;
    triage->also[0] = events;
    triage->also[1] = &summarizer.sink;
    logins_scan(scan, (LogClock){request->zone, request->year});
    window_filter_end(&in_window, "logins");
    triage->also[0] = triage->also[1] = NULL;
    login_summary_end(&summarizer, &triage->sink);
}

static void send_coverage(const Triage *triage)
{
    for (const Tally *tally = triage->tallies; tally < triage->tallies + triage->area_count;
         tally++) {
        Coverage coverage = {slice_of(tally->name), tally->gaps ? S("partial") : S("read"),
                             number((int64_t)tally->records), number((int64_t)tally->gaps)};
        if (tally->records == 0 && (tally->unsupported || tally->no_source))
            coverage.state = tally->unsupported ? S("unsupported") : S("absent");
        sink_put(triage->scan.sink, &coverage_type, &coverage);
    }
}

static Outcome run(Scan scan, const Request *request, Text *error)
{
    Triage triage = {
        .sink = {put_record}, .request = request, .findings = findings_begin(&scan.arena)};
    triage.scan = scan;
    read_state(&triage);

    triage.focus = findings_focus(&triage.findings, NEAR_SECONDS);
    Nearest nearest = nearest_begin(&triage.scan.arena, triage.focus, NEAR_SECONDS);
    EventMaker *const events = events_begin(&triage.scan.arena, &nearest.sink);
    if (!events) {
        text_add(error, slice_of(status_message(ERR_MEMORY)));
        return REFUSED;
    }
    events->successes_only = true;
    if (triage.focus.known)
        read_around_focus(&triage, &events->sink);
    read_logins(&triage, &events->sink);

    const Level highest = findings_send(&triage.findings, triage.scan.arena, scan.sink);
    nearest_send(&nearest, scan.sink);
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
                   "logins. It gives the findings by level, each with its reason and its source, "
                   "then the events around them, the coverage and the gaps. Hints are for a person "
                   "to check, and are no verdicts. A window narrows the logins and history alone.",
    .example = "triage --root /mnt/evidence --fail-on high",
    .subject = "events",
    .params = PARAMS(&param_fail_on, &param_since, &param_until, &param_zone, &param_year),
    .records = RECORDS(&identity_type, &finding_type, &event_type, &coverage_type),
    .layout = &report_layout,
    .run = run,
};
