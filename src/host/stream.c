#include "host/stream.h"

/* Kernel files claim no size, or one page. */
enum { UNTRUSTED_SIZE_MAX = 64 * 1024 };

static size_t read_file(Stream *stream, char *buffer, size_t capacity)
{
    /* Ends at the size that the file had when opened, so that a log that grows cannot hold us. */
    const HostFile *const file = &stream->file;
    const uint64_t left = file->info.size > file->offset ? file->info.size - file->offset : 0;
    if (file->info.size > UNTRUSTED_SIZE_MAX && left < capacity)
        capacity = (size_t)left;
    size_t size = 0;
    stream->status = host_read(&stream->file, buffer, capacity, &size);
    return size;
}

size_t stream_read(Stream *stream, char *buffer, size_t capacity)
{
    const Slice peeked = slice_head(stream->peeked, capacity);
    if (peeked.size) {
        memcpy(buffer, peeked.data, peeked.size);
        stream->peeked = slice_skip(stream->peeked, peeked.size);
        return peeked.size;
    }
    if (stream->status != OK)
        return 0;
    if (stream->decoder)
        return stream->decoder->read(stream->decoder, buffer, capacity, &stream->status);
    return read_file(stream, buffer, capacity);
}

static bool peek(Stream *stream, Arena *arena)
{
    char *const head = arena_bytes(arena, CONTENT_HEAD_BYTES);
    if (!head)
        return false;
    stream->peeked = (Slice){head, stream_read(stream, head, CONTENT_HEAD_BYTES)};
    stream->content = content_identify(stream->peeked, NULL);
    return true;
}

static bool decode_with(Stream *stream, Arena *arena, Decoder *decoder)
{
    stream->decoder = decoder;
    stream->peeked = NO_SLICE;
    stream->status = OK;
    return decoder && peek(stream, arena);
}

Status stream_open(Stream *stream, Arena *arena, const HostFile *file, bool decode)
{
    *stream = (Stream){.file = *file};
    if (!decode)
        return OK;
    if (!peek(stream, arena))
        return ERR_MEMORY;
    if (slice_equal(slice_of(stream->content.type), S("gzip"))) {
        stream->compressed = true;
        if (!decode_with(stream, arena, gzip_decoder(arena, stream)))
            return ERR_MEMORY;
    }
    if (slice_matches_any(slice_of(stream->content.type), "gzip xz zstd lz4 bzip2 zip 7z"))
        return ERR_UNSUPPORTED;
    const bool utf16 =
        slice_starts(stream->peeked, S("\xff\xfe")) || slice_starts(stream->peeked, S("\xfe\xff"));
    if (utf16 && stream->content.is_text &&
        !decode_with(stream, arena, utf16_decoder(arena, stream)))
        return ERR_MEMORY;
    return OK;
}
