/* For the rigs that trace their own child: the system call at which it has stopped. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

enum { GET_SYSCALL_INFO = 0x420e, AT_CALL = 1, AT_RETURN = 2, NO_TRACING = 77 };

/* struct ptrace_syscall_info. */
typedef struct {
    unsigned char stop;
    unsigned int architecture;
    unsigned long long instruction, stack;
    long long values[8]; /* The number and the arguments, or the result. */
} Call;

static inline Call traced_call(pid_t child)
{
    Call call = {0};
    syscall(SYS_ptrace, GET_SYSCALL_INFO, child, sizeof call, &call);
    return call;
}
