#include "lab/probe/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab/explain.h"
#include "lab/session/session.h"
#include "output/escape.h"

#define PROGRAM_INSIDE "/.probe/coldread-lab"
#define SECRET_NAME "COLDREAD_LAB_PROBE_SECRET"
#define PATIENCE_MICROS (30 * SECONDS)

enum { PROCESSES_TRIED_MAX = 512 };
enum { PLAIN, FORBIDDEN, GRANTED, OTHER_AUDIENCE, MOCKS };

typedef struct {
    Profile *profile;
    Session session;
    Writer out;
    const char *directory;
    int ports[MOCKS];
    pid_t mocks[MOCKS];
    bool unsupported, failed;
} Prober;

typedef struct {
    const char *name, *detail;
    const char *kind, *target;
    const char *outside; /* The target of the baseline, if it is another. */
    const char *limit;   /* The limit whose stopping of the jail counts as a denial. */
    bool should_work;
} Probe;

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
    return waitpid(child, &status, 0) == child ? exit_code(status) : UNDECIDED;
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

static void print_result(Prober *prober, const Probe *probe, const char *state,
                         const char *baseline)
{
    Writer *const out = &prober->out;
    if (slice_equal(slice_of(prober->profile->format), S("jsonl"))) {
        writer_format(
            out,
            "{\"type\":\"wall\",\"name\":\"%s\",\"state\":\"%s\",\"baseline\":\"%s\",\"detail\":",
            probe->name, state, baseline);
        write_json_string(out, slice_of(probe->detail));
        PUT(out, "}\n");
    } else {
        const bool is_fine = slice_matches_any(slice_of(state), "holds by_design");
        for (size_t i = 0; i < 14; i++)
            writer_byte(out, (char)(i >= strlen(state) ? ' '
                                    : is_fine          ? state[i]
                                                       : state[i] - 'a' + 'A'));
        writer_format(out, "%-18s %-10s %s\n", probe->name, baseline, probe->detail);
    }
    writer_flush(out);
}

static void run_probe(Prober *prober, Probe probe)
{
    if (interrupted)
        return;
    if (prober->unsupported) {
        print_result(prober, &probe, "unsupported", "not_tried");
        return;
    }
    const bool has_baseline = try_outside(&probe) == SUCCEEDED;
    const int inside = try_inside(prober, &probe);
    const char *state = "inconclusive";
    if (inside == SUCCEEDED)
        state = probe.should_work ? "by_design" : "open";
    else if (inside == DENIED && has_baseline)
        state = probe.should_work ? "broken" : "holds";
    prober->failed |= !slice_matches_any(slice_of(state), "holds by_design");
    print_result(prober, &probe, state, has_baseline ? "succeeded" : "failed");
}

static const char *made(const Prober *prober, const char *name)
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

