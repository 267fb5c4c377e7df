#include "artifacts/logins.h"
#include "artifacts/zone.h"
#include "tools/filters.h"
#include "tools/tool.h"

typedef struct {
    Sink sink;
    Sink *logins, *gaps;
} Fork;

static bool put_by_type(Sink *sink, const RecordType *type, const void *record)
{
    const Fork *const fork = (Fork *)sink;
    return sink_put(type == &login_type ? fork->logins : fork->gaps, type, record);
}

static void summarize(Scan scan, LogClock clock, Window window)
{
    LoginSummarizer summarizer = login_summary_begin(&scan.arena);
    Fork fork = {.sink = {put_by_type}, .logins = &summarizer.sink, .gaps = scan.sink};
    WindowFilter in_window = window_filter(&fork.sink, window);
    scan.sink = &in_window.sink;
    logins_scan(scan, clock);
    window_filter_end(&in_window, scan.subject);
    login_summary_end(&summarizer, fork.gaps);
}

static Outcome run(Scan scan, const Request *request, Text *error)
{
    if (!zone_check(scan, request->zone, error))
        return WRONG_USAGE;
    const LogClock clock = {request->zone, request->year};
    if (request->summary)
        summarize(scan, clock, request->window);
    else
        logins_scan(scan, clock);
    return ANSWERED;
}

static const Param param_summary = {
    "summary", "summary", .kind = PARAM_SWITCH, .offset = offsetof(Request, summary),
    .help = "One row for each address, with a hint where a login follows failures"};

const Tool logins_tool = {
    .command = "logins",
    .name = "list_logins",
    .guidance = "Use it to find how someone got in. A busy host has many: start with `summary`, or "
                "a window.",
    .summary = "Logins, failed attempts, sudo, su and account changes",
    .description = "Reads auth.log, secure, messages and syslog with their rotations, oldest "
                   "first. Times are in UTC, converted by the host's own zone; where a line has "
                   "no year, it is inferred from the file's date. Any local user can write a line "
                   "under any program's name, and root can remove one.",
    .example = "logins --summary --since 7d",
    .subject = "logins",
    .params = PARAMS(&param_summary, &param_since, &param_until, &param_zone, &param_year),
    .records = RECORDS(&login_type, &login_summary_type),
    .layout = &table_layout,
    .run = run,
};
