#include "artifacts/logins.h"

#include "artifacts/login_reader.h"
#include "base/map.h"
#include "host/walk.h"

/* Where else a host keeps logins. An empty file holds none. */
static const struct {
    const char *directory, *pattern, *what;
} unparsed[] = {
    {"/var/log/journal", "*/*.journal*", "the systemd journal"},
    {"/run/log/journal", "*/*.journal*", "the systemd journal"},
    {"/var/log", "wtmp*", "a record of sessions"},
    {"/var/log", "btmp*", "a record of failed logins"},
    {"/var/log", "lastlog*", "a record of last logins"},
    {"/var/lib/wtmpdb", "*.db", "a record of sessions"},
    {"/var/lib/lastlog", "*.db", "a record of last logins"},
    {"/var/log/audit", "audit.log*", "the audit log"},
};

typedef struct {
    size_t row;
    bool told;
} UnparsedSearch;

/* One gap stands for a file's rotations too, and for all the files of a journal. */
static void report_unparsed(Scan scan, Slice path, void *argument)
{
    UnparsedSearch *const search = argument;
    FileInfo info;
    if (search->told || !scan_stat(&scan, path, 0, &info) ||
        (info.type == FILE_REGULAR && info.size == 0))
        return;
    search->told = true;
    const bool is_tree = slice_contains(slice_of(unparsed[search->row].pattern), S("/"));
    sink_gap(scan.sink, is_tree ? slice_of(unparsed[search->row].directory) : path, ERR_UNSUPPORTED,
             "present, not parsed: %s", unparsed[search->row].what);
}

static const struct {
    Slice name;
    bool is_for_auth; /* Not a general log, where only some hosts put their logins. */
} logs[] = {
    {SLICE_INIT("auth.log"), true},
    {SLICE_INIT("secure"), true},
    {SLICE_INIT("messages"), false},
    {SLICE_INIT("syslog"), false},
};

enum { LOG_SERIES_MAX = 2 * COUNT_OF(logs) };

typedef struct {
    LogSeries series[LOG_SERIES_MAX];
    bool could_not_look;
} LogFiles;

enum { SIGHTINGS_MAX = 2048, SIGHTINGS_BYTES = SIGHTINGS_MAX * 128 };

/* How often each log has held one line. It is as many logins as the most in any one log. */
typedef struct {
    uint32_t counts[LOG_SERIES_MAX];
} Sighting;

/* Logs are read side by side, so a line's copies come close together, and only the latest lines
 * need be remembered: two generations of them, of which the older is dropped whole. */
typedef struct {
    LoginReader *readers[LOG_SERIES_MAX]; /* NULL once one has ended. */
    uint64_t identities[LOG_SERIES_MAX];
    size_t count;
    Map sightings[2];
    Arena regions[2], filling;
    size_t current;
} Merge;

static uint64_t identify(const LoginReader *reader)
{
    const Login *const login = &reader->login;
    const uint64_t parts[] = {(uint64_t)time_seconds(login->time), (uint64_t)login->pid.value,
                              (uint64_t)login->count.value, map_hash(reader->message)};
    return map_hash(KEY_OF(parts));
}

static void advance(Merge *merge, size_t log)
{
    if (!login_reader_next(merge->readers[log]))
        merge->readers[log] = NULL;
    else
        merge->identities[log] = identify(merge->readers[log]);
}

static Sighting *find_sighting(const Merge *merge, size_t log)
{
    Sighting *const found = map_find(&merge->sightings[0], KEY_OF(merge->identities[log]));
    return found ? found : map_find(&merge->sightings[1], KEY_OF(merge->identities[log]));
}

static void note_sighting(Merge *merge, size_t log)
{
    if (merge->sightings[merge->current].count == SIGHTINGS_MAX) {
        merge->current ^= 1;
        merge->sightings[merge->current] = (Map){0};
        merge->filling = merge->regions[merge->current];
    }
    Sighting *sighting = find_sighting(merge, log);
    if (!sighting)
        sighting = MAP_PUT(&merge->sightings[merge->current], &merge->filling,
                           KEY_OF(merge->identities[log]), Sighting);
    if (sighting)
        sighting->counts[log]++;
}

static bool was_told_by_another(const Merge *merge, size_t log)
{
    const Sighting *const sighting = find_sighting(merge, log);
    for (size_t other = 0; sighting && other < merge->count; other++) {
        if (sighting->counts[other] > sighting->counts[log])
            return true;
    }
    return false;
}

/* The log with the earliest login that has not been told, or NOT_FOUND. Within one second the
 * logs go in their order, so that a line's source is auth.log rather than syslog. */
