/* Runs a tool, and gives its records to the client a page at a time.
 *
 * A producer cannot be resumed, so it is never left: when a page is full, the pager sends it and
 * waits for the next request from inside the sink. If that asks for the next page, the producer
 * goes on; any other call ends it. An older cursor reads again, and skips.
 *
 * A collection holds the store's lock and a person's approval, so it neither waits nor is ended
 * that way: out of time, it sends a cursor and goes on copying unattended. */
#pragma once

#include "mcp/session.h"

typedef struct {
    Caller caller;
    int64_t arrived_millis;
    const Tool *tool;
    Request request;
    Binding binding;
    Position start;
} Call;

/* Anything but ANSWERED is left for the caller to tell, to the call's caller as it is by then. */
Outcome pager_run(Session *session, Call *call, Scan scan, Text *error);
