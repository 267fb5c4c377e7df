/* Which text logs a host has, and in what order their rotations were written. */
#pragma once

#include "host/scan.h"

#define LOG_DIRECTORY "/var/log"

enum { LOG_FILES_MAX = 4096 };

/* What a look through a whole file says about its stamps that have no year. */
typedef struct {
    bool known;
    int first_year;
    int64_t last_seconds; /* Of the last of them, on the host's clock. */
    bool moved_for_leap_day;
} LogYears;

typedef struct LogFile LogFile;
struct LogFile {
    Slice path;
    Number rotated_seconds; /* The day in a name such as secure-20240301. */
    LogFile *newer, *older;
    LogYears years;
};

/* The rotations of one log. Copies of them (auth.log.bak, or auth.log.1.gz beside auth.log.1)
 * make a series of their own, since they may hold the same lines or others. */
typedef struct {
    LogFile *oldest, *newest;
    bool is_for_auth; /* Not a general log, where only some hosts put their logins. */
} LogSeries;

enum { LOG_SERIES_MAX = 8 };

typedef struct {
    LogSeries series[LOG_SERIES_MAX]; /* Those that the host lacks have no files. */
    bool could_not_look;
} LogFiles;

/* Keeps the list in the scan's arena. */
LogFiles log_files_find(Scan *scan);
