#include "artifacts/socket_holds.h"

#include "base/sort.h"

bool holds_add(Holds *holds, Arena *arena, int64_t inode, Owner *owner)
{
    if (holds->latest && holds->latest->inode == inode && holds->latest->owner == owner)
        return true;
    Hold *const hold = ARENA_NEW(arena, Hold, 1);
    if (!hold)
        return false;
    *hold = (Hold){holds->latest, owner, inode};
    holds->latest = hold;
    holds->count++;
    return true;
}

static int by_inode_then_age(const void *a, const void *b, const void *context)
{
    const Hold *const first = a;
    const Hold *const second = b;
    (void)context;
    return first->inode != second->inode ? COMPARE_NUMBERS(first->inode, second->inode)
                                         : COMPARE_NUMBERS(first, second);
}

bool holds_index(Holds *holds, Arena *arena)
{
    holds->index = ARENA_NEW(arena, const void *, holds->count);
    holds->marks = ARENA_NEW(arena, uint32_t, holds->count);
    if (!holds->index || !holds->marks) {
        *holds = (Holds){0};
        return false;
    }
    size_t at = holds->count;
    for (const Hold *hold = holds->latest; hold; hold = hold->earlier)
        holds->index[--at] = hold;
    sort_pointers(holds->index, holds->count, by_inode_then_age, NULL);
    return true;
}

/* How many holds have a lower inode, or with `through` that inode too. */
static size_t rank(const Holds *holds, int64_t inode, bool through)
{
    size_t low = 0;
    for (size_t high = holds->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const Hold *const hold = holds->index[middle];
        if (hold->inode < inode || (through && hold->inode == inode))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

HoldRun holds_find(const Holds *holds, int64_t inode)
{
    const size_t first = rank(holds, inode, false);
    const size_t count = rank(holds, inode, true) - first;
    return count ? (HoldRun){holds->index + first, count, holds->marks + first} : (HoldRun){0};
}
