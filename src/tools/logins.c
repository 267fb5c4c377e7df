#include "tools/tool.h"

static Outcome run(Scan scan, const Request *request, Text *error)
{
    (void)scan;
    (void)request;
    text_add(error, S("this command is not built yet"));
    return REFUSED;
}

const Tool logins_tool = {
    .command = "logins",
    .summary = "Not built yet",
    .description = "Not built yet.",
    .example = "logins",
    .records = RECORDS(&gap_type),
    .layout = &table_layout,
    .run = run,
};
