#include "base/arena.h"

enum { ALIGNMENT = 8 };

bool arena_fell_short;
static const char *watched_end;

void arena_watch(const Arena *arena)
{
    watched_end = arena->end;
    arena_fell_short = false;
}

Arena arena_over(void *memory, size_t size)
{
    return (Arena){memory, (char *)memory + size};
}

size_t arena_room(const Arena *arena)
{
    return (size_t)(arena->end - arena->next);
}

char *arena_bytes(Arena *arena, size_t size)
{
    if (size > arena_room(arena)) {
        arena_fell_short |= arena->end == watched_end;
        return NULL;
    }
    char *const bytes = arena->next;
    arena->next += size;
    return bytes;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    const size_t padding = -(uintptr_t)arena->next % ALIGNMENT;
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX - padding)
        return NULL;
    char *const bytes = arena_bytes(arena, padding + total);
    return bytes ? memset(bytes + padding, 0, total) : NULL;
}

Arena arena_split(Arena *arena, size_t size)
{
    const size_t room = arena_room(arena);
    const Arena part = {arena->next, arena->next + (size < room ? size : room)};
    arena->next = part.end;
    return part;
}

bool arena_keep(Arena *arena, Slice *s)
{
    if (!s->data)
        return true;
    char *const copy = arena_bytes(arena, s->size);
    if (copy)
        s->data = memmove(copy, s->data, s->size);
    return copy != NULL;
}
