/* What a piece of shell text would do, judged by the words in command position. */
#pragma once

#include "hints/hints.h"

/* The text may have several lines. Takes linear time and no arena. */
Hints command_hints(Slice shell_text);
