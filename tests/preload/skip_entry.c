/* A library for one test's own host: readdir skips the entry named SKIPPED, set when it is built.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <string.h>

#ifndef SKIPPED
#define SKIPPED ""
#endif

struct dirent *readdir(DIR *dirp)
{
    struct dirent *(*next)(DIR *);
    *(void **)&next = dlsym(RTLD_NEXT, "readdir");
    struct dirent *entry = next(dirp);
    return entry && strcmp(entry->d_name, SKIPPED) == 0 ? next(dirp) : entry;
}
