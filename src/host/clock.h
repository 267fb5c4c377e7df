/* This machine's clocks. */
#pragma once

#include "base/civil.h"

Time clock_now(void);

/* For spans of time. It never goes back, and runs on while the machine sleeps. */
int64_t clock_millis(void);
