#include "artifacts/files.h"
#include "tools/tool.h"

static Outcome run_info(Scan scan, const Request *request, Text *error)
{
    const Status status = file_examine(scan, request->path);
    return status == OK ? ANSWERED : tool_refuse_path(scan, request, status, error);
}

static Outcome run_ls(Scan scan, const Request *request, Text *error)
{
    const Status status = files_list(scan, request->path);
    return status == OK ? ANSWERED : tool_refuse_path(scan, request, status, error);
}

const Tool info_tool = {
    .command = "info",
    .name = "file_info",
    .summary = "What a file is: its SHA-256, type, owner and times",
    .description = "Gives one file's SHA-256, its type by content, its owner and its times, birth "
                   "included. On a link it gives the target and does not follow it. A credential "
                   "file is hashed too, so that a change to it can be shown.",
    .example = "info /var/tmp/.cache/kworker",
    .subject = "digest and type",
    .needs = NEEDS_DIRECTORY,
    .params = PARAMS(&param_path, &param_since, &param_until),
    .records = RECORDS(&file_type),
    .layout = &cards_layout,
    .run = run_info,
};

const Tool ls_tool = {
    .command = "ls",
    .name = "list_directory",
    .summary = "The entries of a directory",
    .description = "Lists a directory, hidden entries too, with owners, times and the targets of "
                   "links. No file is read. The window applies to modification times.",
    .example = "ls /var/tmp --since 2d",
    .subject = "entries",
    .needs = NEEDS_DIRECTORY,
    .params = PARAMS(&param_path, &param_since, &param_until),
    .records = RECORDS(&file_type),
    .layout = &table_layout,
    .run = run_ls,
};
