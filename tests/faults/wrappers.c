/* Linked around coldread with --wrap, to make one of its calls fail.
 *
 * FAULT="KIND FIRST LAST" fails the calls of that kind from the FIRST to the LAST, counted from 1.
 * The store's writer counts for itself, under kinds that start with "store-". Without FAULT nothing
 * fails, and each call is told on stderr, as "@ KIND NUMBER CALLER DEPTH". */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/record.h"
#include "base/text.h"

typedef enum { OPEN, READ, LIST, READLINK, STAT, WRITE, ARENA, KINDS } Call;
static const char *const names[KINDS] = {"open", "read",  "list", "readlink",
                                         "stat", "write", "arena"};

static int64_t counts[KINDS];
static bool in_writer, for_writer;
static Call chosen = KINDS;
static int64_t first, last;
static uint64_t pipes;

static bool is_pipe(int descriptor)
{
    return descriptor >= 0 && descriptor < 64 && (pipes >> descriptor & 1);
}

/* A place for a debugger to stop. */
static __attribute__((noinline)) bool strike(Call kind)
{
    errno = kind == WRITE ? ENOSPC : EIO;
    return true;
}

ssize_t __real_write(int descriptor, const void *bytes, size_t size); /* NOLINT: see below. */

/* Nothing recurses, so the caller and the depth of the stack nearly name a chain of calls. */
static bool fails_at(Call kind, const void *caller)
{
    TEXT_LOCAL(line, 96);
    const int64_t count = ++counts[kind];
    if (chosen != KINDS)
        return kind == chosen && in_writer == for_writer && count >= first && count <= last &&
               strike(kind);
    text_format(&line, "@ %s%s %lld %zx %zx\n", in_writer ? "store-" : "", names[kind],
                (long long)count, (size_t)caller, (size_t)__builtin_frame_address(0));
    __real_write(STDERR_FILENO, line.data, line.size);
    return false;
}
#define fails(kind) fails_at(kind, __builtin_return_address(0))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming):
 * the linker's names. */
#define WRAP(Result, name, ...) \
    Result __real_##name(__VA_ARGS__); \
    Result __wrap_##name(__VA_ARGS__); \
    Result __wrap_##name(__VA_ARGS__)

WRAP(pid_t, fork, void)
{
    const pid_t child = __real_fork();
    if (child == 0) {
        in_writer = true;
        memset(counts, 0, sizeof counts);
    }
    return child;
}

/* The pipes to the writer fail only when a process ends, which test_store.py tries. */
WRAP(int, pipe2, int *ends, int flags)
{
    const int result = __real_pipe2(ends, flags);
    if (result == 0)
        pipes |= UINT64_C(1) << ends[0] | UINT64_C(1) << ends[1];
    return result;
}

WRAP(int, close, int descriptor)
{
    if (is_pipe(descriptor))
        pipes ^= UINT64_C(1) << descriptor;
    return descriptor == STDERR_FILENO ? 0 : __real_close(descriptor); /* The writer tells too. */
}

WRAP(int, openat, int directory, const char *name, int flags, mode_t mode)
{
    return fails(OPEN) ? -1 : __real_openat(directory, name, flags, mode);
}

WRAP(int, open, const char *path, int flags, mode_t mode)
{
    return fails(OPEN) ? -1 : __real_open(path, flags, mode);
}

WRAP(ssize_t, read, int descriptor, void *buffer, size_t size)
{
    return !is_pipe(descriptor) && fails(READ) ? -1 : __real_read(descriptor, buffer, size);
}

WRAP(ssize_t, pread, int descriptor, void *buffer, size_t size, off_t offset)
{
    return fails(READ) ? -1 : __real_pread(descriptor, buffer, size, offset);
}

WRAP(ssize_t, readlinkat, int directory, const char *name, char *buffer, size_t size)
{
    return fails(READLINK) ? -1 : __real_readlinkat(directory, name, buffer, size);
}

WRAP(long, syscall, long call, long a, long b, long c, long d, long e, long f)
{
    if ((call == SYS_getdents64 && fails(LIST)) || (call == SYS_statx && fails(STAT)))
        return -1;
    return __real_syscall(call, a, b, c, d, e, f);
}

/* Standard error is spared, so that the failure can be told. */
WRAP(ssize_t, write, int descriptor, const void *bytes, size_t size)
{
    return descriptor != STDERR_FILENO && !is_pipe(descriptor) && fails(WRITE)
               ? -1
               : __real_write(descriptor, bytes, size);
}

WRAP(int, fsync, int descriptor)
{
    return fails(WRITE) ? -1 : __real_fsync(descriptor);
}

WRAP(char *, arena_bytes, Arena *arena, size_t size)
{
    return __real_arena_bytes(arena, size && fails(ARENA) ? SIZE_MAX : size);
}

WRAP(void *, arena_zeroed, Arena *arena, size_t count, size_t size)
{
    return count && fails(ARENA) ? __real_arena_bytes(arena, SIZE_MAX)
                                 : __real_arena_zeroed(arena, count, size);
}

WRAP(bool, arena_keep, Arena *arena, Slice *s)
{
    return s->size && fails(ARENA) ? __real_arena_bytes(arena, SIZE_MAX) != NULL
                                   : __real_arena_keep(arena, s);
}

static void choose(Slice fault)
{
    Slice kind = slice_take_field(&fault, ' ');
    for_writer = slice_eat(&kind, S("store-"));
    for (chosen = 0; chosen < KINDS && !slice_equal(kind, slice_of(names[chosen]));)
        chosen++;
    first = number_parse(slice_take_field(&fault, ' '), 10).value;
    last = number_parse(fault, 10).value;
}

WRAP(int, main, int argc, char **argv)
{
    const char *const fault = getenv("FAULT");
    if (fault)
        choose(slice_of(fault));
    return __real_main(argc, argv);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */
