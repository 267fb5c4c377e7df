/* Logs are not in order, so events are sorted in the arena. When they do not fit, the earliest that
 * do are sent, and everything is read again for the next stretch. */
#include "artifacts/events.h"
#include "artifacts/files.h"
#include "artifacts/history.h"
#include "base/sort.h"
#include "tools/filters.h"
#include "tools/tool.h"

/* Holds the largest event. */
enum { BOUND_BYTES = 160 * 1024 };

typedef struct {
    Arena storage;
    const Event *event;
} Bound;

typedef struct {
    Sink sink;
    Sink *gaps;
    Arena memory, room; /* Events fill it from the start, and pointers to them from the end. */
    const void **index_end;
    size_t count;
    Bound from, before; /* This stretch starts at one event, and ends before another. */
    size_t lost;
} Sorter;

static void set_bound(Bound *bound, const Event *event)
{
    Arena storage = bound->storage;
    bound->event = event ? record_copy(&storage, &event_type, event) : NULL;
}

static void sort_events(Sorter *sorter)
{
    sort_pointers(sorter->index_end - sorter->count, sorter->count, event_compare, NULL);
}

static bool store(Sorter *sorter, const Event *event)
{
    Arena room = {sorter->room.next, (char *)(sorter->index_end - sorter->count - 1)};
    const Event *const copy = room.next <= room.end ? record_copy(&room, &event_type, event) : NULL;
    if (!copy)
        return false;
    sorter->room = room;
    *(sorter->index_end - ++sorter->count) = copy;
    return true;
}

static int compare_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE_NUMBERS((uintptr_t)b, (uintptr_t)a);
}

/* Ends the stretch earlier, and packs what is left. False if the events are all alike. */
static bool halve(Sorter *sorter)
{
    sort_events(sorter);
    const void **const events = sorter->index_end - sorter->count;
    size_t kept = sorter->count / 2;
    while (kept < sorter->count && event_compare(events[0], events[kept], NULL) == 0)
        kept++;
    if (kept == sorter->count)
        return false;
    set_bound(&sorter->before, events[kept]);

    /* Lowest address last, so that no copy overwrites an event or a pointer not yet moved. */
    const size_t count = sorter->count;
    sort_pointers(events, count, compare_addresses, NULL);
    sorter->room = sorter->memory;
    sorter->count = 0;
    for (size_t i = count; i-- > 0;) {
        const Event event = *(const Event *)events[i];
        if (event_compare(&event, sorter->before.event, NULL) < 0)
            store(sorter, &event);
    }
    return true;
}

static bool put_event(Sink *sink, const RecordType *type, const void *record)
{
    Sorter *const sorter = (Sorter *)sink;
    if (type != &event_type)
        return sink_put(sorter->gaps, type, record);
    if (sorter->from.event && event_compare(record, sorter->from.event, NULL) < 0)
        return true;
    while ((!sorter->before.event || event_compare(record, sorter->before.event, NULL) < 0) &&
           !store(sorter, record)) {
        if (!halve(sorter)) {
            sorter->lost++;
            break;
        }
    }
    return true;
}

/* An event without a time has no place, with a window or without. */
static void read_events(Scan scan, const Request *request, Sorter *sorter)
{
    Window window = request->window;
    window.since = window.since.known ? window.since : (Time){INT64_MIN, true};
    WindowFilter in_window = window_filter(&sorter->sink, window);
    EventMaker *const maker = events_begin(&scan.arena, &in_window.sink);
    if (!scan_check(&scan, S("/"), maker ? OK : ERR_MEMORY))
        return;
    scan.sink = &maker->sink;
    logins_scan(scan, (LogClock){request->zone, request->year});
    history_scan(scan);
    files_scan_staging(scan);
    events_end(maker);
    if (in_window.untimed)
        sink_gap(sorter->gaps, S("/"), ERR_UNTIMED,
                 "entries that carry no time are left out (%zu); 'history' and 'logins' list them",
                 in_window.untimed);
}

static Outcome run(Scan scan, const Request *request, Text *error)
{
    (void)error;
    Sink quiet = sink_discarding();
    Sorter sorter = {.sink = {put_event}, .gaps = scan.sink};
    sorter.from.storage = arena_split(&scan.arena, BOUND_BYTES);
    sorter.before.storage = arena_split(&scan.arena, BOUND_BYTES);
    sorter.memory = arena_split(&scan.arena, arena_room(&scan.arena) / 2);
    sorter.index_end =
        (const void **)(void *)(sorter.memory.end - (uintptr_t)sorter.memory.end % sizeof(void *));
    do {
        set_bound(&sorter.from, sorter.before.event);
        set_bound(&sorter.before, NULL);
        sorter.room = sorter.memory;
        sorter.count = 0;
        read_events(scan, request, &sorter);
        sorter.gaps = &quiet;
        sort_events(&sorter);
        for (size_t left = sorter.count; left; left--)
            sink_put(scan.sink, &event_type, *(sorter.index_end - left));
    } while (sorter.before.event && !scan.sink->enough);
    if (sorter.lost)
        sink_gap(scan.sink, S("/"), ERR_MEMORY, "%zu events are left out: %s", sorter.lost,
                 status_message(ERR_MEMORY));
    return ANSWERED;
}

const Tool timeline_tool = {
    .command = "timeline",
    .name = "timeline",
    .guidance = "Use it to tell the story: give `since` and `until` around the time of a finding.",
    .summary = "Logins, commands and staged files, in the order of their times",
    .description =
        "Merges logins, sudo, su and account changes, shell history, and the modification "
        "times of files below /tmp, /var/tmp and /dev/shm, in UTC order.",
    .example = "timeline --since 2026-03-14T02:45:00Z --until 2026-03-14T03:00:00Z",
    .subject = "events",
    .params = PARAMS(&param_since, &param_until, &param_zone, &param_year),
    .records = RECORDS(&event_type),
    .layout = &table_layout,
    .run = run,
};
