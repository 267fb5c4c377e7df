/* Follows an MCP conversation: which requests are open, and whether the tool list has changed. */
#pragma once

#include "base/map.h"
#include "lab/tree.h"

#define MESSAGE_BYTES_MAX (16 * MIB)

/* The result lasts until the next call. Absent if the line is not JSON. */
Json message_parse(Slice line);

/* for (Batch batch = batch_of(root); batch_next(&batch);) use(batch.message); */
typedef struct {
    Json message;
    Json single;
    JsonItems items;
} Batch;

Batch batch_of(Json root);
bool batch_next(Batch *batch);

bool message_is(Json message, const char *method);

typedef struct {
    uint64_t id;
    int call; /* Tool calls count from 1; 0 for any other request. */
} Request;

typedef struct {
    Request open[1024];
    size_t count;
    int calls;
} Requests;

/* A client's message. Gives the number of the tool call that it starts, or 0. */
int requests_note(Requests *requests, Json message);

/* Closes the request that a server's message answers, if it is an answer. */
bool requests_close(Requests *requests, Json message, Request *closed);

/* The newest tool call that is open, or 0. */
int requests_open_call(const Requests *requests);

typedef struct {
    Digest digest;
    int listing; /* The last that held it; -1 once it is gone. */
} KnownTool;

typedef struct {
    Arena arena;
    Map tools;
    int listings;
    bool has_baseline;
    void (*changed)(void *context, Slice name, const char *how);
    void *context;
} ToolWatch;

/* The pins, as NAME=DIGEST, are the baseline. Without any, the first listing is. */
void tool_watch_begin(ToolWatch *watch, const Strings *pins);

/* A server's message. False unless it is a page of the tool list. */
bool tool_watch_see(ToolWatch *watch, Json message);
