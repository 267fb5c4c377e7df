/* Landlock: what may be opened. It does not cover stat or readlink. Numbers are linux/landlock.h's.
 */
#include "confine/mechanisms.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,

    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIRECTORY = 1 << 3,
    REMOVE_FILE = 1 << 5,
    MAKE_DIRECTORY = 1 << 7,
    MAKE_REGULAR = 1 << 8,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,

    READING = READ_FILE | READ_DIRECTORY,
    STORING = READING | WRITE_FILE | REMOVE_FILE | MAKE_DIRECTORY | MAKE_REGULAR | REFER | TRUNCATE,
};

typedef struct {
    uint64_t files, network, scopes;
} Ruleset;

/* Everything that each version of the interface can deny. */
static Ruleset all_of(long version)
{
    const unsigned file_rights = version >= 5 ? 16 : version >= 3 ? 15 : version == 2 ? 14 : 13;
    return (Ruleset){(UINT64_C(1) << file_rights) - 1, version >= 4 ? 3 : 0, version >= 6 ? 3 : 0};
}

static bool allow(int ruleset, int descriptor, uint64_t rights)
{
    struct stat info;
    if (descriptor < 0)
        return true;
    if (fstat(descriptor, &info) != 0)
        return false;
    const struct __attribute__((packed)) {
        uint64_t rights;
        int32_t descriptor;
    } rule = {S_ISDIR(info.st_mode) ? rights : READ_FILE, descriptor};
    return syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}

bool landlock_restrict(const Plan *plan)
{
    const long version = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    const Ruleset denied = all_of(version);
    const int ruleset =
        version < 1 ? -1 : (int)syscall(SYS_landlock_create_ruleset, &denied, sizeof denied, 0);
    if (ruleset < 0)
        return false;
    bool ready = allow(ruleset, plan->directory,
                       plan->profile == PROFILE_WRITER ? STORING & denied.files : READING);
    for (size_t i = 0; i < plan->readable_count; i++)
        ready &= allow(ruleset, plan->readable[i], READING);
    const bool took = ready && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return took;
}
