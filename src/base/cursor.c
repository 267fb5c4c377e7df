#include "base/cursor.h"

Slice cursor_take(Cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor->rest.size) {
        cursor->failed = true;
        return NO_SLICE;
    }
    const Slice taken = slice_head(cursor->rest, (size_t)size);
    cursor->rest = slice_skip(cursor->rest, taken.size);
    return taken;
}

uint64_t cursor_uint(Cursor *cursor, size_t size)
{
    const Slice bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value << 8 | (uint8_t)bytes.data[cursor->big_endian ? i : bytes.size - 1 - i];
    return value;
}
