/* Opening and reading, behind every guard. */
#include "host/door.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { DIGEST_CHUNK_BYTES = 128 * 1024 };

Status host_stat(Host *host, Slice path, unsigned flags, FileInfo *info)
{
    Place place;
    const Status status = door_resolve(host, path, flags, &place);
    if (status == OK)
        *info = place.info;
    return status;
}

Status host_readlink(Host *host, Slice path, unsigned flags, Text *target)
{
    Place place;
    Status status = door_resolve(host, path, flags | PATH_NOFOLLOW, &place);
    if (status == OK)
        status = sys_readlink(place.directory, place.name, target);
    /* procfs names a file as this process would reach it: through the root's own path. */
    if (status == OK && host->real_path.size && path_within(text_slice(target), host->real_path) &&
        kernel_fs_kind(host, &place) == FS_PROC) {
        const Slice own = slice_skip(text_slice(target), host->real_path.size);
        memmove(target->data, own.data, own.size);
        target->size = own.size ? own.size : 1;
    }
    return status;
}

static bool keeps_atimes(int descriptor)
{
    struct statfs fs;
    return fstatfs(descriptor, &fs) == 0 && (fs.f_flags & (ST_RDONLY | ST_NOATIME));
}

Status door_open(Host *host, const Place *place, int flags, bool protect, int *descriptor)
{
    flags |= O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    /* O_NOATIME is for the file's owner and root alone. */
    *descriptor = openat(place->directory, place->name, flags | (protect ? O_NOATIME : 0));
    if (*descriptor < 0 && errno == EPERM && protect) {
        *descriptor = openat(place->directory, place->name, flags);
        if (*descriptor >= 0 && !keeps_atimes(*descriptor))
            host->atimes_at_risk++;
    }
    return *descriptor < 0 ? status_from_errno(errno) : OK;
}

static Status open_place(Host *host, const Place *place, int flags, int *descriptor)
{
    return door_open(host, place, flags | O_NOFOLLOW, kernel_fs_kind(host, place) == FS_ORDINARY,
                     descriptor);
}

Status door_open_directory(Host *host, Slice path, unsigned flags, int *descriptor)
{
    Place place;
    const Status status = door_resolve(host, path, flags, &place);
    if (status != OK)
        return status;
    if (place.info.type != FILE_DIRECTORY)
        return ERR_NOT_DIRECTORY;
    return open_place(host, &place, O_DIRECTORY, descriptor);
}

/* Decided before opening, because opening a FIFO or a device has effects. */
static Status open_regular(Host *host, const Place *place, HostFile *file)
{
    static const Status refusals[] = {
        [FILE_UNKNOWN] = ERR_DEVICE,
        [FILE_DIRECTORY] = ERR_DIRECTORY,
        [FILE_LINK] = ERR_CHANGED,
        [FILE_FIFO] = ERR_FIFO,
        [FILE_SOCKET] = ERR_SOCKET,
        [FILE_BLOCK_DEVICE] = ERR_DEVICE,
        [FILE_CHARACTER_DEVICE] = ERR_DEVICE,
    };
    if (place->info.type != FILE_REGULAR)
        return refusals[place->info.type];
    const FsKind kind = kernel_fs_kind(host, place);
    if (kind != FS_ORDINARY && !kernel_file_is_harmless(kind, host_resolved(host)))
        return ERR_KERNEL_FILE;

    *file = (HostFile){.info = place->info, .pulse = host->pulse};
    Status status = open_place(host, place, 0, &file->descriptor);
    if (status != OK || kind != FS_ORDINARY)
        return status;
    status = sys_stat(file->descriptor, "", false, &file->info);
    if (status == OK && (file->info.type != FILE_REGULAR || file->info.inode != place->info.inode ||
                         file->info.device != place->info.device))
        status = ERR_CHANGED;
    if (status != OK)
        host_close(file);
    return status;
}

