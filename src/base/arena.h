/* All memory comes from one region, sized at start.
 *
 * An arena passed by value is scratch: returning releases it. Pass a pointer for results that
 * last. A sink that keeps records must own a part of its own (arena_split), because the producer
 * that calls it is using the rest as scratch. */
#pragma once

#include "base/slice.h"

typedef struct {
    char *next;
    char *end;
} Arena;

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Whether something was lost for lack of room, and no gap has told of it yet; tool_run does so at
 * the end. Any refusal by the watched arena, or a copy of it, sets this. A part that was split off
 * is often meant to fill, so its owner decides. */
extern bool arena_fell_short;
void arena_watch(const Arena *arena);

Arena arena_over(void *memory, size_t size);
size_t arena_room(const Arena *arena);

/* Uninitialised, so that pages stay untouched until used. NULL when the arena is full. */
char *arena_bytes(Arena *arena, size_t size);

/* Zeroed and aligned for any record. NULL when the arena is full. */
void *arena_zeroed(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

/* Gives away `size` bytes, or all that is left, as an arena of their own. */
Arena arena_split(Arena *arena, size_t size);

/* Repoints `s` at a copy in the arena. False, with `s` unchanged, when the arena is full. */
bool arena_keep(Arena *arena, Slice *s);
