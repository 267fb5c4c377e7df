#include "artifacts/disagreements.h"

#include "artifacts/rotations.h"
#include "artifacts/span.h"
#include "artifacts/text_logs.h"

RECORD_DEFINE(LogFault, LOG_FAULT_FIELDS, log_fault_type, .name = "log_fault",
              .doc = "A sign that a log was tampered with");

enum {
    COVERS_BYTES = 256 * 1024,
    EVIDENCE_BYTES = 1024,
    MACHINE_ID_BYTES = 32,
    /* Between making a file and writing to it, or between a login and its line. */
    SLACK_SECONDS = 60,
};

/* A period of which a log would hold every login. */
typedef struct Cover Cover;
struct Cover {
    Cover *next;
    Witness witness;
    Window period;
    Slice source;
};

typedef enum { OF_TEXT, OF_SESSIONS, OF_OTHER } Keeps;

struct Disagreements {
    Scan scan;
    Cover *covers;
    bool out_of_room;
    Slice machine_id;
    Witnesses with_logins;
    bool zone_assumed, wtmp_names_hosts;
    /* For the text logs and for wtmp: the earliest login since all that they cover. */
    Time unrecorded[OF_OTHER];
};

Disagreements *disagreements_begin(Scan *scan)
{
    Disagreements *const found = ARENA_NEW(&scan->arena, Disagreements, 1);
    if (!found)
        return NULL;
    found->scan = *scan;
    found->scan.arena = arena_split(&scan->arena, COVERS_BYTES);
    Text id;
    if (text_reserve(&id, &found->scan.arena, 2 * (size_t)MACHINE_ID_BYTES) &&
        host_read_file(scan->host, S("/etc/machine-id"), 0, &id) == OK)
        found->machine_id = slice_trim(text_slice(&id));
    return found;
}

static void put_fault(const Disagreements *found, LogFault fault, HintId hint)
{
    hints_add(&fault.hints, hint);
    sink_put(found->scan.sink, &log_fault_type, &fault);
}

static void put_login_fault(const Disagreements *found, Slice log, const Login *login, HintId hint,
                            bool doubtful)
{
    TEXT_LOCAL(evidence, EVIDENCE_BYTES);
    Login brief = *login;
    brief.command = brief.detail = NO_SLICE; /* Cut short, a secret would not be known for one. */
    text_add_login(&evidence, &brief);
    put_fault(found,
              (LogFault){log,
                         login->user,
                         login->time,
                         text_slice(&evidence),
                         flag(doubtful),
                         login->source,
                         login->line,
                         login->offset,
                         {{0}}},
              hint);
}

static Keeps keeps_of(Witness witness)
{
    if (witness == WITNESS_SYSLOG)
        return OF_TEXT;
    return witness == WITNESS_WTMP || witness == WITNESS_WTMPDB ? OF_SESSIONS : OF_OTHER;
}

static void note_span(Disagreements *found, const Span *span)
{
    /* What people keep of their typing is their own affair, more than a host's logs are. */
    if (hints_level(span->hints) != LEVEL_NONE)
        sink_put(found->scan.sink, &log_fault_type,
                 &(LogFault){.log = span->source,
                             .doubtful = flag(slice_equal(span->origin, S("history"))),
                             .source = span->source,
                             .offset = span->offset,
                             .hints = span->hints});
    const Witness witness = witness_of(span->origin);
    if (keeps_of(witness) == OF_OTHER || !span->first_time.known ||
        span->may_lack_logins == FLAG_YES)
        return;
    Cover *const cover = ARENA_NEW(&found->scan.arena, Cover, 1);
    Slice source = span->source;
    if (!cover || !arena_keep(&found->scan.arena, &source)) {
        found->out_of_room = true;
        return;
    }
    *cover = (Cover){found->covers, witness, {span->first_time, span->last_time}, source};
    found->covers = cover;
}

static bool is_host_name(Slice address)
{
    return slice_matches(address, S("*[a-zA-Z]*")) && !slice_contains(address, S(":"));
}

void disagreements_note(Disagreements *found, const RecordType *type, const void *record)
{
    if (type == &span_type)
        note_span(found, record);
    if (type != &login_type)
        return;
    const Login *const login = record;
    if (hints_have(login->hints, HINT_forged_log_line))
        put_login_fault(found, login->source, login, HINT_forged_log_line, false);
    if (!slice_equal(login->action, S("login")))
        return;
    const Witness witness = witness_of(login->origin);
    found->with_logins |= WITNESS_BIT(witness);
    found->zone_assumed |= login->zone_assumed == FLAG_YES;
    found->wtmp_names_hosts |= keeps_of(witness) == OF_SESSIONS && is_host_name(login->address);
}

