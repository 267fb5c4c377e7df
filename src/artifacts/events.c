#include "artifacts/events.h"

#include "artifacts/files.h"
#include "artifacts/history.h"
#include "base/map.h"
#include "base/sort.h"
#include "host/lines.h"

RECORD_DEFINE(Event, EVENT_FIELDS, event_type, .name = "event", .doc = "Something that happened",
              .time_field = "time", .columns = "time kind user hints? summary");

/* In the order that they take within one instant. Other login lines repeat one of these. */
static const struct {
    const char *kind, *actions;
} kinds[] = {
    {"login", "login login_failed invalid_user"},
    {"command", ""},
    {"sudo", "sudo"},
    {"su", "su"},
    {"account", "account_change"},
    {"file", ""},
};

static size_t kind_rank(Slice kind)
{
    size_t rank = 0;
    while (rank < COUNT_OF(kinds) && !slice_equal(kind, slice_of(kinds[rank].kind)))
        rank++;
    return rank;
}

int event_compare(const void *a, const void *b, const void *context)
{
    const Event *const first = a;
    const Event *const second = b;
    (void)context;
    int order = COMPARE_NUMBERS(first->time.micros, second->time.micros);
    if (order == 0 && !slice_equal(first->kind, second->kind))
        order = COMPARE_NUMBERS(kind_rank(first->kind), kind_rank(second->kind));
    order = order ? order : slice_compare(first->source, second->source);
    order = order ? order : COMPARE_NUMBERS(first->line.value, second->line.value);
    return order ? order : slice_compare(first->summary, second->summary);
}

static Slice time_note(const Login *login)
{
    if (login->zone_assumed == FLAG_YES)
        return S("zone assumed");
    if (login->time_ambiguous == FLAG_YES)
        return S("ambiguous hour");
    return login->year_inferred == FLAG_YES ? S("year inferred") : NO_SLICE;
}

static void release(EventMaker *maker, struct PendingEvent *pending)
{
    if (pending->event)
        sink_put(maker->next, &event_type, pending->event);
    pending->event = NULL;
}

static uint64_t attempt_key(const Login *login)
{
    return map_hash(login->address) + 3 * map_hash(login->user) + (uint64_t)login->pid.value;
}

/* False if the event is too large to wait. */
static bool hold(EventMaker *maker, const Login *login, const Event *event)
{
    struct PendingEvent *const pending =
        &maker->pending[maker->next_pending++ % PENDING_EVENTS_MAX];
    release(maker, pending);
    Arena storage = arena_over(pending->storage, sizeof pending->storage);
    pending->attempt = attempt_key(login);
    pending->event = record_copy(&storage, &event_type, event);
    return pending->event != NULL;
}

static void put_login(EventMaker *maker, const Login *login)
{
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !slice_matches_any(login->action, kinds[kind].actions))
        kind++;
    const bool invalid = slice_equal(login->action, S("invalid_user"));
    const bool failed = slice_equal(login->action, S("login_failed"));
    if (kind == COUNT_OF(kinds) || (maker->successes_only && (invalid || failed)))
        return;
    const uint64_t attempt = failed ? attempt_key(login) : 0;
    for (size_t i = 0; failed && i < PENDING_EVENTS_MAX; i++) {
        if (maker->pending[i].attempt == attempt)
            maker->pending[i].event = NULL;
    }

    text_clear(&maker->summary);
    text_add_login(&maker->summary, login);
    const Event event = {login->time,      slice_of(kinds[kind].kind),
                         login->user,      text_slice(&maker->summary),
                         time_note(login), login->source,
                         login->line,      login->hints};
    if (!invalid || !hold(maker, login, &event))
        sink_put(maker->next, &event_type, &event);
}

static bool put_as_event(Sink *sink, const RecordType *type, const void *record)
{
    EventMaker *const maker = (EventMaker *)sink;
    const Command *const command = record;
    const File *const file = record;
    if (type == &login_type)
        put_login(maker, record);
    else if (type == &command_type && command->command.data)
        sink_put(maker->next, &event_type,
                 &(Event){command->time, S("command"), command->user, command->command, NO_SLICE,
                          command->source, command->line, command->hints});
    else if (type == &file_type && !slice_equal(file->file_type, S("directory")))
        sink_put(maker->next, &event_type,
                 &(Event){file->mtime, S("file"), file->user, file->path, NO_SLICE, file->path,
                          NO_NUMBER, file->hints});
    else if (type == &gap_type)
        sink_put(maker->next, type, record);
    return !maker->next->enough;
}

EventMaker *events_begin(Arena *arena, Sink *next)
{
    EventMaker *const maker = ARENA_NEW(arena, EventMaker, 1);
    if (!maker || !text_reserve(&maker->summary, arena, LINE_BYTES_MAX + KIB))
        return NULL;
    maker->sink.put = put_as_event;
    maker->next = next;
    return maker;
}

void events_end(EventMaker *maker)
{
    for (size_t i = 0; i < PENDING_EVENTS_MAX; i++)
        release(maker, &maker->pending[i]);
}
