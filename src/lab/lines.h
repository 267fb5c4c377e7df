/* Cuts a stream into lines, in memory that the stream cannot grow. */
#pragma once

#include "base/text.h"

/* A line comes with its newline. One that is longer than the buffer comes in pieces without. */
typedef void (*LineFound)(void *context, Slice line);

void lines_feed(Text *pending, Slice bytes, LineFound found, void *context);

/* At the end of the stream: a last line that had no newline. */
void lines_finish(Text *pending, LineFound found, void *context);

/* False if the file cannot be read. */
bool lines_of_file(const char *path, Text *pending, LineFound found, void *context);
