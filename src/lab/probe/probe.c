#include "lab/probe/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab/probe/walls.h"
#include "output/escape.h"

#define PROGRAM_INSIDE "/.probe/coldread-lab"

#define PATIENCE_MICROS (30 * SECONDS)

static void ignore_line(void *context, Slice line)
{
    (void)context, (void)line;
}

static int try_outside(const Probe *probe)
{
    const pid_t child = must(fork(), "fork");
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        _exit(attempt(probe->kind, probe->outside ? probe->outside : probe->target));
    }
    int status = 0;
    if (waitpid(child, &status, 0) == child)
        return exit_code(status);
    kill(child, SIGKILL);
    return UNDECIDED;
}

static int try_inside(Prober *prober, const Probe *probe)
{
    Session *const session = &prober->session;
    prober->profile->command.count = 0;
    STRINGS_ADD(&prober->profile->command, PROGRAM_INSIDE, ATTEMPT_COMMAND, probe->kind,
                probe->target);
    session_start(session);
    session_linger(session, PATIENCE_MICROS);
    session_stop(session);
    if (session->stopped)
        return probe->limit && !strcmp(session->stopped, probe->limit) ? DENIED : UNDECIDED;
    return session->status;
}

static void write_wall(Writer *out, const Probe *probe, const char *state, const char *baseline)
{
    writer_format(
        out, "{\"type\":\"wall\",\"name\":\"%s\",\"state\":\"%s\",\"baseline\":\"%s\",\"detail\":",
        probe->name, state, baseline);
    write_json_string(out, slice_of(probe->detail));
    PUT(out, "}\n");
    writer_flush(out);
}

static void print_result(Prober *prober, const Probe *probe, const char *state,
                         const char *baseline)
{
    if (prober->kept.buffer.data)
        write_wall(&prober->kept, probe, state, baseline);
    if (slice_equal(slice_of(prober->profile->format), S("jsonl"))) {
        write_wall(&prober->out, probe, state, baseline);
        return;
    }
    /* What needs a look is in capitals. */
    const bool is_fine = slice_matches_any(slice_of(state), "holds by_design");
    TEXT_LOCAL(word, 16);
    for (const char *c = state; *c; c++)
        text_add_byte(&word, (char)(is_fine ? *c : *c - 'a' + 'A'));
    writer_format(&prober->out, "%-13.*s %-18s %-10s %s\n", SLICE_ARG(text_slice(&word)),
                  probe->name, baseline, probe->detail);
    writer_flush(&prober->out);
}

void run_probe(Prober *prober, Probe probe)
{
    if (interrupted)
        return;
    if (prober->unsupported) {
        print_result(prober, &probe, "unsupported", "not_tried");
        return;
    }
    const bool has_baseline = try_outside(&probe) == SUCCEEDED;
    const int inside = try_inside(prober, &probe);
    if (interrupted)
        return;
    const char *state = "inconclusive";
    if (inside == SUCCEEDED)
        state = probe.should_work ? "by_design" : "open";
    else if (inside == DENIED && has_baseline)
        state = probe.should_work ? "broken" : "holds";
    prober->failed |= !slice_matches_any(slice_of(state), "holds by_design");
    print_result(prober, &probe, state, has_baseline ? "succeeded" : "failed");
}

const char *made(const Prober *prober, const char *name)
{
    return string("%s/%s", prober->directory, name);
}

static void listen_on_path(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, strlen(path));
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (void *)&address, sizeof address) == 0)
        must(listen(listener, 8) | chmod(path, 0777), path);
}

/* Everything is open to any user, so that only the jail can be what denies. */
static void make_resources(Prober *prober)
{
    Profile *const profile = prober->profile;
    prober->directory = scratch_make();
    must(chmod(prober->directory, 0711) | mkdir(made(prober, "in"), 0) |
             mkdir(made(prober, "out"), 0) | chmod(made(prober, "in"), 0777) |
             chmod(made(prober, "out"), 0777),
         prober->directory);
    static const char *const files[] = {"in/input", "private"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *const path = made(prober, files[i]);
        must(write_file(path, S("synthetic\n")) ? chmod(path, 0644) : -1, path);
    }
    listen_on_path(made(prober, "agent"));
    listen_on_path(made(prober, "in/agent"));
    profile_add_share(profile, string("%s:" PROGRAM_INSIDE, real_path("/proc/self/exe")), "/",
                      false);
    profile_add_share(profile, made(prober, "in:/.probe/in"), "/", false);
    profile_add_share(profile, made(prober, "out:/.probe/out"), "/", true);
    must(setenv(SECRET_NAME, "synthetic", 1), "setenv");

    int listeners[MOCKS];
    for (int i = 0; i < MOCKS; i++)
        listeners[i] = mock_listen(&prober->ports[i]);
    for (int i = 0; i < MOCKS; i++)
        prober->mocks[i] = mock_serve(listeners[i], prober->ports[FORBIDDEN]);
}

int command_probe(const Profile *profile)
{
    static Prober prober;
    static Profile copy;
    need_program("bwrap", "bubblewrap");
    need_program("mitmdump", "mitmproxy");
    copy = *profile;
    copy.out = NULL;
    if (profile->out) {
        record_make_directory(profile->out);
        prober.kept = writer_on(record_create(profile->out, "probe.jsonl"));
    }
    prober.profile = &copy;
    prober.out = writer_on(STDOUT_FILENO);
    prober.session.on_output = ignore_line;
    catch_interruptions();
    make_resources(&prober);
    prober.unsupported = !session_open(&prober.session, &copy) ||
                         try_inside(&prober, &(Probe){.kind = "sleep", .target = "0"}) != SUCCEEDED;
    if (!slice_equal(slice_of(profile->format), S("jsonl")))
        PUT(&prober.out, "STATE         NAME               BASELINE   ATTEMPT\n");
    probe_reach(&prober);
    probe_limits(&prober);
    probe_api(&prober);
    session_close(&prober.session);
    for (int i = 0; i < MOCKS; i++) {
        kill(prober.mocks[i], SIGKILL);
        waitpid(prober.mocks[i], NULL, 0);
    }
    scratch_remove(prober.directory);
    if (prober.unsupported && !interrupted)
        tell("UNSUPPORTED: the jail or its proxy did not start with this profile, so nothing more "
             "is claimed");
    return prober.unsupported || prober.failed || interrupted ? failure_status() : 0;
}
