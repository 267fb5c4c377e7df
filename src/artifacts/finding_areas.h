/* How each kind of record becomes a finding. */
#pragma once

#include "artifacts/findings.h"

typedef struct {
    const RecordType *type;
    const char *name;
    /* Fills in what only its type has; text that is not in the record goes into `buffer`. True if
     * such a record is an everyday thing, whose finding stands one level lower. */
    bool (*describe)(const void *record, Finding *finding, Text *buffer);
} FindingArea;

/* Processes come first. */
extern const FindingArea finding_areas[FINDING_AREAS];
