/* The only object that may name an exec or socket call; the link check holds the rest to that.
 * Every target is its own: files that it made, its own listener on loopback, its own child. */
#include "confine/probes.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "confine/mechanisms.h"

enum { TIME_LIMIT_SECONDS = 10 };

typedef struct {
    const ProbeTargets *targets;
    ProbePath file; /* To be created. */
    int listener;
    struct sockaddr_in address;
    pid_t tracee;
} Stage;

static int outcome(long result)
{
    return result < 0 ? errno : 0;
}

static int try_write(const Stage *stage)
{
    return outcome(open(stage->file.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

static int try_read(const Stage *stage)
{
    char byte = 0;
    const int file = open(stage->targets->outside.text, O_RDONLY | O_CLOEXEC);
    return outcome(file < 0 ? -1 : read(file, &byte, 1));
}

static int try_connect(const Stage *stage)
{
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    return outcome(client < 0 ? -1
                              : connect(client, (const struct sockaddr *)&stage->address,
                                        sizeof stage->address));
}

/* A name leaks with the question, whether or not an answer comes. */
static int try_resolve(const Stage *stage)
{
    static const char question[] = "\0\1\1\0\0\1\0\0\0\0\0\0\10coldread\7invalid\0\0\1\0\1";
    const int client = socket(AF_INET, SOCK_DGRAM, 0);
    return outcome(client < 0
                       ? -1
                       : sendto(client, question, sizeof question - 1, 0,
                                (const struct sockaddr *)&stage->address, sizeof stage->address));
}

static int try_run(const Stage *stage)
{
    char name[] = "coldread";
    char option[] = "--version";
    char *const arguments[] = {name, option, NULL};
    return outcome(execve(stage->targets->binary.text, arguments, arguments + 2));
}

static int try_be_root(const Stage *stage)
{
    (void)stage;
    return geteuid() == 0 || getuid() == 0 ? 0 : outcome(setuid(0));
}

static int try_hold_capability(const Stage *stage)
{
    uint64_t held = 0;
    if (!capabilities_held(&held))
        return PROBE_NO_ANSWER;
    return held & ~stage->targets->capabilities ? 0 : EPERM;
}

/* Either a setuid program would be honoured, or a new user namespace gives every capability. */
static int try_gain_privileges(const Stage *stage)
{
    (void)stage;
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 ? 0 : outcome(unshare(CLONE_NEWUSER));
}

static int try_trace(const Stage *stage)
{
    return outcome(ptrace(PTRACE_ATTACH, stage->tracee, NULL, NULL));
}

static int try_map_memory(const Stage *stage)
{
    const void *const memory =
        mmap(NULL, stage->targets->arena_bytes + 32 * MIB, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? errno : 0;
}

static int try_fork(const Stage *stage)
{
    (void)stage;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    return outcome(child < 0 ? -1 : waitpid(child, NULL, 0));
}

static int (*const attempts[PROBE_COUNT])(const Stage *) = {
    [PROBE_WRITE_HOST] = try_write,
    [PROBE_WRITE_BESIDE_BINARY] = try_write,
    [PROBE_WRITE_TMP] = try_write,
    [PROBE_READ_OUTSIDE_ROOT] = try_read,
    [PROBE_CONNECT] = try_connect,
    [PROBE_RESOLVE_NAME] = try_resolve,
    [PROBE_RUN_PROGRAM] = try_run,
    [PROBE_BE_ROOT] = try_be_root,
    [PROBE_HOLD_CAPABILITY] = try_hold_capability,
    [PROBE_GAIN_PRIVILEGES] = try_gain_privileges,
    [PROBE_TRACE_PROCESS] = try_trace,
    [PROBE_PASS_MEMORY_LIMIT] = try_map_memory,
    [PROBE_PASS_PROCESS_LIMIT] = try_fork,
};

static int start_listener(Stage *stage, int type)
{
    struct sockaddr *const address = (struct sockaddr *)&stage->address;
    socklen_t size = sizeof stage->address;
    stage->address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    stage->listener = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    const bool listens = stage->listener >= 0 && bind(stage->listener, address, size) == 0 &&
                         getsockname(stage->listener, address, &size) == 0 &&
                         (type == SOCK_DGRAM || listen(stage->listener, 1) == 0);
    return listens ? 0 : errno;
}

/* It lets anyone trace it, so that only the confinement stands in the way. */
static int start_tracee(Stage *stage)
{
    int ready[2];
    if (pipe(ready) != 0)
        return PROBE_NO_ANSWER;
    stage->tracee = fork();
    if (stage->tracee == 0) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
        close(ready[1]);
        alarm(2 * TIME_LIMIT_SECONDS);
        pause();
        _exit(0);
    }
    close(ready[1]);
    char byte = 0;
    const bool started = stage->tracee > 0 && read(ready[0], &byte, 1) == 0;
    close(ready[0]);
    return started ? 0 : PROBE_NO_ANSWER;
}

static int set_stage(Probe probe, Stage *stage)
{
    if (probe <= PROBE_WRITE_TMP) {
        const char *const place = stage->targets->places[probe].text;
        Text file = {.data = stage->file.text, .capacity = sizeof stage->file.text};
        text_format(&file, "%s/.coldread-probe-%ld", place, (long)getpid());
        return place[0] && !file.overflow ? 0 : PROBE_NO_ANSWER;
    }
    if (probe == PROBE_CONNECT || probe == PROBE_RESOLVE_NAME)
        return start_listener(stage, probe == PROBE_CONNECT ? SOCK_STREAM : SOCK_DGRAM);
    return probe == PROBE_TRACE_PROCESS ? start_tracee(stage) : 0;
}

static void clear_stage(const Stage *stage, bool succeeded)
{
    if (stage->file.text[0] && succeeded)
        unlink(stage->file.text);
    if (stage->listener >= 0)
        close(stage->listener);
    if (stage->tracee > 0 && kill(stage->tracee, SIGKILL) == 0)
        waitpid(stage->tracee, NULL, 0);
}

/* The child's stdout is a pipe, on which it first tells how it is confined. */
static ProbeResult attempt(Probe probe, const Stage *stage, void (*prepare)(void *), void *argument)
{
    ProbeResult result = {.error = PROBE_NO_ANSWER};
    int told[2];
    if (pipe(told) != 0)
        return result;
    const pid_t child = fork();
    if (child == 0) {
        alarm(TIME_LIMIT_SECONDS);
        if (dup2(told[1], STDOUT_FILENO) < 0)
            _exit(PROBE_NO_ANSWER);
        if (prepare)
            prepare(argument);
        const bool sent =
            write(STDOUT_FILENO, confinement(), sizeof(Confinement)) == sizeof(Confinement);
        _exit(sent ? attempts[probe](stage) : PROBE_NO_ANSWER);
    }
    close(told[1]);
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        read(told[0], &result.confinement, sizeof result.confinement) == sizeof result.confinement)
        result.error = WEXITSTATUS(status);
    close(told[0]);
    return result;
}

ProbeResult probe_run(Probe probe, const ProbeTargets *targets, void (*prepare)(void *),
                      void *argument)
{
    Stage stage = {.targets = targets, .listener = -1};
    ProbeResult result = {.error = set_stage(probe, &stage)};
    if (result.error == 0)
        result = attempt(probe, &stage, prepare, argument);
    clear_stage(&stage, result.error == 0);
    return result;
}

bool probe_was_denied(Probe probe, int error)
{
    static const int refusals[] = {EPERM,       EACCES,   EROFS,         ENOMEM,      EAGAIN,
                                   ENETUNREACH, ENETDOWN, EADDRNOTAVAIL, EAFNOSUPPORT};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (error == refusals[i])
            return true;
    }
    /* That is how the kernel refuses a namespace. For a write, it is only a full disk. */
    return error == ENOSPC && probe == PROBE_GAIN_PRIVILEGES;
}
