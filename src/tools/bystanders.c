#include "tools/bystanders.h"

#include "artifacts/persistence.h"
#include "artifacts/threads.h"

static bool keep_entry(Sink *sink, const RecordType *type, const void *record)
{
    if (type == &persistence_type)
        spool_keep(&((Bystanders *)sink)->entries, type, record);
    return true;
}

Bystanders bystanders_begin(Arena *arena)
{
    return (Bystanders){{keep_entry, false}, {.arena = arena_split(arena, arena_room(arena) / 16)}};
}

typedef struct {
    Sink sink;
    Findings *findings;
    Window near;
    size_t entries, changed;
    bool counted;
} Review;

static bool starts_a_finding(const Findings *findings, const Persistence *entry)
{
    const Thread *thread = thread_find(findings, THREAD_FILE, entry->target);
    if (!thread)
        thread = threads_mentioned(findings, entry->command);
    return thread && thread->kind != THREAD_NAME && thread->strongest->level == LEVEL_HIGH &&
           !slice_equal(thread->text, entry->source);
}

static bool review_entry(Sink *sink, const RecordType *type, const void *record)
{
    Review *const review = (Review *)sink;
    if (type != &persistence_type)
        return true;
    Persistence entry = *(const Persistence *)record;
    /* What is under /run is written at every boot. */
    const bool changed = window_is_set(review->near) && window_holds(review->near, entry.mtime) &&
                         !path_within(entry.source, S("/run"));
    if (!review->counted) {
        review->entries++;
        review->changed += changed;
        return true;
    }
    /* Where most changed at once, it was an installation or a copy, and singles nothing out. */
    const bool near = changed && !slice_equal(entry.provenance, S("unchanged")) &&
                      2 * review->changed <= review->entries;
    if (hints_are_suspicious(entry.hints))
        return true;
    if (starts_a_finding(review->findings, &entry))
        hints_add(&entry.hints, HINT_starts_finding);
    else if (near)
        hints_add(&entry.hints, HINT_near_finding);
    else
        return true;
    findings_note(review->findings, type, &entry, NO_SLICE);
    return true;
}

void bystanders_judge(const Bystanders *bystanders, Scan scan, Findings *findings, Window near)
{
    Review review = {{review_entry, false}, findings, near, 0, 0, false};
    scan.sink = &review.sink;
    for (size_t pass = 0; pass < 2; pass++, review.counted = true) {
        if (!spool_replay(&bystanders->entries, scan.sink))
            persistence_scan(scan);
    }
}
