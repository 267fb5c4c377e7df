/* Finds the mounts below the root that could hang the reader, from mountinfo alone. */
#include "formats/mountinfo.h"
#include "host/door.h"
#include "host/lines.h"

#include <fcntl.h>

typedef struct {
    Host *host;
    Arena keep;
    bool enter_all;
} Learning;

/* The first reading of mountinfo comes straight after the copy was made, and says what is in it. */
static bool is_in_copy(Pin *pin, const Mount *mount)
{
    const uint64_t identity = map_hash(mount->id) + 3 * map_hash(mount->point);
    if (slice_contains(mount->tags, S("unbindable")))
        return false;
    if (!pin->knows_mounts && pin->mount_count < PINNED_MOUNTS_MAX)
        pin->mounts[pin->mount_count++] = identity;
    bool found = !pin->knows_mounts || pin->mount_count == PINNED_MOUNTS_MAX;
    for (size_t i = 0; i < pin->mount_count && !found; i++)
        found = pin->mounts[i] == identity;
    return found;
}

static Status judge(const Learning *learning, const Mount *mount, bool is_own)
{
    Pin *const pin = learning->host->pin;
    if (is_own && pin && pin->is_copy && !is_in_copy(pin, mount))
        return ERR_MOUNT_UNSEEN;
    return mount_may_hang(mount) && !learning->enter_all ? ERR_MOUNT : OK;
}

/* `is_own` if it is this machine's mountinfo, not a tree's. A later line covers an earlier. */
static Status learn_from(Learning *learning, Scan scan, Slice path, bool is_own)
{
    Host *const host = learning->host;
    const Slice prefix = is_own ? host->real_path : S("");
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
        const Status skip = judge(learning, &mount, is_own);
        Status *const skipped =
            skip != OK ? MAP_PUT(&host->skipped_mounts, &learning->keep, mount.point, Status)
                       : map_find(&host->skipped_mounts, mount.point);
        if (skipped)
            *skipped = skip;
        else if (skip != OK)
            status = ERR_MEMORY;
    }
    lines_close(&lines);
    if (is_own && host->pin)
        host->pin->knows_mounts = true;
    return status;
}

/* This machine's view, asked through whichever procfs `scan` can reach. */
static Status learn_from_reader(Learning *learning, Scan scan)
{
    if (!learning->host->real_path.data)
        return ERR_ABSENT;
    return learn_from(learning, scan, S("/proc/self/mountinfo"), true);
}

bool mounts_learn(Host *host, Arena *arena, bool enter_all)
{
    /* The scratch lies above what is kept, so that all of it can be given back. */
    char *const end = arena->end;
    Learning learning = {host, arena_split(arena, arena_room(arena) / 4), enter_all};
    Sink quiet = sink_discarding();
    const Scan on_host = {.host = host, .sink = &quiet, .arena = *arena};

    Status status = host->live ? learn_from_reader(&learning, on_host) : ERR_ABSENT;
    const int own_root = status == OK ? -1 : sys_hold(AT_FDCWD, "/", O_DIRECTORY);
    if (own_root >= 0) {
        Scan on_reader = on_host;
        on_reader.host = door_new(&on_reader.arena, own_root);
        status = on_reader.host ? learn_from_reader(&learning, on_reader) : ERR_MEMORY;
        if (on_reader.host)
            host_detach(on_reader.host);
    }
    /* A tree's own mountinfo counts too: it may be a bind of the host that it describes. */
    if (status != ERR_MEMORY && (!host->live || status != OK)) {
        status = learn_from(&learning, on_host, S("/proc/1/mountinfo"), false);
        if (status != OK && status != ERR_MEMORY)
            status = learn_from(&learning, on_host, S("/proc/self/mountinfo"), false);
    }
    *arena = (Arena){learning.keep.next, end};
    return status != ERR_MEMORY;
}
