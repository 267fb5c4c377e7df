/* What a process's standard descriptors are tied to. */
#include "artifacts/process_reader.h"
#include "artifacts/sockets.h"
#include "formats/proc.h"

static void keep_inode(Slice protocol, const SocketRow *row, Slice source, int64_t line,
                       void *argument)
{
    ProcessReader *const reader = argument;
    (void)protocol;
    (void)source;
    (void)line;
    if (row->inode.known &&
        !map_put(&reader->ip_sockets, &reader->socket_arena, KEY_OF(row->inode.value), 0))
        reader->sockets_overflowed = true;
}

/* False if there is no table to learn from. */
static bool learn_namespace(Scan scan, ProcessReader *reader, Slice directory)
{
    const Number key = sockets_namespace_key(scan, directory);
    if (key.known && map_find(&reader->namespaces, KEY_OF(key.value)))
        return true;
    const SocketQuery query = {reader->machine.big_endian, true, keep_inode, reader};
    const bool found = sockets_each(scan, directory, &query) ||
                       (!host_is_live(scan.host) && sockets_each(scan, S("/proc"), &query));
    if (found && key.known)
        map_put(&reader->namespaces, &reader->socket_arena, KEY_OF(key.value), 0);
    return found;
}

bool process_stdio_on_network(Scan scan, ProcessReader *reader, Slice directory)
{
    bool learnt = false;
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        TEXT_LOCAL(path, 128);
        TEXT_LOCAL(target, 64);
        text_format(&path, "%.*s/fd/%d", SLICE_ARG(directory), descriptor);
        if (host_readlink(scan.host, text_slice(&path), 0, &target) != OK)
            continue;
        const Number inode = proc_link_number(text_slice(&target), S("socket"));
        if (!inode.known)
            continue;
        learnt = learnt || learn_namespace(scan, reader, directory);
        if (map_find(&reader->ip_sockets, KEY_OF(inode.value)))
            return true;
        if (reader->sockets_overflowed || (!learnt && !host_is_live(scan.host))) {
            reader->with_unknown_socket++;
            break;
        }
    }
    return false;
}
