#include "lab/rpc.h"

Json message_parse(Slice line)
{
    static Arena space;
    if (!space.next)
        space = arena_mapped(64 * MIB);
    Arena arena = space;
    return json_parse(&arena, line).root;
}

Batch batch_of(Json root)
{
    return json_kind(root) == JSON_ARRAY ? (Batch){.items = json_items(root)}
                                         : (Batch){.single = root};
}

bool batch_next(Batch *batch)
{
    batch->message = json_next(&batch->items) ? batch->items.value : batch->single;
    batch->single = (Json){0};
    return json_kind(batch->message) != JSON_ABSENT;
}

bool message_is(Json message, const char *method)
{
    return json_string_is(MEMBER(message, "method"), slice_of(method));
}

/* A server may spell an id otherwise than the client did. */
static uint64_t id_hash(Json id)
{
    char space[1024];
    Arena arena = arena_over(space, sizeof space);
    int64_t number = 0;
    if (json_int(id, &number))
        return (uint64_t)number;
    const Slice text = json_string(id, &arena);
    return map_hash(text.data ? text : json_raw(id));
}

static bool close_request(Requests *requests, Json id, Request *closed)
{
    if (json_kind(id) == JSON_ABSENT)
        return false;
    const uint64_t hash = id_hash(id);
    for (size_t i = 0; i < requests->count; i++) {
        if (requests->open[i].id == hash) {
            *closed = requests->open[i];
            memmove(&requests->open[i], &requests->open[i + 1],
                    (--requests->count - i) * sizeof *closed);
            return true;
        }
    }
    return false;
}

int requests_note(Requests *requests, Json message)
{
    Request cancelled;
    const Json id = MEMBER(message, "id");
    if (message_is(message, "notifications/cancelled"))
        close_request(requests, MEMBER(MEMBER(message, "params"), "requestId"), &cancelled);
    if (json_kind(id) == JSON_ABSENT || json_kind(MEMBER(message, "method")) == JSON_ABSENT)
        return 0;
    const int call = message_is(message, "tools/call") ? ++requests->calls : 0;
    if (requests->count < COUNT_OF(requests->open))
        requests->open[requests->count++] = (Request){id_hash(id), call};
    return call;
}

bool requests_close(Requests *requests, Json message, Request *closed)
{
    return json_kind(MEMBER(message, "method")) == JSON_ABSENT &&
           close_request(requests, MEMBER(message, "id"), closed);
}

int requests_open_call(const Requests *requests)
{
    for (size_t i = requests->count; i--;) {
        if (requests->open[i].call)
            return requests->open[i].call;
    }
    return 0;
}

void tool_watch_begin(ToolWatch *watch, const Strings *pins)
{
    watch->arena = arena_mapped(16 * MIB);
    watch->listings = 1;
    watch->has_baseline = pins->count > 0;
    for (size_t i = 0; i < pins->count; i++) {
        const Slice pin = slice_of(pins->items[i]);
        const size_t equals = slice_find_last(pin, S("="));
        KnownTool *const tool =
            MAP_PUT(&watch->tools, &watch->arena, slice_head(pin, equals), KnownTool);
        if (!tool || equals == NOT_FOUND || !sha256_is_hex(slice_skip(pin, equals + 1)))
            quit(EXIT_USAGE, "--pin-tool needs NAME=SHA256, as in a trace's server.profile");
        memcpy(tool->digest.hex, pin.data + equals + 1, sizeof tool->digest.hex);
    }
}

static void see_tool(ToolWatch *watch, Json definition)
{
    char space[4 * KIB];
    Arena arena = arena_over(space, sizeof space);
    const Slice name = slice_head(member_text(definition, "name", &arena), 256);
    const Digest digest = digest_of(json_raw(definition));
    KnownTool *const tool = MAP_PUT(&watch->tools, &watch->arena, name, KnownTool);
    if (watch->has_baseline && (!tool || !tool->digest.hex[0] || tool->listing < 0))
        watch->changed(watch->context, name, "was added");
    else if (watch->has_baseline && strcmp(tool->digest.hex, digest.hex) != 0)
        watch->changed(watch->context, name, "has another description, schema or annotations");
    if (tool)
        *tool = (KnownTool){digest, watch->listings};
}

bool tool_watch_see(ToolWatch *watch, Json message)
{
    const Json result = MEMBER(message, "result");
    if (json_kind(MEMBER(result, "tools")) != JSON_ARRAY)
        return false;
    for (JsonItems items = json_items(MEMBER(result, "tools")); json_next(&items);)
        see_tool(watch, items.value);
    if (json_kind(MEMBER(result, "nextCursor")) == JSON_STRING)
        return true;
    for (const MapEntry *entry = watch->tools.first; entry; entry = entry->next) {
        KnownTool *const tool = entry->value;
        if (tool->listing >= 0 && tool->listing != watch->listings) {
            watch->changed(watch->context, entry->key, "was removed");
            tool->listing = -1;
        }
    }
    watch->listings++;
    watch->has_baseline = true;
    return true;
}
