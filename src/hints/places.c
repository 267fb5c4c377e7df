#include "hints/places.h"

#include "base/path.h"

bool place_is_staging(Slice path)
{
    for (Slice rest = S(STAGING_DIRECTORIES); rest.size;) {
        if (path_within(path_parent(path), slice_take_word(&rest)))
            return true;
    }
    return false;
}

bool place_is_hidden(Slice path)
{
    for (Slice rest = path_parent(path); rest.size;) {
        const Slice name = slice_take_field(&rest, '/');
        if (slice_starts(name, S(".")) && !slice_matches_any(name, ". .."))
            return true;
    }
    return false;
}
