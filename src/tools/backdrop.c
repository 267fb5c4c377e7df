#include "tools/backdrop.h"

#include "artifacts/connections.h"
#include "artifacts/logins.h"
#include "artifacts/processes.h"
#include "hints/hints.h"

static const struct {
    const RecordType *type;
    size_t count_max;
    const char *command;
} parts[] = {
    {&process_type, BACKDROP_RECORDS_MAX, "processes"},
    {&connection_type, BACKDROP_RECORDS_MAX, "connections"},
    {&login_summary_type, BACKDROP_ADDRESSES_MAX, "logins --summary"},
};

static bool is_routine(const RecordType *type, const void *record)
{
    if (type == &connection_type)
        return slice_equal(((const Connection *)record)->protocol, S("unix"));
    return type == &process_type && ((const Process *)record)->kernel_thread == FLAG_YES;
}

bool backdrop_takes(Backdrop *backdrop, const RecordType *type, const void *record)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].type != type || is_routine(type, record))
            continue;
        const bool hinted =
            hints_are_suspicious(FIELD_VALUE(Hints, record_field(type, S("hints")), record));
        const bool takes = backdrop->counts[i] < parts[i].count_max * (hinted ? 2 : 1);
        backdrop->counts[i] += takes;
        backdrop->left_out[i] += !takes;
        return takes;
    }
    return false;
}

void backdrop_end(const Backdrop *backdrop, Sink *sink)
{
    login_hours_send(&backdrop->hours, sink);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (backdrop->left_out[i])
            sink_gap(sink, S("/"), ERR_LIMIT, "this page leaves out %zu rows that '%s' lists",
                     backdrop->left_out[i], parts[i].command);
    }
}
