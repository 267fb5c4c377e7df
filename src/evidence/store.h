/* The evidence store, as the parser has it: two pipes to a writer process. */
#pragma once

#include "confine/confine.h"

typedef struct {
    int process, to_writer, from_writer;
    uint64_t device;         /* Of the store's directory. */
    bool is_new;             /* This run made it. */
    Confinement confinement; /* The writer's. */
} Store;

/* Makes the directory if need be, and forks the writer, which alone holds it and uses its own copy
 * of the arena. Call it before the host is attached. False, with a sentence in `error`. */
bool store_start(Store *store, Slice directory, Arena arena, bool confined, Text *error);

/* Waits for the writer to end. */
void store_stop(const Store *store);

/* Keeps collectors out of a store, or of the one that a case lies in, until this process ends:
 * their steps would look like damage to a reader. */
void store_hold_still(const char *directory);
