/* The command lines of a shell script: continued lines joined, comments left out. */
#pragma once

#include "artifacts/survey.h"
#include "formats/secrets.h"

typedef struct {
    Lines lines;
    Text joined;
    SecretContext secrets;
} ScriptLines;

/* As survey_open. End with lines_close on its `lines`. */
bool script_open(Survey *survey, Scan *scan, Slice path, Persistence *entry, ScriptLines *script);

/* Sets the entry's command, line and hints. */
bool script_next(ScriptLines *script, Persistence *entry);
