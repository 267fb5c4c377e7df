#include "tools/tool.h"

#if __has_include("tools/containers.c")
#define CONTAINERS(X) X(containers)
#else
#define CONTAINERS(X)
#endif
#if __has_include("tools/sweep.c")
#define SWEEP(X) X(sweep)
#else
#define SWEEP(X)
#endif
#if __has_include("tools/packages.c")
#define PACKAGES(X) X(packages)
#else
#define PACKAGES(X)
#endif
#if __has_include("tools/kernel.c")
#define KERNEL(X) X(kernel)
#else
#define KERNEL(X)
#endif
#if __has_include("tools/snapshot.c")
#define SNAPSHOT(X) X(snapshot)
#else
#define SNAPSHOT(X)
#endif
#if __has_include("tools/diff.c")
#define DIFF(X) X(diff)
#else
#define DIFF(X)
#endif

/* clang-format off */
#define TOOLS(X) \
    X(triage) X(host) X(processes) X(connections) X(logins) X(persistence) X(accounts) X(history) \
    X(timeline) X(info) X(read) X(ls) X(search) X(journal) X(requests) \
    CONTAINERS(X) SWEEP(X) PACKAGES(X) KERNEL(X) \
    X(mcp) X(collect) SNAPSHOT(X) DIFF(X) X(verify) X(walls) X(hints)
/* clang-format on */

#define TOOL_DECLARATION(name) extern const Tool name##_tool;
TOOLS(TOOL_DECLARATION)

#define TOOL_ROW(name) &name##_tool,
const Tool *const tools[] = {TOOLS(TOOL_ROW) NULL};

const Tool *tool_find(Slice command)
{
    const Tool *const *tool = tools;
    while (*tool && !slice_equal(slice_of((*tool)->command), command))
        tool++;
    return *tool;
}

void tool_add_synopsis(Text *text, const Tool *tool)
{
    text_format(text, "coldread %s [OPTIONS]", tool->command);
    for (const Param *const *param = tool->params; param && *param; param++) {
        if (!(*param)->flag)
            text_format(text, " %s", (*param)->placeholder);
    }
}
