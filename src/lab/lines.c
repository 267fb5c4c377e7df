#include "lab/lines.h"

#include <fcntl.h>
#include <unistd.h>

void lines_finish(Text *pending, LineFound found, void *context)
{
    const Slice line = text_slice(pending);
    text_clear(pending);
    if (line.size)
        found(context, line);
}

void lines_feed(Text *pending, Slice bytes, LineFound found, void *context)
{
    while (bytes.size) {
        const Slice fitting = slice_head(bytes, pending->capacity - pending->size);
        const size_t end = slice_find_byte(fitting, '\n');
        const Slice part = end == NOT_FOUND ? fitting : slice_head(fitting, end + 1);
        text_add(pending, part);
        bytes = slice_skip(bytes, part.size);
        if (end != NOT_FOUND || pending->size == pending->capacity)
            lines_finish(pending, found, context);
    }
}

bool lines_of_file(const char *path, Text *pending, LineFound found, void *context)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    char chunk[64 * KIB];
    ssize_t size = 0;
    while ((size = read(file, chunk, sizeof chunk)) > 0)
        lines_feed(pending, (Slice){chunk, (size_t)size}, found, context);
    lines_finish(pending, found, context);
    close(file);
    return size == 0;
}
