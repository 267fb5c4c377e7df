#include "artifacts/findings.h"

#include "artifacts/connections.h"
#include "artifacts/finding_areas.h"
#include "base/path.h"
#include "base/sort.h"

RECORD_DEFINE(Finding, FINDING_FIELDS, finding_type, .name = "finding",
              .doc = "A file, process, account or address that a person should check");

enum { EVIDENCE_BYTES_MAX = 2048, SUBJECT_BYTES_MAX = PATH_BYTES_MAX + 512 };

typedef struct {
    Finding *finding;
    size_t area;
    Level level, evidence_level;
    int32_t first_lines[HINT_COUNT]; /* Where each hint was first met; 0 if that has no number. */
} Kept;

/* Two medium signs together are a high one. */
static Level level_of(Hints hints, bool everyday)
{
    size_t serious = 0;
    for (HintId id = 0; id < HINT_COUNT; id++)
        serious += hints_have(hints, id) && hint_level(id) >= LEVEL_MEDIUM;
    const Level level = serious > 1 ? LEVEL_HIGH : hints_level(hints);
    const bool lowered =
        everyday && level > LEVEL_LOW && !hints_have(hints, HINT_links_to_credential);
    return lowered ? (Level)(level - 1) : level;
}

/* Cut between words, since half a secret would not be known for one. */
static Slice shorten(Slice text, Text *buffer)
{
    if (text.size <= EVIDENCE_BYTES_MAX)
        return text;
    size_t size = EVIDENCE_BYTES_MAX;
    while (size && slice_find_byte(S(" \t\n\0;|"), text.data[size - 1]) == NOT_FOUND)
        size--;
    const size_t mark = buffer->size;
    text_add(buffer, slice_head(text, size));
    text_add(buffer, S(" [... cut]"));
    return text_since(buffer, mark);
}

Findings findings_begin(Arena *arena)
{
    Findings findings = {0};
    const size_t share = arena_room(arena) / 4 / FINDING_AREAS;
    findings.reserve = share / 4 * 3;
    for (size_t i = 0; i < FINDING_AREAS; i++)
        findings.arenas[i] = arena_split(arena, share);
    return findings;
}

static Slice make_key(Text *key, size_t area, const Finding *finding)
{
    text_add_byte(key, (char)area);
    if (finding->pid.known)
        text_add_int(key, finding->pid.value);
    else
        text_add(key, finding->subject);
    return text_slice(key);
}

static void note_peer(Findings *findings, const Connection *connection)
{
    const bool talks = connection->remote_address.data != NULL;
    const Slice address = talks ? connection->remote_address : connection->local_address;
    if (!connection->local_port.known)
        return;
    TEXT_LOCAL(peer, 128);
    text_format(&peer, slice_contains(address, S(":")) ? "%s[%.*s]:%lld" : "%s%.*s:%lld",
                talks ? "" : "listens on ", SLICE_ARG(address),
                (long long)(talks ? connection->remote_port : connection->local_port).value);
    for (size_t i = 0; i < connection->pids.count; i++) {
        TEXT_LOCAL(key, 32);
        const Finding process = {.pid = number(connection->pids.items[i])};
        const Kept *const kept = map_find(&findings->by_subject, make_key(&key, 0, &process));
        Slice text = text_slice(&peer);
        if (kept &&
            (!kept->finding->peer.data ||
             (talks && slice_starts(kept->finding->peer, S("listens")))) &&
            arena_keep(&findings->arenas[0], &text))
            kept->finding->peer = text;
    }
}

static void keep(Findings *findings, size_t area, Finding finding, bool everyday)
{
    TEXT_LOCAL(key, SUBJECT_BYTES_MAX);
    Arena *const arena = &findings->arenas[area];
    const Level level = level_of(finding.hints, everyday);
    Kept *kept = map_find(&findings->by_subject, make_key(&key, area, &finding));
    /* Nearness adds nothing to a finding that stands by itself, and is all that the others have. */
    if (kept && hints_have(finding.hints, HINT_near_finding) !=
                    hints_have(kept->finding->hints, HINT_near_finding))
        return;
    const Hints own = finding.hints;
    finding.entries = number(kept ? kept->finding->entries.value + 1 : 1);
    hints_merge(&finding.hints, kept ? kept->finding->hints : (Hints){0});

    if (!kept) {
        Finding *const copy = findings->counts[area][level] < FINDINGS_MAX
                                  ? record_copy(arena, &finding_type, &finding)
                                  : NULL;
        kept = copy ? MAP_PUT(&findings->by_subject, arena, text_slice(&key), Kept) : NULL;
        findings->left_out[area] += !kept;
        if (!kept)
            return;
        findings->counts[area][level]++;
        *kept = (Kept){copy, area, level, level, {0}};
    } else if (level > kept->evidence_level ||
               (level == kept->evidence_level && arena_room(arena) > findings->reserve)) {
        /* Of equals the latest is shown, since entries are added at a file's end. */
        Finding *const copy = record_copy(arena, &finding_type, &finding);
        kept->finding = copy ? copy : kept->finding;
        kept->evidence_level = level;
    }
    kept->finding->entries = finding.entries;
    kept->finding->hints = finding.hints;
    const Level together = level_of(finding.hints, everyday);
    kept->level = together > kept->level ? together : kept->level;
    for (HintId id = 0; id < HINT_COUNT; id++) {
        if (hints_have(own, id) && !kept->first_lines[id] && finding.line.value <= INT32_MAX)
            kept->first_lines[id] = (int32_t)finding.line.value;
    }
}

