/* Reads binary fields in order. Failure sticks: read every field, then check once. */
#pragma once

#include "base/slice.h"

typedef struct {
    Slice rest;
    bool big_endian;
    bool failed;
} Cursor;

/* Unknown after a failure. */
Slice cursor_take(Cursor *cursor, uint64_t size);

/* An unsigned integer of 1 to 8 bytes. Zero after a failure. */
uint64_t cursor_uint(Cursor *cursor, size_t size);
