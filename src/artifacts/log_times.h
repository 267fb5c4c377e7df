/* Turns the stamps of a text log into instants: by the host's zone where they have no offset, and
 * by an inferred year where they have none. */
#pragma once

#include "artifacts/logins.h"
#include "artifacts/rotations.h"
#include "artifacts/zone.h"
#include "formats/syslog.h"
#include "formats/years.h"

typedef struct {
    Time time;
    bool year_inferred, ambiguous, zone_assumed;
} LogTime;

/* What all the logs of a host share. */
typedef struct {
    Scan scan; /* Its arena is scratch, for looking ahead through a file. */
    Zone zone;
    Number year; /* --year */
} LogCalendar;

/* Keeps the zone, and room to look through a plain or gzip file, in the scan's arena. */
LogCalendar log_calendar(Scan *scan, LogClock clock);

/* The LinesFlags that open the file. */
unsigned log_lines_flags(const LogFile *file);

/* For one reading of one file. Set the first two members, and leave the rest zeroed. */
typedef struct {
    const LogCalendar *calendar;
    LogFile *file;

    YearCounter years;
    Number previous_seconds;
    /* Most lines share their minute with the one before, and so all that follows from it. */
    Civil minute;
    int64_t minute_seconds;
    LocalOffsets offsets;
    bool minute_exists;
    bool is_steady; /* The latest stamp had no year, and its minute has one meaning. */
} LogTimes;

/* Give it every stamp of the file, in order. The first without a year has this file and its newer
 * rotations looked through, once. The time is unknown on a day that its year lacks. */
LogTime log_times_next(LogTimes *times, const SyslogHead *head);

/* The short way, for a stamp in the minute of the one before, whose LogTime is in `time`. If this
 * is false, nothing was done. */
ALWAYS_INLINE bool log_times_again(LogTimes *times, const SyslogHead *head, LogTime *time)
{
    const Civil *const civil = &head->stamp.civil;
    if (!times->is_steady || !head->yearless || civil->minute != times->minute.minute ||
        civil->hour != times->minute.hour || civil->day != times->minute.day ||
        civil->month != times->minute.month)
        return false;
    times->previous_seconds.value = times->minute_seconds + civil->second - times->offsets.first;
    time->time.micros = times->previous_seconds.value * MICROS_PER_SECOND + head->stamp.micros;
    return true;
}

/* Looks through a file and its newer rotations now, rather than when a stamp first needs it. */
void log_times_look_ahead(const LogCalendar *calendar, LogFile *oldest);
