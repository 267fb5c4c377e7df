/* Rules over what is known of one process. */
#pragma once

#include "hints/hints.h"

typedef struct {
    Slice name, exe;
    Argv cmdline;
    bool kernel_thread;
    bool exe_deleted;
    bool exe_replaced; /* Deleted, and another file now has its name. */
    bool stdio_on_network;
} ProcessFacts;

Hints process_hints(const ProcessFacts *facts);

/* Whether its standard descriptors are worth looking at. */
bool process_is_shell(Slice name, Slice exe);
