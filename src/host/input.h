/* Standard input as a log: the one read of evidence from outside the root. */
#pragma once

#include "host/host.h"

/* Makes the file at an absolute path on this machine standard input; "-" keeps the one there is.
 * Either way a credential file is refused. Call it before the process is confined. */
Status host_take_input(Arena scratch, Slice path);

/* From its start, if it is a file. */
Status host_open_input(HostFile *file);

/* Whether it can be read twice. */
bool host_input_is_file(void);
