#include "host/input.h"

#include <errno.h>
#include <unistd.h>

#include "host/door.h"

static Status check_inherited(Host *machine)
{
    FileInfo info;
    const Status status = sys_stat(STDIN_FILENO, "", false, &info);
    if (status != OK || info.type != FILE_REGULAR)
        return status;
    TEXT_LOCAL(path, PATH_BYTES_MAX);
    credentials_learn_homes(machine);
    const bool named = host_readlink(machine, S("/proc/self/fd/0"), 0, &path) == OK;
    return credential_inode(machine, &info) || (named && credential_path(text_slice(&path)))
               ? ERR_CREDENTIAL
               : OK;
}

static Status replace_input(Host *machine, Slice path)
{
    HostFile file;
    Status status = host_open(machine, path, PATH_FROM_CALLER, &file);
    if (status != OK)
        return status;
    if (dup2(file.descriptor, STDIN_FILENO) < 0)
        status = status_from_errno(errno);
    host_close(&file);
    return status;
}

Status host_take_input(Arena scratch, Slice path)
{
    Host *machine = NULL;
    Status status = host_attach(&scratch, "/", true, &machine);
    if (status != OK)
        return status;
    status = slice_equal(path, S("-")) ? check_inherited(machine) : replace_input(machine, path);
    host_detach(machine);
    return status;
}

Status host_open_input(HostFile *file)
{
    *file = (HostFile){.descriptor = STDIN_FILENO, .is_input = true};
    const Status status = sys_stat(STDIN_FILENO, "", false, &file->info);
    if (file->info.type != FILE_REGULAR)
        file->info.size = 0;
    else if (lseek(STDIN_FILENO, 0, SEEK_SET) < 0)
        return status_from_errno(errno);
    return status;
}

bool host_input_is_file(void)
{
    FileInfo info;
    return sys_stat(STDIN_FILENO, "", false, &info) == OK && info.type == FILE_REGULAR;
}
