/* A file's bytes, with gzip and UTF-16 undone where that is asked for. */
#pragma once

#include "host/host.h"

typedef struct Decoder Decoder;

typedef struct {
    HostFile file;
    Content content; /* Of the decoded bytes; of the file itself if its format is not read. */
    bool compressed;
    Status status; /* Why it ended early; OK at a clean end. */
    Slice peeked;  /* Decoded bytes that were read to identify them. */
    Decoder *decoder;
} Stream;

/* Reads bytes into the buffer, and gives their number: 0 at the end. */
struct Decoder {
    size_t (*read)(Decoder *decoder, char *buffer, size_t capacity, Status *status);
};

/* Takes over the file. ERR_UNSUPPORTED if it is compressed in a format that is not read.
 * Without `decode`, the bytes are as they are and `content` is not set: a crontab that starts
 * like a gzip file is still a crontab to cron. */
Status stream_open(Stream *stream, Arena *arena, const HostFile *file, bool decode);

/* `capacity` is at least 4. Zero at the end, where `status` says whether it was clean. */
size_t stream_read(Stream *stream, char *buffer, size_t capacity);

/* Each takes a copy of the stream so far as its input. NULL when the arena is full. */
Decoder *gzip_decoder(Arena *arena, const Stream *input);
Decoder *utf16_decoder(Arena *arena, const Stream *input);
