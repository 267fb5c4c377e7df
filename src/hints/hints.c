#include "hints/hints.h"

_Static_assert(HINT_COUNT <= 8 * sizeof(Hints), "Hints needs another word");

RECORD_DEFINE(Hint, HINT_FIELDS, hint_type, .name = "hint", .doc = "What a hint's id means");

#define HINT_ROW(id, level, attack, next, reason, benign) \
    {#id, LEVEL_##level, attack, next, reason, benign},
static const struct {
    const char *id;
    Level level;
    const char *attack, *next, *reason, *benign;
} table[] = {HINT_TABLE(HINT_ROW)};

Slice level_name(Level level)
{
    static const char *const names[] = {NULL, "low", "medium", "high"};
    return slice_of(names[level]);
}

Slice hint_name(HintId id)
{
    return slice_of(table[id].id);
}

Level hint_level(HintId id)
{
    return table[id].level;
}

Hint hint_describe(HintId id)
{
    return (Hint){hint_name(id),
                  level_name(table[id].level),
                  slice_of(table[id].attack),
                  slice_of(table[id].reason),
                  slice_of(table[id].benign),
                  slice_of(table[id].next)};
}

void hints_add(Hints *hints, HintId id)
{
    hints->bits[id / 64] |= UINT64_C(1) << id % 64;
}

void hints_merge(Hints *hints, Hints more)
{
    for (size_t i = 0; i < COUNT_OF(more.bits); i++)
        hints->bits[i] |= more.bits[i];
}

bool hints_have(Hints hints, HintId id)
{
    return hints.bits[id / 64] >> id % 64 & 1;
}

Level hints_level(Hints hints)
{
    Level highest = LEVEL_NONE;
    for (HintId id = 0; id < HINT_COUNT; id++) {
        if (hints_have(hints, id) && table[id].level > highest)
            highest = table[id].level;
    }
    return highest;
}

bool hints_are_suspicious(Hints hints)
{
    return hints_level(hints) > LEVEL_LOW;
}
