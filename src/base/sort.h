/* Heapsort: no memory, no recursion, and no input that makes it slow. It is not stable. */
#pragma once

#include <stddef.h>

typedef int (*Compare)(const void *a, const void *b, const void *context);

#define COMPARE_NUMBERS(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts an array of pointers. `compare` is given the pointers themselves. */
void sort_pointers(const void **items, size_t count, Compare compare, const void *context);
