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

#define STATUS_WORD(name, id, message) #name " "
static const char names[] = STATUSES(STATUS_WORD);

Slice status_name(Status status)
{
    Slice rest = {names, sizeof names - 1};
    for (Status before = OK; before < status; before++)
        slice_take_word(&rest);
    return slice_skip(slice_take_word(&rest), strlen("ERR_"));
}

Status status_of_name(Slice name)
{
    Slice rest = {names, sizeof names - 1};
    for (Status status = OK; status < STATUS_COUNT; status++) {
        if (slice_equal(slice_skip(slice_take_word(&rest), strlen("ERR_")), name))
            return status;
    }
    return ERR_IO;
}