/* A host keeps the journals of its containers, and of the hosts that send theirs. */
static bool is_of_another_host(const Disagreements *found, const Login *login)
{
    const Slice directory = path_name(path_parent(login->source));
    return slice_equal(directory, S("remote")) ||
           (found->machine_id.size == MACHINE_ID_BYTES && directory.size >= MACHINE_ID_BYTES &&
            !slice_starts(directory, found->machine_id));
}

static void judge_absence(Disagreements *found, const Login *login, Keeps keeps, bool doubtful)
{
    bool after_all = true;
    for (const Cover *cover = found->covers; cover; cover = cover->next) {
        if (keeps_of(cover->witness) != keeps)
            continue;
        after_all &= login->time.micros > cover->period.until.micros;
        if (login->time.micros > cover->period.since.micros &&
            login->time.micros < cover->period.until.micros) {
            put_login_fault(found, cover->source, login, HINT_missing_from_log, doubtful);
            return;
        }
    }
    Time *const earliest = &found->unrecorded[keeps];
    if (after_all && (!earliest->known || login->time.micros < earliest->micros))
        *earliest = login->time;
}

void disagreements_judge(Disagreements *found, const Login *login, Witnesses witnesses,
                         bool had_terminal)
{
    if (!(witnesses & (WITNESS_BIT(WITNESS_JOURNAL) | WITNESS_BIT(WITNESS_AUDIT))) ||
        is_of_another_host(found, login))
        return;
    /* A log with no login at all may never have been sent any. */
    if (!(witnesses & WITNESS_BIT(WITNESS_SYSLOG)))
        judge_absence(found, login, OF_TEXT,
                      found->zone_assumed || !(found->with_logins & WITNESS_BIT(WITNESS_SYSLOG)));
    if (had_terminal && !(witnesses & SESSION_WITNESSES) && !found->wtmp_names_hosts)
        judge_absence(found, login, OF_SESSIONS, !(found->with_logins & SESSION_WITNESSES));
}

static const struct {
    const char *name;
    Keeps keeps;
} watched[] = {
    {"auth.log", OF_TEXT},  {"secure", OF_TEXT},           {"wtmp", OF_SESSIONS},
    {"messages", OF_OTHER}, {"syslog", OF_OTHER},          {"btmp", OF_OTHER},
    {"lastlog", OF_OTHER},  {"audit/audit.log", OF_OTHER},
};

static bool is_later(Time time, Time other)
{
    return time.known && other.known &&
           time.micros - other.micros > SLACK_SECONDS * MICROS_PER_SECOND;
}

/* Rotation empties a log too, but leaves what it held in another file. */
static void judge_empty(const Disagreements *found, Scan scan, Keeps keeps, LogFault fault,
                        const FileInfo *info)
{
    const Rotations rotations = rotations_find(&scan, path_parent(fault.log), path_name(fault.log));
    const bool rotated = rotations.files.oldest != rotations.files.newest;
    const bool lost_login = is_later(info->mtime, found->unrecorded[keeps]);
    const bool truncated = !rotated && is_later(info->mtime, info->birth_time);
    /* Images and containers ship an empty wtmp, and hosts that use wtmpdb keep one. */
    const bool unexplained =
        !rotated &&
        (keeps == OF_TEXT || (found->with_logins && !(found->with_logins & SESSION_WITNESSES)));
    fault.time = info->mtime;
    fault.doubtful = flag(!lost_login && !truncated);
    if (lost_login || truncated || unexplained)
        put_fault(found, fault, HINT_log_emptied);
}

void disagreements_end(Disagreements *found, Arena scratch)
{
    Sink quiet = sink_discarding(); /* The readers have told of what stands in the way. */
    const Scan scan = {.host = found->scan.host, .sink = &quiet, .arena = scratch};
    TEXT_LOCAL(path, PATH_BYTES_MAX);
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        const Slice log = path_join(&path, log_directory(&scan), slice_of(watched[i].name));
        const LogFault fault = {.log = log, .source = log};
        FileInfo info;
        const Status status = host_stat(scan.host, log, 0, &info);
        if (status == ERR_NULL_LINK || (status == OK && info.type == FILE_CHARACTER_DEVICE))
            put_fault(found, fault, HINT_log_to_null);
        else if (status == OK && info.type == FILE_REGULAR && info.size == 0 &&
                 watched[i].keeps != OF_OTHER)
            judge_empty(found, scan, watched[i].keeps, fault, &info);
    }
    if (found->out_of_room)
        sink_gap(found->scan.sink, S(LOG_DIRECTORY), ERR_LIMIT,
                 "too many logs: not all were checked for missing logins");
}
