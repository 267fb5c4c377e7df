#include "artifacts/finding_areas.h"

#include "artifacts/accounts.h"
#include "artifacts/disagreements.h"
#include "artifacts/history.h"
#include "artifacts/identity.h"
#include "artifacts/logins.h"
#include "artifacts/persistence.h"
#include "artifacts/processes.h"

enum { TYPING_SLIPS_MAX = 2 };

static bool of_process(const void *record, Finding *finding, Text *buffer)
{
    const Process *const process = record;
    text_format(buffer, "pid %lld %.*s", (long long)process->pid.value, SLICE_ARG(process->name));
    *finding = (Finding){.subject = text_slice(buffer),
                         .user = process->user,
                         .time = process->start_time,
                         .pid = process->pid,
                         .exe = process->exe,
                         .cmdline = process->cmdline,
                         .source = process->source};
    return false;
}

static bool of_persistence(const void *record, Finding *finding, Text *buffer)
{
    const Persistence *const entry = record;
    const Slice parts[] = {entry->key_fingerprint, entry->key_comment, entry->command};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add(buffer, buffer->size && parts[i].size ? S(" ") : S(""));
        text_add(buffer, parts[i]);
    }
    *finding = (Finding){.subject = entry->source,
                         .user = entry->user,
                         .time = entry->mtime,
                         .evidence = buffer->size ? text_slice(buffer) : NO_SLICE,
                         .source = entry->source,
                         .line = entry->line};
    return false;
}

static bool of_command(const void *record, Finding *finding, Text *buffer)
{
    const Command *const command = record;
    (void)buffer;
    *finding = (Finding){.subject = command->source,
                         .user = command->user,
                         .time = command->time,
                         .evidence = command->command,
                         .source = command->source,
                         .line = command->line};
    return true; /* What people type is mostly administration. */
}

static bool of_account(const void *record, Finding *finding, Text *buffer)
{
    const Account *const account = record;
    text_format(buffer, "uid %lld, home %.*s, shell %.*s", (long long)account->uid.value,
                SLICE_ARG(account->home), SLICE_ARG(account->shell));
    *finding = (Finding){.subject = account->name,
                         .user = account->name,
                         .evidence = text_slice(buffer),
                         .source = account->source,
                         .line = account->line};
    return false;
}

static bool of_address(const void *record, Finding *finding, Text *buffer)
{
    const LoginSummary *const summary = record;
    if (summary->failures_before.known)
        text_format(buffer, "%lld failed, then a login as %.*s",
                    (long long)summary->failures_before.value, SLICE_ARG(summary->user));
    *finding = (Finding){.subject = summary->address.data ? summary->address : S("the console"),
                         .user = summary->user,
                         .time = summary->success_time,
                         .evidence = text_slice(buffer),
                         .source = summary->source,
                         .line = summary->line,
                         .offset = summary->offset};
    return summary->failures_before.value <= TYPING_SLIPS_MAX;
}

static bool of_login(const void *record, Finding *finding, Text *buffer)
{
    const Login *const login = record;
    text_add_login(buffer, login);
    *finding = (Finding){.subject = login->source,
                         .user = login->user,
                         .time = login->time,
                         .evidence = text_slice(buffer),
                         .source = login->source,
                         .line = login->line,
                         .offset = login->offset};
    return login->command.data != NULL;
}

static bool of_log(const void *record, Finding *finding, Text *buffer)
{
    const LogFault *const fault = record;
    (void)buffer;
    *finding = (Finding){.subject = fault->log,
                         .user = fault->user,
                         .time = fault->time,
                         .evidence = fault->evidence,
                         .source = fault->source,
                         .line = fault->line,
                         .offset = fault->offset};
    return fault->doubtful == FLAG_YES;
}

static bool of_host(const void *record, Finding *finding, Text *buffer)
{
    const Identity *const identity = record;
    (void)buffer;
    *finding = (Finding){.subject = identity->name.data ? identity->name : S("/"),
                         .source = identity->source};
    return false;
}

const FindingArea finding_areas[FINDING_AREAS] = {
    {&process_type, "processes", of_process},    {&persistence_type, "persistence", of_persistence},
    {&command_type, "history", of_command},      {&account_type, "accounts", of_account},
    {&login_summary_type, "logins", of_address}, {&identity_type, "host", of_host},
    {&log_fault_type, "logins", of_log},         {&login_type, "logins", of_login},
};
