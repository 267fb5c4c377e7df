#include "lab/session/session.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/address.h"
#include "lab/strace.h"

enum { TOLD_MAX = 200, CHUNK_BYTES = 64 * 1024 };
#define QUIET_MICROS (150 * MILLIS)
#define SETTLE_MICROS_MAX (2 * SECONDS)

volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
    interrupted = number;
}

void session_open(Session *session, const Profile *profile)
{
    const bool traced = profile->mode == TRACE || profile->mode == WRAP;
    need_program("bwrap", "bubblewrap");
    if (traced)
        need_program("strace", "strace");
    if (profile_uses_proxy(profile))
        need_program("mitmdump", "mitmproxy");
    session->profile = profile;
    session->proxy = (Proxy){.control = -1, .log = -1};
    for (int i = 0; i < JAIL_PIPES; i++) {
        session->pending[i] = text_mapped(MESSAGE_BYTES_MAX);
        session->jail.pipes[i] = -1;
    }
    session->network_pending = text_mapped(MESSAGE_BYTES_MAX);
    session->input = text_mapped(4 * MESSAGE_BYTES_MAX);
    random_word(session->marker, MARKER_LETTERS);
    if (profile->out)
        record_open(&session->record, profile);
    if (profile_uses_proxy(profile))
        proxy_start(&session->proxy, profile);
    session->plan = (Plan){profile, traced ? session->marker : NULL, session->proxy.certificate,
                           session->proxy.control, traced};
    if (traced)
        record_describe(&session->record, &session->plan);
    /* Without SA_RESTART, so that a write to a client that has stopped reading is broken off. */
    const struct sigaction action = {.sa_handler = note_signal};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool session_start(Session *session)
{
    session->stopped = NULL;
    session->stopping = false;
    session->output_bytes = 0;
    session->input.size = session->input_taken = 0;
    session->jail_began = now();
    if (session->plan.traced)
        record_begin_jail(&session->record);
    if (jail_start(&session->plan, &session->jail))
        return true;
    session->jail = (Jail){.pipes = {-1, -1, -1, -1, -1}};
    session->stopped = VERDICT_UNSUPPORTED;
    session->status = EXIT_REFUSED;
    return false;
}

void session_kill(Session *session, const char *why)
{
    if (!session->stopped)
        session->stopped = why;
    if (session_runs(session))
        kill(session->jail.keeper, SIGKILL);
}

void session_send(Session *session, Slice bytes)
{
    if (session->plan.traced)
        record_message(&session->record, "client", bytes);
    text_add(&session->input, bytes);
    if (session->input.overflow)
        session_kill(session, "unread input");
    session->input.overflow = false;
}

static void close_pipe(Session *session, Pipe pipe)
{
    if (session->jail.pipes[pipe] >= 0)
        close(session->jail.pipes[pipe]);
    session->jail.pipes[pipe] = -1;
}

static void feed_input(Session *session)
{
    Text *const input = &session->input;
    const ssize_t size = write(session->jail.pipes[JAIL_INPUT], input->data + session->input_taken,
                               input->size - session->input_taken);
    if (size < 0 && errno != EAGAIN && errno != EINTR)
        close_pipe(session, JAIL_INPUT);
    session->input_taken += size > 0 ? (size_t)size : 0;
}

static void on_output(void *context, Slice line)
{
    Session *const session = context;
    if (session->plan.traced)
        record_message(&session->record, "server", line);
    session->on_output(session->context, line);
}

static void on_errors(void *context, Slice line)
{
    Session *const session = context;
    record_message(&session->record, "stderr", line);
    record_line(&session->record, STDERR_FILE, line);
}

/* strace writes a call's first half before the call is made. */
static void foresee_connection(const Session *session, Slice text)
{
    Slice address;
    int port = 0;
    if (!slice_contains(slice_head(text, 64), S(" connect(")))
        return;
    if (strace_address(strace_parse(text).arguments, &address, &port))
        proxy_expect(&session->proxy, address_unmapped(address), port);
}

static void on_trace(void *context, Slice line)
{
    Session *const session = context;
    foresee_connection(session, line);
    record_line(&session->record, TRACE_FILE, line);
}

static void on_network(void *context, Slice line)
{
    Session *const session = context;
    if (session->profile->out)
        record_line(&session->record, NETWORK, line);
    if (session->profile->mode != RUN || session->told > TOLD_MAX)
        return;
    char space[4 * KIB];
    Arena arena = arena_over(space, sizeof space);
    const Json event = message_parse(line);
    const bool is_query = json_string_is(MEMBER(event, "kind"), S("dns"));
    const Slice place = member_text(event, is_query ? "host" : "destination", &arena);
    const Slice refusal = member_text(event, "refusal", &arena);
    const Slice error = member_text(event, "error", &arena);
    if (!is_query && !refusal.data && !error.data)
        return;
    if (session->told++ == TOLD_MAX)
        tell("no more of the network is shown here; --out DIR keeps all of it");
    else
        tell("%s%.*s%s%.*s%.*s", is_query ? "DNS query for " : "", SLICE_ARG(place),
             refusal.data ? " refused: "
             : error.data ? " failed: "
                          : "",
             SLICE_ARG(refusal), SLICE_ARG(error));
}

static const LineFound readers[JAIL_PIPES] = {
    [JAIL_OUTPUT] = on_output, [JAIL_ERRORS] = on_errors, [JAIL_TRACE] = on_trace};

static void take_stdio(Session *session, Pipe pipe, Slice bytes)
{
    const Mode mode = session->profile->mode;
    const int64_t room = session->profile->limits.output - session->output_bytes;
    if ((int64_t)bytes.size > room) {
        bytes.size = (size_t)room;
        session_kill(session, "max-output");
    }
    session->output_bytes += (int64_t)bytes.size;
    if (mode == RUN && pipe == JAIL_OUTPUT && !write_all(STDOUT_FILENO, bytes) && !interrupted)
        interrupted = SIGPIPE;
    if (mode != TRACE && pipe == JAIL_ERRORS)
        write_all(STDERR_FILENO, bytes);
    if (pipe == JAIL_OUTPUT || session->plan.traced)
        lines_feed(&session->pending[pipe], bytes, readers[pipe], session);
}

/* False if there was nothing to read. */
static bool read_pipe(Session *session, Pipe pipe)
{
    char chunk[CHUNK_BYTES];
    const ssize_t size = read(session->jail.pipes[pipe], chunk, sizeof chunk);
    if (size == 0)
        close_pipe(session, pipe);
    if (size <= 0)
        return false;
    const Slice bytes = {chunk, (size_t)size};
    session->last_activity = uptime();
    if (pipe == JAIL_VERDICT) {
        session_kill(session, string_of(bytes));
    } else if (pipe == JAIL_TRACE) {
        lines_feed(&session->pending[pipe], bytes, on_trace, session);
        foresee_connection(session, text_slice(&session->pending[pipe]));
    } else {
        take_stdio(session, pipe, bytes);
    }
    return true;
}

static bool read_network(Session *session)
{
    char chunk[CHUNK_BYTES];
    const ssize_t size = read(session->proxy.log, chunk, sizeof chunk);
    if (size == 0) {
        close(session->proxy.log);
        session->proxy.log = -1;
        if (session_runs(session))
            session_kill(session, "proxy failure");
    }
    if (size <= 0)
        return false;
    session->last_activity = uptime();
    lines_feed(&session->network_pending, (Slice){chunk, (size_t)size}, on_network, session);
    return true;
}

/* The keeper is waited for last of all its namespace, so nothing can write after this. */
static void reap(Session *session)
{
    int status = 0;
    while (waitpid(session->jail.keeper, &status, 0) < 0 && errno == EINTR) {
    }
    session->jail.keeper = 0;
    session->status = exit_code(status);
    for (Pipe pipe = JAIL_OUTPUT; pipe <= JAIL_TRACE; pipe++) {
        while (read_pipe(session, pipe)) {
        }
        lines_finish(&session->pending[pipe], readers[pipe], session);
        close_pipe(session, pipe);
    }
    close_pipe(session, JAIL_INPUT);
    if (!session->plan.traced)
        return;
    record_note(&session->record, now(),
                session->stopped    ? "stopped"
                : session->stopping ? "ended"
                                    : "exited",
                slice_of(session->stopped ? session->stopped : string("%d", session->status)), "");
    session_search_written(session);
}

bool session_serve(Session *session, int64_t micros, int client)
{
    enum { AT_NETWORK = JAIL_PIPES, AT_CLIENT, WATCHED };
    if (session->input_taken == session->input.size || session->jail.pipes[JAIL_INPUT] < 0)
        session->input.size = session->input_taken = 0;
    struct pollfd watched[WATCHED];
    for (int i = 0; i < JAIL_PIPES; i++)
        watched[i] = (struct pollfd){session->jail.pipes[i], POLLIN, 0};
    watched[JAIL_INPUT] =
        (struct pollfd){session->input.size ? watched[JAIL_INPUT].fd : -1, POLLOUT, 0};
    watched[AT_NETWORK] = (struct pollfd){session->proxy.log, POLLIN, 0};
    watched[AT_CLIENT] = (struct pollfd){session->input.size ? -1 : client, POLLIN, 0};
    /* Never for long: a signal may have come just before. */
    const int64_t millis = micros < 0 ? 0 : micros / MILLIS + 1;
    if (poll(watched, WATCHED, millis < 500 ? (int)millis : 500) <= 0)
        return false;
    if (watched[JAIL_INPUT].revents)
        feed_input(session);
    for (Pipe pipe = JAIL_OUTPUT; pipe < JAIL_PIPES; pipe++) {
        if (watched[pipe].revents)
            read_pipe(session, pipe);
    }
    if (watched[AT_NETWORK].revents)
        read_network(session);
    if (session->record.bytes > session->profile->limits.record)
        session_kill(session, "max-record");
    if (session_runs(session) && session->jail.pipes[JAIL_VERDICT] < 0)
        reap(session);
    if (session->profile->out)
        record_flush(&session->record);
    return watched[AT_CLIENT].revents != 0;
}

void session_linger(Session *session, int64_t micros)
{
    for (const int64_t end = uptime() + micros;
         session_runs(session) && uptime() < end && (!interrupted || session->stopping);)
        session_serve(session, end - uptime(), -1);
}

void session_settle(Session *session)
{
    const int64_t end = uptime() + SETTLE_MICROS_MAX;
    session->last_activity = uptime();
    while (session_runs(session) && !interrupted && uptime() < end &&
           uptime() < session->last_activity + QUIET_MICROS)
        session_serve(session, session->last_activity + QUIET_MICROS - uptime(), -1);
}

void session_end_input(Session *session)
{
    while (session_runs(session) && session->input_taken < session->input.size && !interrupted)
        session_serve(session, SECONDS, -1);
    close_pipe(session, JAIL_INPUT);
}

void session_stop(Session *session)
{
    if (!session_runs(session))
        return;
    if (session->plan.traced)
        record_phase(&session->record, TEARDOWN, 0);
    session->stopping = true;
    close_pipe(session, JAIL_INPUT);
    /* The official clients wait two seconds between their own two signals. */
    session_linger(session, interrupted ? 0 : SECONDS);
    if (session_runs(session))
        kill(session->jail.keeper, SIGTERM);
    session_linger(session, 500 * MILLIS);
    if (session_runs(session))
        kill(session->jail.keeper, SIGKILL);
    while (session_runs(session))
        session_serve(session, SECONDS, -1);
}

void session_close(Session *session)
{
    session_stop(session);
    /* What the server sent last may still be on its way through the proxy. */
    for (const int64_t end = uptime() + 300 * MILLIS;
         session->proxy.pid && uptime() < end && uptime() < session->last_activity + 100 * MILLIS;)
        session_serve(session, 20 * MILLIS, -1);
    proxy_stop(&session->proxy);
    while (read_network(session)) {
    }
    if (session->profile->out)
        record_flush(&session->record);
}
