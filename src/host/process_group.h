/* The one question about a process that does not pass through /proc. Only for an Answerer. */
#pragma once

#include "base/record.h"

/* In the reader's own PID namespace; 0 is the reader. Unknown if no process or thread answers. */
Number reader_process_group(int64_t pid);
