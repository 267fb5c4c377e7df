#include "output/page/assets.h"

#include <zlib.h>

enum { UNPACKED_BYTES_MAX = 32 * 1024, GZIP_ONLY = 16 };

static const uint8_t packed[] = {
#include <packed_assets.h>
};

static void *allocate(void *arena, unsigned count, unsigned size)
{
    return arena_zeroed(arena, count, size);
}

static void release(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

bool page_assets(Arena *arena, Slice *style, Slice *script)
{
    char *const unpacked = arena_bytes(arena, UNPACKED_BYTES_MAX);
    Arena scratch = *arena;
    z_stream zlib = {.next_in = packed,
                     .avail_in = sizeof packed,
                     .next_out = (Bytef *)unpacked,
                     .avail_out = UNPACKED_BYTES_MAX,
                     .zalloc = allocate,
                     .zfree = release,
                     .opaque = &scratch};
    if (!unpacked || inflateInit2(&zlib, GZIP_ONLY + MAX_WBITS) != Z_OK ||
        inflate(&zlib, Z_FINISH) != Z_STREAM_END)
        return false;
    *script = (Slice){unpacked, zlib.total_out};
    *style = slice_take_field(script, '\0');
    return true;
}
