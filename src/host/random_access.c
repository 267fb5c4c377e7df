#include "host/random_access.h"

#include "host/door.h"

#include <errno.h>
#include <unistd.h>

Status host_read_at(HostFile *file, uint64_t offset, char *buffer, size_t capacity, size_t *size)
{
    *size = 0;
    /* Offsets come from evidence; one that no file can have lies past the end. */
    if (offset > (uint64_t)INT64_MAX - capacity)
        return OK;
    while (*size < capacity) {
        if (file->pulse && !file->pulse->beat(file->pulse))
            return ERR_CANCELLED;
        const ssize_t got =
            pread(file->descriptor, buffer + *size, capacity - *size, (off_t)(offset + *size));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return status_from_errno(errno);
        *size += got > 0 ? (size_t)got : 0;
    }
    return OK;
}

Status host_next_data(HostFile *file, uint64_t offset, uint64_t *data)
{
    *data = offset;
    if (offset >= file->info.size)
        return ERR_ABSENT;
    const off_t found = lseek(file->descriptor, (off_t)offset, SEEK_DATA);
    if (found < 0)
        return errno == ENXIO ? ERR_ABSENT : ERR_UNSUPPORTED;
    *data = (uint64_t)found;
    const bool restored = lseek(file->descriptor, (off_t)file->offset, SEEK_SET) >= 0;
    return restored ? OK : status_from_errno(errno);
}
