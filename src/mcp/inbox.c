#include "mcp/inbox.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "host/clock.h"

enum { INPUT_BYTES = 16 * 1024, QUEUE_BYTES = 2 * REQUEST_BYTES_MAX };

/* In the queue, each of these is followed by the message's text. */
typedef struct {
    Id id;
    size_t size;
    int64_t arrived_millis;
} Queued;

bool inbox_open(Inbox *inbox, Arena *arena)
{
    *inbox =
        (Inbox){.taken_tokens = arena_split(arena, (REQUEST_TOKENS_MAX + 1) * JSON_TOKEN_BYTES)};
    return json_reader_open(&inbox->reader, arena, JSON_LINES, REQUEST_BYTES_MAX,
                            REQUEST_TOKENS_MAX) &&
           text_reserve(&inbox->input, arena, INPUT_BYTES) &&
           text_reserve(&inbox->queue, arena, QUEUE_BYTES) &&
           text_reserve(&inbox->taken, arena, REQUEST_BYTES_MAX);
}

static void fill(Inbox *inbox, int wait_millis)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    const int ready = poll(&input, 1, wait_millis);
    if (ready == 0)
        return;
    const ssize_t got =
        ready < 0 ? -1 : read(STDIN_FILENO, inbox->input.data, inbox->input.capacity);
    if (got > 0)
        inbox->unread = (Slice){inbox->input.data, (size_t)got};
    else
        inbox->ended = got == 0 || (errno != EINTR && errno != EAGAIN);
}

JsonResult inbox_read(Inbox *inbox, int wait_millis)
{
    const size_t room = inbox->queue.capacity - inbox->queue.size;
    if (inbox->ended || room < sizeof(Queued) + REQUEST_BYTES_MAX)
        return (JsonResult){.status = JSON_NO_MESSAGE};
    if (inbox->unread.size == 0)
        fill(inbox, wait_millis);
    return inbox->ended ? json_reader_finish(&inbox->reader)
                        : json_reader_feed(&inbox->reader, &inbox->unread);
}

void inbox_defer(Inbox *inbox, Json message, const Id *id)
{
    const Queued queued = {*id, json_raw(message).size, clock_millis()};
    text_add(&inbox->queue, (Slice){(const char *)&queued, sizeof queued});
    text_add(&inbox->queue, json_raw(message));
}

static Queued queued_at(const Inbox *inbox, size_t at)
{
    Queued queued;
    memcpy(&queued, inbox->queue.data + at, sizeof queued);
    return queued;
}

static void remove_at(Inbox *inbox, size_t at)
{
    const Slice after = text_since(&inbox->queue, at + sizeof(Queued) + queued_at(inbox, at).size);
    memmove(inbox->queue.data + at, after.data, after.size);
    inbox->queue.size = at + after.size;
}

void inbox_withdraw(Inbox *inbox, const Id *id)
{
    for (size_t at = 0; at < inbox->queue.size;) {
        const Queued queued = queued_at(inbox, at);
        if (slice_equal(id_slice(&queued.id), id_slice(id)))
            remove_at(inbox, at);
        else
            at += sizeof queued + queued.size;
    }
}

Json inbox_take(Inbox *inbox, int64_t *arrived_millis)
{
    if (inbox->queue.size == 0)
        return (Json){0};
    const Queued queued = queued_at(inbox, 0);
    *arrived_millis = queued.arrived_millis;
    text_clear(&inbox->taken);
    text_add(&inbox->taken, (Slice){inbox->queue.data + sizeof queued, queued.size});
    remove_at(inbox, 0);
    Arena tokens = inbox->taken_tokens;
    return json_parse(&tokens, text_slice(&inbox->taken)).root;
}
