/* The few questions that need a process's magic links followed. */
#include "host/door.h"

#include <errno.h>
#include <fcntl.h>

static Status find_link(Host *host, int64_t pid, const char *name, Place *place)
{
    TEXT_LOCAL(path, 64);
    text_format(&path, "/proc/%lld/%s", (long long)pid, name);
    return door_resolve(host, text_slice(&path), PATH_NOFOLLOW, place);
}

static Status find_executable(Host *host, int64_t pid, Place *place)
{
    const Status status = host->live ? find_link(host, pid, "exe", place) : ERR_UNSUPPORTED;
    /* Only procfs's own link may be followed, not one mounted over the process's directory. */
    return status == OK && kernel_fs_kind(host, place) != FS_PROC ? ERR_OUTSIDE : status;
}

Status host_stat_executable(Host *host, int64_t pid, FileInfo *info)
{
    Place place;
    const Status status = find_executable(host, pid, &place);
    return status == OK ? sys_stat(place.directory, place.name, true, info) : status;
}

static Status open_executable(Host *host, int64_t pid, Text *path, HostFile *file, bool *credential)
{
    TEXT_LOCAL(link, 64);
    text_format(&link, "/proc/%lld/exe", (long long)pid);
    Status status = host->live ? host_readlink(host, text_slice(&link), 0, path) : ERR_UNSUPPORTED;
    if (status != OK)
        return status;
    if (!host->knows_home_credentials)
        credentials_learn_homes(host);
    FileInfo named;
    const Status by_name = host_stat(host, text_slice(path), PATH_NOFOLLOW, &named);
    if (by_name == ERR_MOUNT)
        return by_name;

    Place place;
    *file = (HostFile){.pulse = host->pulse};
    status = find_executable(host, pid, &place);
    if (status == OK)
        status = door_open(host, &place, 0, true, &file->descriptor);
    if (status != OK)
        return status;
    status = sys_stat(file->descriptor, "", false, &file->info);
    if (status != OK || file->info.type != FILE_REGULAR) {
        host_close(file);
        return status != OK ? status : ERR_CHANGED;
    }
    /* A file can really have the suffix in its name. */
    Slice name = text_slice(path);
    if (by_name != OK || named.inode != file->info.inode || named.device != file->info.device)
        slice_eat_suffix(&name, S(" (deleted)"));
    path->size = name.size;
    *credential = credential_path(name) || credential_inode(host, &file->info);
    return OK;
}

Status host_open_executable(Host *host, int64_t pid, Text *path, HostFile *file)
{
    bool credential = false;
    const Status status = open_executable(host, pid, path, file, &credential);
    if (credential)
        host_close(file);
    return credential ? ERR_CREDENTIAL : status;
}

Status host_digest_executable(Host *host, Arena scratch, int64_t pid, Text *path, FileInfo *info,
                              Digest *digest, Text *detail)
{
    HostFile file;
    const Status status = open_executable(host, pid, path, &file, &digest->is_credential);
    if (status != OK)
        return status;
    *info = file.info;
    return door_digest(&file, scratch, digest, detail);
}

Status host_stat_for_process(Host *host, Arena scratch, int64_t pid, Slice path, FileInfo *info)
{
    if (!host->live)
        return host_stat(host, path, 0, info);

    Place place;
    Status status = find_link(host, pid, "root", &place);
    if (status != OK)
        return status;
    if (kernel_fs_kind(host, &place) != FS_PROC)
        return ERR_OUTSIDE;
    const int root = sys_hold(place.directory, place.name, O_DIRECTORY);
    if (root < 0)
        return status_from_errno(errno);
    Host *const view = door_new(&scratch, root);
    if (!view)
        return ERR_MEMORY;
    view->skipped_mounts = host->skipped_mounts;
    status = host_stat(view, path, 0, info);
    host_detach(view);
    return status;
}
