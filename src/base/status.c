#include "base/status.h"

#define STATUS_ROW(name, id, message) {id, message},
static const struct {
    const char *id;
    const char *message;
} statuses[] = {STATUSES(STATUS_ROW)};

const char *status_id(Status status)
{
    return statuses[status].id;
}

const char *status_message(Status status)
{
    return statuses[status].message;
}
