#include "mcp/pager.h"

#include "base/map.h"
#include "host/clock.h"
#include "mcp/arguments.h"
#include "mcp/page.h"

enum {
    POLL_MILLIS = 20,
    PROGRESS_MILLIS = 500,
    SHARE_MILLIS_MIN = 1000,    /* For a call that used up its time in the queue. */
    PARKED_MILLIS_MAX = 300000, /* Open files would keep an image from being unmounted. */
};

typedef struct {
    Sink sink;
    Pulse pulse;
    Session *session;
    Call *call;
    Page page;
    Position produced; /* It is behind the call's start while that is being skipped to. */
    int64_t began, deadline, next_poll, next_progress;
} Pager;

static bool is_skipping(const Pager *pager)
{
    return pager->produced.count < pager->call->start.count;
}

static void start_clock(Pager *pager)
{
    Session *const session = pager->session;
    const Number seconds = session->options->call_seconds;
    const int64_t due =
        pager->call->arrived_millis + 1000 * (seconds.known ? seconds.value : CALL_SECONDS_DEFAULT);
    const int64_t now = pager->began = clock_millis();
    pager->deadline = due > now + SHARE_MILLIS_MIN ? due : now + SHARE_MILLIS_MIN;
    pager->next_poll = now + POLL_MILLIS;
    pager->next_progress = now + PROGRESS_MILLIS;
    session->running = pager->call->caller.id;
    session->cancelled = false;
}

/* Takes the work over if it asks for the page at `cursor`. */
static bool resume(Pager *pager, const Work *work, Slice cursor)
{
    Call *const call = pager->call;
    Arena scratch = pager->session->scratch;
    Request request = {0};
    Binding binding;
    TEXT_LOCAL(ignored, 1);
    const Json arguments = json_member(json_member(work->message, S("params")), S("arguments"));
    if (work->tool != call->tool ||
        !arguments_read(call->tool, arguments, clock_now(), &scratch, &request, &binding,
                        &ignored) ||
        !slice_equal(request.cursor, cursor) ||
        !slice_equal(KEY_OF(binding), KEY_OF(call->binding)))
        return false;
    call->caller = work->caller;
    call->arrived_millis = work->arrived_millis;
    call->request.limit = request.limit;
    start_clock(pager);
    return true;
}

/* Sends the page and waits. Unless the next is asked for, the sink has had enough. */
static void turn_page(Pager *pager, bool out_of_time)
{
    Session *const session = pager->session;
    const Call *const call = pager->call;
    TEXT_LOCAL(cursor, CURSOR_BYTES);
    cursor_write(&session->mint, &call->binding, is_skipping(pager) ? call->start : pager->produced,
                 &cursor);
    page_send(&pager->page, &session->outbox, &session->mint, &call->caller, text_slice(&cursor),
              out_of_time);
    session->running.size = 0;

    const Work *const work = session_next(session, PARKED_MILLIS_MAX);
    pager->sink.enough = !work || !resume(pager, work, text_slice(&cursor));
    if (work && pager->sink.enough)
        session_put_back(session);
}

/* How much is left is never known, so progress is the time spent. */
static void send_progress(Pager *pager, int64_t now)
{
    Outbox *const outbox = &pager->session->outbox;
    const Id *const token = &pager->call->caller.progress_token;
    pager->next_progress = now + PROGRESS_MILLIS;
    if (token->size == 0 || outbox->in_batch)
        return;
    writer_format(message_begin(outbox),
                  "\"method\":\"notifications/progress\",\"params\":{\"progressToken\":%.*s,"
                  "\"progress\":%lld,\"message\":\"still reading; %zu records on this page\"}",
                  SLICE_ARG(id_slice(token)), (long long)(now - pager->began),
                  pager->page.record_count);
    message_end(outbox);
}

static bool beat(Pulse *pulse)
{
    Pager *const pager = (Pager *)(void *)((char *)pulse - offsetof(Pager, pulse));
    const int64_t now = clock_millis();
    if (pager->sink.enough || now < pager->next_poll)
        return !pager->sink.enough;
    pager->next_poll = now + POLL_MILLIS;
    session_poll(pager->session);
    if (pager->session->cancelled || pager->session->outbox.writer->error)
        pager->sink.enough = true;
    else if (now >= pager->deadline)
        turn_page(pager, true);
    else if (now >= pager->next_progress)
        send_progress(pager, now);
    return !pager->sink.enough;
}

/* The page is empty at this point, so the gap fits. */
static void tell_of_change(Pager *pager)
{
    const Gap gap = {
        S("/"),
        S("the answer has changed since the earlier pages were read, so from here on "
          "records may be repeated or missed; start again without a cursor to be sure"),
        slice_of(status_id(ERR_CHANGED))};
    const Printer before = *pager->page.printer;
    page_prepare(&pager->page, &gap_type, &gap, NO_SLICE);
    page_add(&pager->page);
    *pager->page.printer = before;
}

static bool put_record(Sink *sink, const RecordType *type, const void *record)
{
    Pager *const pager = (Pager *)sink;
    Page *const page = &pager->page;
    const Call *const call = pager->call;
    if (!beat(&pager->pulse) || !page_prepare(page, type, record, call->request.contains))
        return !sink->enough;

    const bool skipped = is_skipping(pager);
    const Number limit = call->request.limit;
    const bool at_limit =
        limit.known && type != &gap_type && (int64_t)page->record_count >= limit.value;
    if (!skipped && (at_limit || !page_has_room(page)))
        turn_page(pager, false);
    if (sink->enough)
        return false;
    if (!skipped)
        page_add(page);

    const uint64_t link[] = {pager->produced.trace, map_hash(text_slice(&page->item.buffer))};
    pager->produced.trace = map_hash(KEY_OF(link));
    pager->produced.count++;
    if (skipped && !is_skipping(pager) && pager->produced.trace != call->start.trace)
        tell_of_change(pager);
    return true;
}

Outcome pager_run(Session *session, Call *call, Scan scan, Text *error)
{
    const Number chars = session->options->result_chars;
    Pager pager = {{put_record, false},
                   {beat},
                   session,
                   call,
                   .produced = {.now_micros = call->start.now_micros}};
    if (!page_open(&pager.page, &scan.arena,
                   chars.known ? (size_t)chars.value : RESULT_CHARS_DEFAULT)) {
        text_add(error, slice_of(status_message(ERR_MEMORY)));
        return REFUSED;
    }
    scan.sink = &pager.sink;
    if (scan.host)
        host_set_pulse(scan.host, &pager.pulse);
    start_clock(&pager);
    const Outcome outcome = tool_run(call->tool, &call->request, scan, error);
    if (scan.host)
        host_set_pulse(scan.host, NULL);
    session->running.size = 0;

    if (pager.sink.enough)
        return ANSWERED; /* Nobody waits for more. */
    if (outcome == REFUSED || outcome == WRONG_USAGE)
        return outcome;
    if (is_skipping(&pager))
        tell_of_change(&pager);
    page_send(&pager.page, &session->outbox, &session->mint, &call->caller, NO_SLICE, false);
    return ANSWERED;
}
