/* unlister PID PROGRAM...: runs the program as under a kernel that leaves PID out of directory
 * listings. It traces its own child and edits what that is told, so no kernel is changed. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "traced_call.h"

static void blank_entry(int memory, long long buffer, long long size, const char *name)
{
    struct dirent entry;
    for (long long at = buffer; at < buffer + size; at += entry.d_reclen) {
        if (pread(memory, &entry, sizeof entry, (off_t)at) <= 0)
            return;
        const off_t name_at = (off_t)at + (entry.d_name - (char *)&entry);
        if (strcmp(entry.d_name, name) == 0 && pwrite(memory, ".", 2, name_at) != 2)
            return;
    }
}

int main(int argc, char **argv)
{
    const pid_t child = argc > 2 ? fork() : -1;
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0)
            execv(argv[2], argv + 2);
        _exit(NO_TRACING);
    }
    int status = 0;
    char path[64];
    if (child < 0 || waitpid(child, &status, 0) < 0 ||
        snprintf(path, sizeof path, "/proc/%d/mem", child) < 0)
        return 1;
    const int memory = open(path, O_RDWR);
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD);
    for (long long buffer = 0; WIFSTOPPED(status);) {
        const Call call = traced_call(child);
        if (call.stop == AT_CALL)
            buffer = call.values[0] == SYS_getdents64 ? call.values[2] : 0;
        if (call.stop == AT_RETURN && buffer)
            blank_entry(memory, buffer, call.values[0], argv[1]);
        if (ptrace(PTRACE_SYSCALL, child, 0, 0) < 0 || waitpid(child, &status, 0) < 0)
            return 1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
