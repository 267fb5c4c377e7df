/* Whether a file has the content of one of the host's shells, or of another program that hands
 * its rights to whoever runs it. A copy's name says nothing. */
#pragma once

#include "host/scan.h"

#define SHELL_NAMES "sh bash dash ash zsh zsh5 ksh ksh93 mksh lksh csh tcsh fish bash-static"

/* Those that run, read or write whatever they are told to. */
#define POWERFUL_NAMES \
    SHELL_NAMES \
    " busybox toybox python python[23] python[23].[0-9] python[23].[0-9][0-9] " \
    "platform-python* perl perl5.* ruby ruby[0-9]* php php[0-9]* node nodejs lua lua[0-9j]* " \
    "tclsh* expect awk [gmn]awk find xargs env nice nohup timeout stdbuf setsid flock " \
    "chroot nsenter unshare setpriv capsh taskset ionice start-stop-daemon run-parts " \
    "script make gdb strace vi vim vim.* nano ed less more sed cp mv dd tee cat install " \
    "chmod chown tar cpio rsync zip wget curl socat nmap openssl systemctl docker"

enum { TWINS_MAX = 256 };

typedef struct {
    Slice path;
    uint64_t size;
    bool hashed;
    uint8_t sha256[SHA256_BYTES];
} Twin;

typedef struct {
    Arena arena;
    Twin *programs; /* Listed at the first question. */
    size_t count;
} Twins;

Twins twins_begin(Arena *arena);

/* The name of the program that has the same content, which may be the file itself; or unknown. */
Slice twins_find(Twins *twins, Scan scan, Slice path, uint64_t size);
