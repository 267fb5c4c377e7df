/* Attaching to a root, and what is known of it as a whole. */
#include "host/door.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CREDENTIAL_SCRATCH_BYTES = 256 * 1024 };

Host *door_new(Arena *arena, int root)
{
    Host *const host = ARENA_NEW(arena, Host, 1);
    if (!host) {
        close(root);
        return NULL;
    }
    host->trail[0].descriptor = root;
    host->resolved = (Text){.data = host->resolved_storage, .capacity = PATH_BYTES_MAX};
    return host;
}

static bool is_own_root(int root)
{
    FileInfo examined;
    FileInfo own;
    return sys_stat(root, ".", false, &examined) == OK &&
           sys_stat(AT_FDCWD, "/", false, &own) == OK && examined.device == own.device &&
           examined.inode == own.inode;
}

/* Asks this machine's procfs, or else the host's. Unknown if neither answers. */
static Slice find_real_path(const Host *host, Arena *arena)
{
    const int root = host->trail[0].descriptor;
    TEXT_LOCAL(link, 64);
    TEXT_LOCAL(target, PATH_BYTES_MAX);
    text_format(&link, "/proc/self/fd/%d", root);
    if (sys_readlink(AT_FDCWD, link.data, &target) != OK &&
        (!host->live || sys_readlink(root, link.data + 1, &target) != OK))
        return NO_SLICE;
    Slice path = text_slice(&target);
    slice_eat_suffix(&path, S("/"));
    return arena_keep(arena, &path) ? path : NO_SLICE;
}

Status host_attach(Arena *arena, const char *root, bool enter_mounts, Host **host)
{
    const int descriptor = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOTDIR ? ERR_NOT_DIRECTORY
               : errno == ELOOP ? ERR_LOOP
                                : status_from_errno(errno);
    Host *const new = *host = door_new(arena, descriptor);
    if (!new)
        return ERR_MEMORY;
    new->is_reader = is_own_root(descriptor);
    new->reader_is_root = geteuid() == 0;
    new->credential_scratch = arena_split(arena, CREDENTIAL_SCRATCH_BYTES);

    FileInfo proc;
    new->live = sys_stat(descriptor, "proc", false, &proc) == OK &&proc.type ==
                FILE_DIRECTORY &&sys_fs_kind(descriptor, "proc") == FS_PROC;
    new->real_path = find_real_path(new, arena);
    if (!enter_mounts && !mounts_learn(new, arena)) {
        host_detach(new);
        return ERR_MEMORY;
    }
    credentials_learn_system(new, *arena);
    return OK;
}

void host_detach(Host *host)
{
    door_leave_trail(host, 0);
    close(host->trail[0].descriptor);
}

bool host_is_live(const Host *host)
{
    return host->live;
}

bool host_is_reader(const Host *host)
{
    return host->is_reader;
}

bool host_reader_is_root(const Host *host)
{
    return host->reader_is_root;
}

size_t host_atimes_at_risk(const Host *host)
{
    return host->atimes_at_risk;
}

Number host_page_size(const Host *host)
{
    return host->live ? number(getpagesize()) : NO_NUMBER;
}
