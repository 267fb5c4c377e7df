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
    host->backend = &directory_backend;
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

Status host_attach(Arena *arena, const char *root, bool enter_mounts, Host **host)
{
    Pin *const pin = pin_find(root);
    const int descriptor =
        sys_hold(pin ? pin->descriptor : AT_FDCWD, pin ? "." : root, O_DIRECTORY);
    if (descriptor < 0)
        return errno == ENOTDIR ? ERR_NOT_DIRECTORY
               : errno == ELOOP ? ERR_LOOP
                                : status_from_errno(errno);
    Host *const new = *host = door_new(arena, descriptor);
    if (!new)
        return ERR_MEMORY;
    new->is_reader = is_own_root(descriptor);
    new->reader_is_root = pin_reader_was_root();
    new->credential_scratch = arena_split(arena, CREDENTIAL_SCRATCH_BYTES);

    new->pin = pin;
    new->live = sys_has_procfs(descriptor);
    TEXT_LOCAL(real_path, PATH_BYTES_MAX);
    new->real_path = pin ? pin->real_path : sys_real_path(descriptor, &real_path);

    FileInfo info;
    Status status = sys_stat(descriptor, ".", false, &info);
    if (status == OK &&
        !(arena_keep(arena, &new->real_path) && mounts_learn(new, arena, enter_mounts)))
        status = ERR_MEMORY;
    if (status != OK) {
        host_detach(new);
        return status;
    }
    door_leave_trail(new, 0); /* It was laid before the mounts were known. */
    credentials_learn_system(new, *arena);
    return OK;
}

void host_detach(Host *host)
{
    door_leave_trail(host, 0);
    host->backend->leave(host->trail[0].descriptor);
}

void host_set_pulse(Host *host, Pulse *pulse)
{
    host->pulse = pulse;
}

Pulse *host_pulse(const Host *host)
{
    return host->pulse;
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