void findings_note(Findings *findings, const RecordType *type, const void *record)
{
    const Field *const field = record_field(type, S("hints"));
    if (!field || hints_level(FIELD_VALUE(Hints, field, record)) == LEVEL_NONE)
        return;
    if (type == &connection_type)
        note_peer(findings, record);
    for (size_t area = 0; area < FINDING_AREAS; area++) {
        if (finding_areas[area].type != type)
            continue;
        TEXT_LOCAL(buffer, 2 * EVIDENCE_BYTES_MAX);
        Finding finding;
        const bool everyday = finding_areas[area].describe(record, &finding, &buffer);
        finding.area = slice_of(finding_areas[area].name);
        finding.hints = FIELD_VALUE(Hints, field, record);
        TEXT_LOCAL(shortened, 3 * EVIDENCE_BYTES_MAX);
        finding.evidence = shorten(finding.evidence, &shortened);
        finding.cmdline = shorten(finding.cmdline, &shortened);
        keep(findings, area, finding, everyday);
    }
}

Time findings_focus(const Findings *findings, int64_t reach_seconds)
{
    Time focus = NO_TIME;
    size_t most = 0;
    for (const MapEntry *a = findings->by_subject.first; a; a = a->next) {
        const Kept *const centre = a->value;
        const Time time = centre->finding->time;
        if (centre->level < LEVEL_MEDIUM || !time.known)
            continue;
        /* No number of medium findings outweighs one that is high. */
        size_t near = centre->level == LEVEL_HIGH ? SIZE_MAX / 2 : 0;
        for (const MapEntry *b = findings->by_subject.first; b; b = b->next) {
            const Kept *const other = b->value;
            near += window_holds(window_around(time, reach_seconds), other->finding->time)
                        ? other->level
                        : 0;
        }
        if (near > most || (near == most && time.micros < focus.micros)) {
            most = near;
            focus = time;
        }
    }
    return focus;
}

static int compare_kept(const void *a, const void *b, const void *context)
{
    const Kept *const first = a;
    const Kept *const second = b;
    int order = COMPARE_NUMBERS(second->level, first->level);
    order = order ? order : field_compare(context, first->finding, second->finding);
    return order ? order : slice_compare(first->finding->subject, second->finding->subject);
}

static void send_finding(const Kept *kept, Sink *sink)
{
    TEXT_LOCAL(why, 2048);
    Finding finding = *kept->finding;
    for (HintId id = 0; id < HINT_COUNT; id++) {
        if (hints_have(finding.hints, id)) {
            text_add(&why, why.size ? S("; ") : S(""));
            text_add(&why, hint_describe(id).reason);
            if (kept->first_lines[id] && finding.entries.value > 1 && id != HINT_near_finding)
                text_format(&why, " (line %ld)", (long)kept->first_lines[id]);
        }
    }
    finding.level = level_name(kept->level);
    finding.why = text_slice(&why);
    sink_put(sink, &finding_type, &finding);
}

Level findings_send(Findings *findings, Arena scratch, Sink *sink)
{
    const void **const sorted = ARENA_NEW(&scratch, const void *, findings->by_subject.count);
    size_t count = 0;
    for (const MapEntry *entry = findings->by_subject.first; entry && sorted; entry = entry->next)
        sorted[count++] = entry->value;
    if (!sorted)
        sink_gap(sink, S("/"), ERR_MEMORY, "the findings are left out: %s",
                 status_message(ERR_MEMORY));
    sort_pointers(sorted, count, compare_kept, record_field(&finding_type, S("time")));
    for (size_t i = 0; i < count; i++)
        send_finding(sorted[i], sink);
    for (size_t area = 0; area < FINDING_AREAS; area++) {
        if (findings->left_out[area])
            sink_gap(sink, S("/"), ERR_LIMIT,
                     "%zu more records with hints were not made findings; "
                     "'%s' lists them",
                     findings->left_out[area], finding_areas[area].name);
    }
    return count ? ((const Kept *)sorted[0])->level : LEVEL_NONE;
}
