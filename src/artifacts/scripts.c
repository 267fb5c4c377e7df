/* Scripts that the host runs by itself: rc.local, init and periodic scripts, shell profiles. */
#include "artifacts/script_lines.h"
#include "hints/hints.h"
#include "hints/places.h"

/* A link left in a run level by a removed package starts nothing. */
static bool is_stale_link(Scan scan, Slice path)
{
    FileInfo info;
    return host_stat(scan.host, path, 0, &info) == ERR_BROKEN_LINK &&
           slice_matches_any(path_parent(host_resolved(scan.host)), "/etc/init.d /etc/rc.d/init.d");
}

/* False if the file's lines are not worth reading. */
static bool holds_text(Scan scan, Persistence *entry)
{
    TEXT_LOCAL(head, CONTENT_HEAD_BYTES);
    host_read_file(scan.host, entry->source, 0, &head);
    const Content content = content_identify(text_slice(&head), NULL);
    if (content.is_text || head.size == 0 || slice_starts(text_slice(&head), S("#!")))
        return true;
    if (!entry->note.data)
        entry->note = S("a binary file, not a script");
    if (!content.is_program)
        sink_gap(scan.sink, entry->source, ERR_UNSUPPORTED,
                 "holds %s, not text, so it was not searched for commands", content.type);
    return false;
}

static void read_commands(Survey *survey, Scan scan, Slice path, Persistence entry, bool every_line)
{
    ScriptLines script;
    entry.name = path_name(path);
    if (is_stale_link(scan, path) || !script_open(survey, &scan, path, &entry, &script))
        return;
    entry.name = path_name(entry.source);
    const bool text = holds_text(scan, &entry);
    const bool staged = place_is_staging(entry.source);
    if (!every_line || !text || staged) {
        Persistence whole = entry;
        whole.command = entry.source;
        if (staged)
            hints_add(&whole.hints, HINT_runs_from_temp_dir);
        persistence_put(&scan, &whole);
    }
    while (text && script_next(&script, &entry)) {
        if (every_line || hints_level(entry.hints) != LEVEL_NONE)
            persistence_put(&scan, &entry);
    }
    lines_close(&script.lines);
}

void read_script(Survey *survey, Scan scan, Slice path, Persistence entry)
{
    read_commands(survey, scan, path, entry, false);
}

void read_command_list(Survey *survey, Scan scan, Slice path, Persistence entry)
{
    read_commands(survey, scan, path, entry, true);
}
