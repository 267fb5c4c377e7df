/* What the readers of the persistence mechanisms share. */
#pragma once

#include "artifacts/persistence.h"
#include "artifacts/users.h"
#include "host/lines.h"

typedef struct {
    Users users;
    Map seen;
    Arena seen_arena;
} Survey;

#define SURVEYED_FILE_FIELDS(X, R) \
    X(R, Slice, source, "The file, as its entries would name it") \
    X(R, Slice, user, "Whose its place says that it is") \
    X(R, Time, mtime, "When it was last modified")
RECORD_DECLARE(SurveyedFile, SURVEYED_FILE_FIELDS, surveyed_file_type);

/* Gives every entry, and a SurveyedFile each time that survey_open meets a file. */
void survey_all(Scan scan);

/* Opens the file at `path` and sets the entry's source, via and mtime. Reports what went wrong.
 * A directory or a link to /dev/null holds no entries, and is passed over in silence. So is
 * a file already read in the same role, unless `survey` is NULL. */
bool survey_open(Survey *survey, Scan *scan, Slice path, Persistence *entry, Lines *lines);

/* text_reserve, with a full arena reported as a gap in `path`. */
bool survey_reserve(Scan *scan, Slice path, Text *text, size_t capacity);

void persistence_put(const Scan *scan, const Persistence *entry);

/* Reads one file. `entry` holds what its place says about it. */
typedef void SourceReader(Survey *survey, Scan scan, Slice path, Persistence entry);

SourceReader read_user_crontab, read_system_crontab, read_anacrontab, read_at_job, read_preloads;

/* A record for the file, and one for each line with a hint. */
SourceReader read_script;

/* A record for each line. */
SourceReader read_command_list;

/* Mechanisms whose places depend on one another. */
void survey_units(Survey *survey, Scan scan);
void survey_ssh(Survey *survey, Scan scan);
