#include "artifacts/twins.h"

#include "artifacts/provenance.h"
#include "host/listing.h"

Twins twins_begin(Arena *arena)
{
    return (Twins){.arena = arena_split(arena, TWINS_MAX * (sizeof(Twin) + 64))};
}

static void list_programs(Twins *twins, Scan scan, Slice directory)
{
    Listing listing;
    FileInfo info;
    if (host_stat(scan.host, directory, PATH_NOFOLLOW, &info) != OK ||
        info.type != FILE_DIRECTORY || !scan_listing(&scan, directory, 0, &listing))
        return;
    for (Entry entry; twins->count < TWINS_MAX && listing_next(&listing, &entry);) {
        if (slice_matches_any(entry.name, POWERFUL_NAMES) &&
            host_stat(scan.host, entry.path, PATH_NOFOLLOW, &info) == OK &&
            info.type == FILE_REGULAR && info.size &&
            provenance_of(&scan, entry.path, false).state != PROVENANCE_UNPACKAGED &&
            arena_keep(&twins->arena, &entry.path))
            twins->programs[twins->count++] = (Twin){.path = entry.path, .size = info.size};
    }
    listing_close(&listing);
}

static bool hash(Scan scan, Twin *file)
{
    Digest digest;
    TEXT_LOCAL(detail, 512);
    if (!file->hashed &&
        scan_check(&scan, file->path,
                   host_digest(scan.host, scan.arena, file->path, 0, &digest, &detail))) {
        memcpy(file->sha256, digest.sha256, SHA256_BYTES);
        file->hashed = true;
    }
    return file->hashed;
}

Slice twins_find(Twins *twins, Scan scan, Slice path, uint64_t size)
{
    if (!twins->programs) {
        twins->programs = ARENA_NEW(&twins->arena, Twin, TWINS_MAX);
        if (!scan_check(&scan, path, twins->programs ? OK : ERR_MEMORY))
            return NO_SLICE;
        for (Slice rest = S("/usr/bin /bin /usr/sbin /sbin /usr/libexec"); rest.size;)
            list_programs(twins, scan, slice_take_word(&rest));
    }
    Twin file = {.path = path};
    for (size_t i = 0; i < twins->count; i++) {
        Twin *const twin = &twins->programs[i];
        if (twin->size == size && hash(scan, twin) && hash(scan, &file) &&
            memcmp(file.sha256, twin->sha256, SHA256_BYTES) == 0)
            return path_name(twin->path);
    }
    return NO_SLICE;
}