static size_t choose_log(Merge *merge)
{
    size_t chosen = NOT_FOUND;
    int64_t earliest = INT64_MAX;
    for (size_t log = 0; log < merge->count; log++) {
        while (merge->readers[log] && was_told_by_another(merge, log)) {
            note_sighting(merge, log);
            advance(merge, log);
        }
        if (merge->readers[log] && time_seconds(merge->readers[log]->login.time) < earliest) {
            earliest = time_seconds(merge->readers[log]->login.time);
            chosen = log;
        }
    }
    return chosen;
}

static void merge_logs(Scan scan, Merge *merge)
{
    for (size_t i = 0; i < COUNT_OF(merge->regions); i++)
        merge->regions[i] = arena_split(&scan.arena, SIGHTINGS_BYTES);
    merge->filling = merge->regions[0];
    if (arena_room(&merge->regions[1]) < SIGHTINGS_BYTES)
        sink_gap(scan.sink, S(LOG_DIRECTORY), ERR_MEMORY,
                 "a line that is in two logs may be counted twice: %s", status_message(ERR_MEMORY));
    for (size_t log = 0; log < merge->count; log++)
        merge->identities[log] = identify(merge->readers[log]);
    for (size_t log = choose_log(merge); log != NOT_FOUND; log = choose_log(merge)) {
        sink_put(scan.sink, &login_type, &merge->readers[log]->login);
        note_sighting(merge, log);
        advance(merge, log);
    }
}

/* The logs from `series` on that need a window share what the readers and their merging leave. */
static size_t window_share(const Arena *arena, const LogSeries *series, const LogSeries *end)
{
    if (!log_needs_window(series->oldest))
        return 0;
    size_t reserved = 2 * (size_t)SIGHTINGS_BYTES + LOGIN_READER_BYTES + sizeof(LoginReader) + KIB;
    size_t sharers = 1;
    for (const LogSeries *later = series + 1; later < end; later++) {
        reserved += later->oldest ? LOGIN_READER_BYTES + sizeof(LoginReader) + KIB : 0;
        sharers += log_needs_window(later->oldest);
    }
    return arena_room(arena) > reserved ? (arena_room(arena) - reserved) / sharers : 0;
}

/* Returns whether any log holds a login. */
static bool read_logs(Scan scan, const LogFiles *files, LogClock clock)
{
    LogCalendar calendar = {.zone = zone_load(&scan, clock.zone), .year = clock.year};
    calendar.scan = scan;
    /* As large as any reader's, so that a file that can be read can also be looked through. */
    calendar.scan.arena = arena_split(&scan.arena, LOGIN_READER_BYTES);
    Merge merge = {0};
    for (const LogSeries *series = files->series; series < files->series + LOG_SERIES_MAX;
         series++) {
        if (!series->oldest)
            continue;
        Scan grown = scan;
        const size_t window = window_share(&scan.arena, series, files->series + LOG_SERIES_MAX);
        LoginReader *const reader = login_reader_new(&grown, &calendar, series->oldest, window);
        if (!reader) {
            scan_check(&scan, series->newest->path, ERR_MEMORY);
        } else if (login_reader_next(reader)) {
            merge.readers[merge.count++] = reader;
            scan = grown;
        }
    }
    if (merge.count > 1) {
        merge_logs(scan, &merge);
    } else if (merge.count == 1) {
        do
            sink_put(scan.sink, &login_type, &merge.readers[0]->login);
        while (login_reader_next(merge.readers[0]));
    }
    return merge.count > 0;
}

void logins_scan(Scan scan, LogClock clock)
{
    LogFiles files = {0};
    bool has_log = false;
    bool has_auth_log = false;
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const Rotations found = rotations_find(&scan, S(LOG_DIRECTORY), logs[i].name);
        const bool exists = found.files.oldest || found.copies.oldest;
        files.series[i] = found.files;
        files.series[COUNT_OF(logs) + i] = found.copies;
        files.could_not_look |= found.could_not_look;
        has_log |= exists;
        has_auth_log |= exists && logs[i].is_for_auth;
    }
    const bool has_logins = has_log && read_logs(scan, &files, clock);
    if (!has_logins && !has_auth_log && !files.could_not_look)
        sink_gap(scan.sink, S(LOG_DIRECTORY), ERR_NO_SOURCE,
                 "%s, so nothing is known of who logged in",
                 has_log ? "no auth.log or secure, and no login was read from messages or syslog"
                         : "no auth.log, secure, messages or syslog");
    for (size_t row = 0; row < COUNT_OF(unparsed); row++) {
        UnparsedSearch search = {.row = row};
        scan_glob(scan, slice_of(unparsed[row].directory), slice_of(unparsed[row].pattern),
                  report_unparsed, &search);
    }
}
