#include "base/stretch.h"

Stretch stretch_begin(Arena memory, size_t item_bytes_max, Compare compare, CopyItem copy)
{
    Stretch stretch = {.compare = compare, .copy = copy};
    stretch.from.storage = arena_split(&memory, item_bytes_max);
    stretch.before.storage = arena_split(&memory, item_bytes_max);
    stretch.memory = stretch.room = memory;
    stretch.index_end =
        (const void **)(void *)(memory.end - (uintptr_t)memory.end % sizeof(void *));
    return stretch;
}

static void set_bound(const Stretch *stretch, StretchBound *bound, const void *item)
{
    Arena storage = bound->storage;
    bound->item = item ? stretch->copy(&storage, item) : NULL;
}

const void **stretch_items(const Stretch *stretch)
{
    return stretch->index_end - stretch->count;
}

const void **stretch_sort(Stretch *stretch)
{
    const void **const items = stretch_items(stretch);
    sort_pointers(items, stretch->count, stretch->compare, NULL);
    return items;
}

static void empty(Stretch *stretch)
{
    stretch->room = stretch->memory;
    stretch->count = 0;
    stretch->crowded = false;
    stretch->lost_here = 0;
}

static bool store(Stretch *stretch, const void *item)
{
    Arena room = {stretch->room.next, (char *)(stretch->index_end - stretch->count - 1)};
    const void *const copy = room.next <= room.end ? stretch->copy(&room, item) : NULL;
    if (!copy)
        return false;
    stretch->room = room;
    *(stretch->index_end - ++stretch->count) = copy;
    return true;
}

static int compare_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE_NUMBERS((uintptr_t)b, (uintptr_t)a);
}

/* The first of a run of equal items, near the last quarter. 0 if all are equal. */
static size_t find_cut(const Stretch *stretch, const void *const *items)
{
    const size_t wanted = stretch->count / 4 * 3;
    size_t cut = wanted;
    while (cut > 0 && stretch->compare(items[cut - 1], items[cut], NULL) == 0)
        cut--;
    for (size_t later = wanted + 1; cut == 0 && later < stretch->count; later++)
        cut = stretch->compare(items[0], items[later], NULL) ? later : 0;
    return cut;
}

/* Ends the stretch earlier, and packs what is left. */
static bool shorten(Stretch *stretch)
{
    const void **const items = stretch_sort(stretch);
    const size_t count = stretch->count;
    const size_t cut = find_cut(stretch, items);
    if (cut == 0)
        return false;
    set_bound(stretch, &stretch->before, items[cut]);

    /* Lowest address last, so that no copy overwrites an item or a pointer not yet moved. */
    sort_pointers(items, cut, compare_addresses, NULL);
    memmove(items + count - cut, items, cut * sizeof *items);
    empty(stretch);
    for (size_t i = count; i-- > count - cut;)
        store(stretch, items[i]);
    return true;
}

bool stretch_holds(const Stretch *stretch, const void *item)
{
    return (!stretch->from.item || stretch->compare(item, stretch->from.item, NULL) >= 0) &&
           (!stretch->before.item || stretch->compare(item, stretch->before.item, NULL) < 0);
}

void stretch_offer(Stretch *stretch, const void *item)
{
    while (stretch_holds(stretch, item) && !store(stretch, item)) {
        if (!stretch->crowded && shorten(stretch))
            continue;
        /* It is full of equal items, and sorting them again for each further one would be slow. */
        const void *const held = stretch->count ? stretch->index_end[-1] : NULL;
        const int order = held ? stretch->compare(item, held, NULL) : 0;
        stretch->crowded = order >= 0;
        if (order == 0) {
            stretch->lost++;
            stretch->lost_here++;
            return;
        }
        set_bound(stretch, &stretch->before, order > 0 ? item : held);
        if (order > 0)
            return;
        stretch->lost -= stretch->lost_here; /* A later pass meets them again. */
        empty(stretch);
    }
}

bool stretch_advance(Stretch *stretch)
{
    if (!stretch->before.item)
        return false;
    set_bound(stretch, &stretch->from, stretch->before.item);
    stretch->before.item = NULL;
    empty(stretch);
    return true;
}