static Status find_file(Host *host, Slice path, unsigned flags, Place *place, bool *credential)
{
    flags |= PATH_TO_READ;
    Status status = door_resolve(host, path, flags, place);
    /* Only a file with a second name can be a user's credential file under another. */
    if (status == OK && place->info.type == FILE_REGULAR && place->info.links > 1 &&
        !host->knows_home_credentials) {
        credentials_learn_homes(host);
        status = door_resolve(host, path, flags, place);
    }
    *credential = status == OK && place->info.type == FILE_REGULAR &&
                  (place->credential_name || credential_inode(host, &place->info) ||
                   credential_path(host_resolved(host)));
    return status;
}

Status host_open(Host *host, Slice path, unsigned flags, HostFile *file)
{
    Place place;
    bool credential = false;
    const Status status = find_file(host, path, flags, &place, &credential);
    return status != OK ? status : credential ? ERR_CREDENTIAL : open_regular(host, &place, file);
}

Status host_read(HostFile *file, char *buffer, size_t capacity, size_t *size)
{
    for (*size = 0; *size < capacity;) {
        if (file->pulse && !file->pulse->beat(file->pulse))
            return ERR_CANCELLED;
        const ssize_t got = read(file->descriptor, buffer + *size, capacity - *size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return status_from_errno(errno);
        *size += got > 0 ? (size_t)got : 0;
        file->offset += got > 0 ? (uint64_t)got : 0;
    }
    return OK;
}

Status host_rewind(HostFile *file)
{
    file->offset = 0;
    return lseek(file->descriptor, 0, SEEK_SET) == 0 ? OK : status_from_errno(errno);
}

bool host_file_changed(const HostFile *file)
{
    FileInfo now;
    return sys_stat(file->descriptor, "", false, &now) != OK || now.size != file->info.size ||
           now.mtime.micros != file->info.mtime.micros;
}

void host_close(HostFile *file)
{
    if (!file->is_input)
        close(file->descriptor);
    file->descriptor = -1;
}

Status host_read_file(Host *host, Slice path, unsigned flags, Text *contents)
{
    HostFile file = {.descriptor = -1};
    text_clear(contents);
    Status status = host_open(host, path, flags, &file);
    if (status != OK)
        return status;
    status = host_read(&file, contents->data, contents->capacity, &contents->size);
    if (status == OK && contents->size == contents->capacity) {
        char more = 0;
        size_t more_size = 0;
        status = host_read(&file, &more, 1, &more_size);
        status = more_size ? ERR_LIMIT : status;
    }
    host_close(&file);
    return status;
}

bool host_is_kernel_path(Host *host, Slice path, unsigned flags)
{
    Place place;
    return door_resolve(host, path, flags, &place) == OK &&
           kernel_fs_kind(host, &place) != FS_ORDINARY;
}

Status door_digest(HostFile *file, Arena scratch, Digest *digest, Text *detail)
{
    char *const chunk = arena_bytes(&scratch, DIGEST_CHUNK_BYTES);
    Status status = chunk ? OK : ERR_MEMORY;
    Sha256 hash;
    sha256_begin(&hash);
    for (size_t size = DIGEST_CHUNK_BYTES; status == OK && size == DIGEST_CHUNK_BYTES;) {
        status = host_read(file, chunk, DIGEST_CHUNK_BYTES, &size);
        const Slice bytes = {chunk, size};
        if (file->offset == size)
            digest->content = content_identify(slice_head(bytes, CONTENT_HEAD_BYTES),
                                               digest->is_credential ? NULL : detail);
        sha256_add(&hash, bytes);
    }
    sha256_end(&hash, digest->sha256);
    host_close(file);
    return status;
}

Status host_digest(Host *host, Arena scratch, Slice path, unsigned flags, Digest *digest,
                   Text *detail)
{
    Place place;
    HostFile file = {.descriptor = -1};
    Status status = find_file(host, path, flags, &place, &digest->is_credential);
    if (status == OK)
        status = open_regular(host, &place, &file);
    return status == OK ? door_digest(&file, scratch, digest, detail) : status;
}
