#include "base/path.h"

Slice path_name(Slice path)
{
    const size_t slash = slice_find_last(path, S("/"));
    return slash == NOT_FOUND ? path : slice_skip(path, slash + 1);
}

Slice path_parent(Slice path)
{
    const size_t slash = slice_find_last(path, S("/"));
    return slice_head(path, slash == NOT_FOUND ? 0 : slash == 0 ? 1 : slash);
}

bool path_within(Slice path, Slice directory)
{
    slice_eat_suffix(&directory, S("/"));
    return slice_eat(&path, directory) && (path.size == 0 || path.data[0] == '/');
}

void path_add(Text *path, Slice name)
{
    slice_eat(&name, S("/"));
    if (!slice_ends(text_slice(path), S("/")))
        text_add_byte(path, '/');
    text_add(path, name);
}

void path_add_plainly(Text *path, Slice rest)
{
    while (rest.size) {
        const Slice name = slice_take_field(&rest, '/');
        if (slice_equal(name, S("..")))
            path->size = path_parent(text_slice(path)).size;
        else if (name.size && !slice_equal(name, S(".")))
            path_add(path, name);
    }
}

Slice path_join(Text *path, Slice directory, Slice name)
{
    text_clear(path);
    text_add(path, directory);
    path_add(path, name);
    return text_slice(path);
}
