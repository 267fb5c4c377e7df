#include "base/sort.h"

static void sift_down(const void **items, size_t count, size_t parent, Compare compare,
                      const void *context)
{
    const void *const sinking = items[parent];
    for (size_t child = 2 * parent + 1; child < count; child = 2 * parent + 1) {
        if (child + 1 < count && compare(items[child], items[child + 1], context) < 0)
            child++;
        if (compare(sinking, items[child], context) >= 0)
            break;
        items[parent] = items[child];
        parent = child;
    }
    items[parent] = sinking;
}

void sort_pointers(const void **items, size_t count, Compare compare, const void *context)
{
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(items, count, parent, compare, context);
    while (count > 1) {
        const void *const largest = items[0];
        items[0] = items[--count];
        items[count] = largest;
        sift_down(items, count, 0, compare, context);
    }
}
