/* Reads one process. Shared by the files that list processes, and by nothing else. */
#pragma once

#include "artifacts/machine.h"
#include "artifacts/processes.h"
#include "artifacts/users.h"

typedef struct {
    Users users;
    Machine machine;
    Time boot_time;
    Number page_size;
    Number own_pid;

    /* The inodes of IP sockets, learnt for a namespace when a shell in it first needs them. */
    Map ip_sockets, namespaces;
    Arena socket_arena;
    bool sockets_overflowed;

    /* Told of once each, and not for every process. */
    size_t denied, without_exe, with_unknown_socket;
} ProcessReader;

/* Puts the process into the scan's sink. One that has exited is no error. */
void process_read(Scan scan, ProcessReader *reader, int64_t pid);

/* Whether standard input, output or error is an IP socket. */
bool process_stdio_on_network(Scan scan, ProcessReader *reader, Slice directory);
