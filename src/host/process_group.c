#include "host/process_group.h"

#include <unistd.h>

Number reader_process_group(int64_t pid)
{
    const pid_t group = getpgid((pid_t)pid);
    return group < 0 ? NO_NUMBER : number(group);
}
