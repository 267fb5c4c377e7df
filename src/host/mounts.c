/* Finds the mounts below the root that could hang the reader, from mountinfo alone. */
#include "formats/mountinfo.h"
#include "host/door.h"
#include "host/lines.h"

#include <fcntl.h>

/* `prefix` is the root's path in the terms of that mountinfo. A later line covers an earlier. */
static Status learn_from(Host *host, Arena *keep, Scan scan, Slice path, Slice prefix)
{
    Lines lines;
    Status status = lines_open(&scan, path, 0, &lines);
    if (status != OK)
        return status;
    TEXT_LOCAL(buffer, 3 * PATH_BYTES_MAX);
    for (Line line; lines_next(&lines, &line);) {
        Mount mount;
        if (!mountinfo_parse(line.text, &buffer, &mount) || !path_within(mount.point, prefix))
            continue;
        mount.point = slice_skip(mount.point, prefix.size);
        const bool skip = mount_may_hang(&mount);
        bool *const skipped = skip ? MAP_PUT(&host->skipped_mounts, keep, mount.point, bool)
                                   : map_find(&host->skipped_mounts, mount.point);
        if (skipped)
            *skipped = skip;
        else if (skip)
            status = ERR_MEMORY;
    }
    lines_close(&lines);
    return status;
}

/* This machine's view, asked through whichever procfs `scan` can reach. */
static Status learn_from_reader(Host *host, Arena *keep, Scan scan)
{
    if (!host->real_path.data)
        return ERR_ABSENT;
    return learn_from(host, keep, scan, S("/proc/self/mountinfo"), host->real_path);
}

bool mounts_learn(Host *host, Arena *arena)
{
    /* The scratch lies above what is kept, so that all of it can be given back. */
    char *const end = arena->end;
    Arena keep = arena_split(arena, arena_room(arena) / 4);
    Sink quiet = sink_discarding();
    const Scan on_host = {.host = host, .sink = &quiet, .arena = *arena};

    Status status = host->live ? learn_from_reader(host, &keep, on_host) : ERR_ABSENT;
    const int own_root = status == OK ? -1 : open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (own_root >= 0) {
        Scan on_reader = on_host;
        on_reader.host = door_new(&on_reader.arena, own_root);
        status = on_reader.host ? learn_from_reader(host, &keep, on_reader) : ERR_MEMORY;
        if (on_reader.host)
            host_detach(on_reader.host);
    }
    /* A tree's own mountinfo counts too: it may be a bind of the host that it describes. */
    if (status != ERR_MEMORY && (!host->live || status != OK)) {
        status = learn_from(host, &keep, on_host, S("/proc/1/mountinfo"), S(""));
        if (status != OK && status != ERR_MEMORY)
            status = learn_from(host, &keep, on_host, S("/proc/self/mountinfo"), S(""));
    }
    *arena = (Arena){keep.next, end};
    return status != ERR_MEMORY;
}
