#include "artifacts/log_files.h"

#include "base/sort.h"
#include "host/listing.h"

static const struct {
    Slice name;
    bool is_for_auth;
} logs[] = {
    {SLICE_INIT("auth.log"), true},
    {SLICE_INIT("secure"), true},
    {SLICE_INIT("messages"), false},
    {SLICE_INIT("syslog"), false},
};
_Static_assert(2 * COUNT_OF(logs) == LOG_SERIES_MAX, "each log has a series, and one of copies");

#define COMPRESSED_NAMES "*.gz *.xz *.zst *.bz2 *.lz4 *.lzma *.zip *.Z"
#define COPY_SUFFIXES "*.bak *.backup *.orig *.save *~"

enum { DATE_DIGITS = 8, NUMBERED_DIGITS_MAX = 5 };

typedef enum { AGE_DATED, AGE_NUMBERED, AGE_CURRENT } Age;

typedef struct {
    LogFile file;
    size_t log;
    Slice suffix; /* After the log's name, and before that of the compression. */
    Age age;
    int64_t rotation; /* Of a numbered file. */
    bool is_copy;
} Candidate;

static Number parse_day(Slice suffix)
{
    TEXT_LOCAL(digits, DATE_DIGITS);
    for (size_t i = 0; i < suffix.size; i++) {
        if (is_digit(suffix.data[i]))
            text_add_byte(&digits, suffix.data[i]);
    }
    const int value = (int)number_parse(text_slice(&digits), 10).value;
    const Civil day = {.year = value / 10000, .month = value / 100 % 100, .day = value % 100};
    /* Other digits, such as seconds since 1970, can look like a day of a distant year. */
    const bool plausible = day.year >= 1990 && day.year < 2100 && civil_valid(day);
    return plausible ? number(civil_to_seconds(day)) : NO_NUMBER;
}

static bool read_suffix(Slice suffix, Candidate *candidate)
{
    const bool compressed = slice_matches_any(suffix, COMPRESSED_NAMES);
    candidate->suffix = compressed ? slice_head(suffix, slice_find_last(suffix, S("."))) : suffix;
    candidate->is_copy = slice_matches_any(candidate->suffix, COPY_SUFFIXES);
    if (!slice_matches(candidate->suffix, S("[._-][0-9]*"))) {
        const bool is_old = slice_equal(candidate->suffix, S(".old"));
        candidate->age = is_old ? AGE_NUMBERED : AGE_CURRENT;
        return is_old || candidate->suffix.size == 0 || candidate->is_copy;
    }
    Slice rest = slice_skip(candidate->suffix, 1);
    const Slice digits = slice_take_digits(&rest);
    candidate->file.rotated_seconds = parse_day(candidate->suffix);
    if (!candidate->file.rotated_seconds.known && digits.size <= NUMBERED_DIGITS_MAX) {
        candidate->age = AGE_NUMBERED;
        candidate->rotation = number_parse(digits, 10).value;
    }
    return true;
}

static bool read_name(Slice path, Candidate *candidate)
{
    for (size_t log = 0; log < COUNT_OF(logs); log++) {
        Slice suffix = path_name(path);
        if (slice_eat(&suffix, logs[log].name)) {
            *candidate = (Candidate){.file.path = path, .log = log};
            return read_suffix(suffix, candidate);
        }
    }
    return false;
}

static int compare_oldest_first(const void *first, const void *second, const void *context)
{
    (void)context;
    const Candidate *const a = first;
    const Candidate *const b = second;
    const int orders[] = {COMPARE_NUMBERS(a->log, b->log), COMPARE_NUMBERS(a->age, b->age),
                          COMPARE_NUMBERS(b->rotation, a->rotation),
                          slice_compare(a->suffix, b->suffix)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return slice_compare(a->file.path, b->file.path);
}

static size_t list_candidates(Scan scan, Listing *listing, Arena *kept, const void **candidates)
{
    size_t count = 0;
    size_t left_out = 0;
    for (Entry entry; listing_next(listing, &entry);) {
        Candidate probe;
        if (!read_name(entry.path, &probe))
            continue;
        /* A flood of rotations must not push out a current log. */
        const bool has_room =
            count < LOG_FILES_MAX - COUNT_OF(logs) || slice_equal(entry.name, logs[probe.log].name);
        Candidate *const candidate = has_room ? ARENA_NEW(kept, Candidate, 1) : NULL;
        if (candidate && count < LOG_FILES_MAX && arena_keep(kept, &entry.path) &&
            read_name(entry.path, candidate))
            candidates[count++] = candidate;
        else
            left_out++;
    }
    if (left_out)
        sink_gap(scan.sink, S(LOG_DIRECTORY), ERR_LIMIT,
                 "too many rotated logs: %zu were read, and %zu were not", count, left_out);
    return count;
}

static bool append(LogSeries *series, Arena *arena, const LogFile *file)
{
    LogFile *const added = ARENA_NEW(arena, LogFile, 1);
    if (!added)
        return false;
    *added = *file;
    added->older = series->newest;
    *(series->newest ? &series->newest->newer : &series->oldest) = added;
    series->newest = added;
    return true;
}

static Status arrange(LogFiles *files, Arena *arena, const void **candidates, size_t count)
{
    sort_pointers(candidates, count, compare_oldest_first, NULL);
    for (size_t i = 0; i < count; i++) {
        const Candidate *const candidate = candidates[i];
        const Candidate *const previous = i ? candidates[i - 1] : NULL;
        const bool is_twin = previous && previous->log == candidate->log &&
                             slice_equal(previous->suffix, candidate->suffix);
        LogSeries *const series =
            &files->series[candidate->log + (candidate->is_copy || is_twin ? COUNT_OF(logs) : 0)];
        series->is_for_auth = logs[candidate->log].is_for_auth;
        if (!append(series, arena, &candidate->file))
            return ERR_MEMORY;
    }
    return OK;
}

LogFiles log_files_find(Scan *scan)
{
    LogFiles files = {0};
    Scan reading = *scan;
    Arena kept = arena_split(&reading.arena, arena_room(&reading.arena) / 2);
    const void **const candidates = ARENA_NEW(&reading.arena, const void *, LOG_FILES_MAX);
    Listing listing;
    Status status = candidates ? listing_open(&reading, S(LOG_DIRECTORY), 0, &listing) : ERR_MEMORY;
    if (status == OK) {
        const size_t count = list_candidates(reading, &listing, &kept, candidates);
        listing_close(&listing);
        status = arrange(&files, &kept, candidates, count);
    }
    files.could_not_look = !scan_check(scan, S(LOG_DIRECTORY), status) && status != ERR_ABSENT;
    scan->arena.next = kept.next;
    return files;
}
