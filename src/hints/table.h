/* Every hint, as X(id, level, ATT&CK technique, command to run next, reason, benign causes).
 * The level CONTEXT is a low one that makes no finding by itself.
 * A reason is a phrase about its subject. In the command, a finding fills in PID, PATH (the file
 * that it is about), SOURCE (the file that says so), USER and ADDRESS. */
#pragma once

#include "hints/table/account.h"
#include "hints/table/container.h"
#include "hints/table/file.h"
#include "hints/table/indicator.h"
#include "hints/table/kernel.h"
#include "hints/table/log.h"
#include "hints/table/package.h"
#include "hints/table/persistence.h"
#include "hints/table/process.h"

/* clang-format off */
#define HINT_TABLE(X) \
    PROCESS_HINTS(X) \
    PERSISTENCE_HINTS(X) \
    ACCOUNT_HINTS(X) \
    LOG_HINTS(X) \
    PACKAGE_HINTS(X) \
    FILE_HINTS(X) \
    KERNEL_HINTS(X) \
    CONTAINER_HINTS(X) \
    INDICATOR_HINTS(X)
/* clang-format on */