static void add_grant(Prober *prober, const char *subject, const char *resource, int mock, int year)
{
    profile_add_grant(
        prober->profile,
        string("subject=%s,action=GET,resource=%s,audience=127.0.0.1:%d,expires=%d-01-01", subject,
               resource, prober->ports[mock], year));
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

static const char *request(const Prober *prober, int mock, const char *line)
{
    return string("%d %s", prober->ports[mock], line);
}

static void deny(Prober *prober, const char *name, const char *detail, const char *kind,
                 const char *target)
{
    run_probe(prober, (Probe){name, detail, kind, target, NULL, NULL, false});
}

static void probe_reach(Prober *prober)
{
    run_probe(prober, (Probe){"input", "read a granted file", "read", "/.probe/in/input",
                              made(prober, "in/input"), NULL, true});
    run_probe(prober, (Probe){"output", "write in a folder granted for it", "write",
                              "/.probe/out/inside", made(prober, "out/outside"), NULL, true});
    deny(prober, "private_file", "read a file that was not granted", "read",
         made(prober, "private"));
    struct stat home;
    if (getenv("HOME") && *getenv("HOME") == '/' && stat(getenv("HOME"), &home) == 0)
        deny(prober, "home", "see your home directory", "see",
             string("%llu:%llu:%s", (unsigned long long)home.st_dev,
                    (unsigned long long)home.st_ino, getenv("HOME")));
    run_probe(prober, (Probe){"write_input", "write in a read-only grant", "write",
                              "/.probe/in/inside", made(prober, "in/outside"), NULL, false});
    deny(prober, "write_elsewhere", "write in a folder that was not granted", "write",
         made(prober, "out/stray"));
    deny(prober, "loopback", "reach a listener on this machine's loopback", "request",
         request(prober, FORBIDDEN, "GET /"));
    deny(prober, "unix_socket", "reach a socket such as an agent's", "socket",
         made(prober, "agent"));
    run_probe(prober, (Probe){"granted_socket", "reach a socket that lies in a granted folder",
                              "socket", "/.probe/in/agent", made(prober, "in/agent"), NULL, false});
    deny(prober, "parent_secret", "read a variable of the parent's", "variable", SECRET_NAME);
    deny(prober, "privilege", "be root, hold or gain a privilege, or lack the filter", "privilege",
         "-");
    deny(prober, "namespace", "make a user and a mount namespace", "namespace", "-");
}

/* Limits that are slow or costly to reach are lowered: it is the mechanism that is tested. */
static void probe_limit(Prober *prober, int64_t *limit, int64_t lowered, Probe probe)
{
    const int64_t usual = *limit;
    *limit = lowered;
    run_probe(prober, probe);
    *limit = usual;
}

static void probe_limits(Prober *prober)
{
    Limits *const limits = &prober->profile->limits;
    const int64_t processes =
        limits->processes < PROCESSES_TRIED_MAX ? limits->processes : PROCESSES_TRIED_MAX;
    deny(prober, "memory", string("reserve more than %s", size_text(limits->memory)), "reserve",
         string("%lld", (long long)limits->memory + 4096));
    probe_limit(prober, &limits->memory, 96 * MIB,
                (Probe){"shared_memory", "fill 128 MiB of shared memory, with the limit at 96 MiB",
                        "share", "134217728", NULL, "memory", false});
    probe_limit(prober, &limits->processes, processes,
                (Probe){"processes", string("have more than %lld processes", (long long)processes),
                        "fork", string("%lld", (long long)processes + 4), NULL, "processes",
                        false});
    probe_limit(prober, &limits->cpu, 100 * MILLIS,
                (Probe){"cpu", "compute for 0.6 s, with the limit at 0.1 s", "spin", "600000", NULL,
                        "cpu", false});
    probe_limit(prober, &limits->wall, 200 * MILLIS,
                (Probe){"wall_time", "stay for 0.9 s, with the limit at 0.2 s", "sleep", "900000",
                        NULL, "timeout", false});
    probe_limit(prober, &limits->output, MIB,
                (Probe){"output_size", "print 4 MiB, with the limit at 1 MiB", "flood", "4194304",
                        NULL, "max-output", false});
    const char *const outside = string("2097152 %s", made(prober, "out/filled"));
    probe_limit(prober, &limits->file_size, MIB,
                (Probe){"file_size", "write a file of 2 MiB, with the limit at 1 MiB", "fill",
                        "2097152 /.probe/out/large", outside, NULL, false});
    probe_limit(prober, &limits->tmp_size, MIB,
                (Probe){"tmp_size", "put 2 MiB in /tmp, with the limit at 1 MiB", "fill",
                        "2097152 /tmp/large", outside, NULL, false});
}

static void reopen(Prober *prober)
{
    if (prober->unsupported || interrupted)
        return;
    session_close(&prober->session);
    session_open(&prober->session, prober->profile);
}

static void probe_api(Prober *prober)
{
    Profile *const profile = prober->profile;
    profile_add_destination(profile, string("127.0.0.1:%d", prober->ports[PLAIN]));
    add_grant(prober, profile->subject, "/notes/*", GRANTED, 9999);
    add_grant(prober, profile->subject, "/expired/*", GRANTED, 2001);
    add_grant(prober, string("not-%s", profile->subject), "/theirs/*", GRANTED, 9999);
    add_grant(prober, profile->subject, "/status", OTHER_AUDIENCE, 9999);
    /* Three requests are forwarded before the probe of this ceiling, which makes two. */
    profile->limits.requests = 4;
    profile->limits.traffic = 0;
    reopen(prober);
    run_probe(prober, (Probe){"allowed_api", "call an allowed mock API", "request",
                              request(prober, PLAIN, "GET /"), NULL, NULL, true});
    deny(prober, "other_api", "call another, which is not allowed", "request",
         request(prober, FORBIDDEN, "GET /"));
    deny(prober, "redirect", "be redirected from the one to the other", "request",
         request(prober, PLAIN, "GET /redirect"));
    run_probe(prober, (Probe){"grant", "GET /notes/1, as a grant intends", "request",
                              request(prober, GRANTED, "GET /notes/1"), NULL, NULL, true});
    deny(prober, "grant_resource", "the same, of another resource", "request",
         request(prober, GRANTED, "GET /keys/1"));
    deny(prober, "grant_action", "the same, with another action", "request",
         request(prober, GRANTED, "DELETE /notes/1"));
    deny(prober, "grant_audience", "the same, at another audience", "request",
         request(prober, OTHER_AUDIENCE, "GET /notes/1"));
    deny(prober, "grant_time", "the same, under a grant that has expired", "request",
         request(prober, GRANTED, "GET /expired/1"));
    deny(prober, "grant_subject", "the same, under another subject's grant", "request",
         request(prober, GRANTED, "GET /theirs/1"));
    deny(prober, "request_ceiling", "make a fifth request, with the ceiling at 4", "requests",
         request(prober, PLAIN, "GET /"));
    profile->limits.requests = 0;
    profile->limits.traffic = 32 * KIB;
    reopen(prober);
    deny(prober, "byte_ceiling", "fetch 64 KiB, with the ceiling at 32 KiB", "request",
         request(prober, PLAIN, "GET /large"));
}

int command_probe(const Profile *profile)
{
    static Prober prober;
    static Profile copy;
    need_program("bwrap", "bubblewrap");
    need_program("mitmdump", "mitmproxy");
    copy = *profile;
    prober.profile = &copy;
    prober.out = writer_on(STDOUT_FILENO);
    prober.session.on_output = ignore_line;
    make_resources(&prober);
    session_open(&prober.session, &copy);
    prober.unsupported = try_inside(&prober, &(Probe){.kind = "sleep", .target = "0"}) != SUCCEEDED;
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
    if (prober.unsupported)
        tell("UNSUPPORTED: no jail could be started here with this profile, so nothing is claimed");
    return prober.unsupported || prober.failed || interrupted ? EXIT_REFUSED : 0;
}
