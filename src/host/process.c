/* The two questions that need a process's magic links followed. Neither reads a file. */
#include "host/door.h"

#include <errno.h>
#include <fcntl.h>

static Status find_link(Host *host, int64_t pid, const char *name, Place *place)
{
    TEXT_LOCAL(path, 64);
    text_format(&path, "/proc/%lld/%s", (long long)pid, name);
    return door_resolve(host, text_slice(&path), PATH_NOFOLLOW, place);
}

Status host_stat_executable(Host *host, int64_t pid, FileInfo *info)
{
    Place place;
    const Status status = host->live ? find_link(host, pid, "exe", &place) : ERR_UNSUPPORTED;
    if (status != OK)
        return status;
    /* Only procfs's own link may be followed, not one mounted over the process's directory. */
    if (kernel_fs_kind(host, &place) != FS_PROC)
        return ERR_OUTSIDE;
    return sys_stat(place.directory, place.name, true, info);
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
