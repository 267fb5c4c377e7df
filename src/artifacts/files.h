/* What a file is. */
#pragma once

#include "host/scan.h"

#define FILE_FIELDS(X, R) \
    X(R, Slice, path, "The path, as the host has it") \
    X(R, Slice, resolved_path, "Where it really is, if links lead there") \
    X(R, Slice, file_type, \
      "regular, directory, symlink, fifo, socket, character_device or block_device") \
    X(R, Bytes, size, "In bytes") \
    X(R, Slice, mode, "The permission bits, as four octal digits") \
    X(R, Number, uid, "Its owner") \
    X(R, Number, gid, "Its group") \
    X(R, Slice, user, "The owner's name in the host's passwd") \
    X(R, Number, links, "How many names it has") \
    X(R, Time, mtime, "When its contents changed; its owner can set this") \
    X(R, Time, ctime, "When its contents or metadata changed") \
    X(R, Time, atime, "When a regular file was last read, as far as the mount records it") \
    X(R, Time, birth_time, "When it was made, where the file system records that") \
    X(R, Slice, content_type, "Its type by content: elf, script, text, gzip, data and so on") \
    X(R, Slice, content_detail, "More of the same, for a person") \
    X(R, Slice, sha256, "The digest of its contents") \
    X(R, Flag, credential, "Whether its contents are withheld") \
    X(R, Slice, link_target, "Where a link points; it is not followed") \
    X(R, Hints, hints, "Reasons to look")
RECORD_DECLARE(File, FILE_FIELDS, file_type);

/* Each takes a caller's path, and gives the status with which it was refused, or OK. */

/* One record, with the digest and the type by content. */
Status file_examine(Scan scan, Slice path);

/* The same for what a process of a live host runs. */
Status file_examine_executable(Scan scan, int64_t pid);

/* A record for each entry of a directory, or for the one file; none is read. */
Status files_list(Scan scan, Slice path);

/* A record for everything below the staging directories; none is read. */
void files_scan_staging(Scan scan);
