/* The process confines itself before it reads evidence, so that a parser that is exploited has
 * nowhere to go. Each mechanism stands alone: a kernel that lacks one gets the rest. */
#pragma once

#include "base/text.h"

typedef enum {
    PROFILE_IMAGE,  /* Reads below the root alone. */
    PROFILE_LIVE,   /* Reads everywhere: under Landlock, other processes' links are closed. */
    PROFILE_WRITER, /* Reads and writes below the store alone. */
} Profile;

enum { PLAN_READABLE_MAX = 4 };

typedef struct {
    Profile profile;
    int directory;                   /* The root, or the writer's store; -1 for none. */
    int readable[PLAN_READABLE_MAX]; /* What else the profile may read. */
    size_t readable_count;
    int channel;        /* The one descriptor that may be written besides 1 and 2; -1 for none. */
    size_t arena_bytes; /* Already mapped. */
    bool keeps_uid;     /* A FUSE or network file system may know no other. */
    bool atimes_safe;   /* The root is on a read-only mount, so O_NOATIME is not needed. */
} Plan;

#define MECHANISMS(X) \
    X(no_new_privs) X(seccomp) X(landlock) X(not_root) X(capabilities) X(limits) X(read_only_mount)

#define MECHANISM_NAME(name) MECHANISM_##name,
typedef enum { MECHANISMS(MECHANISM_NAME) MECHANISM_COUNT } Mechanism;
#undef MECHANISM_NAME

typedef enum {
    NOT_WANTED, /* The profile does without it. */
    IN_FORCE,
    LACKING, /* The profile wants it, and this kernel or an outer jail would not give it. */
} Standing;

typedef struct {
    Standing standings[MECHANISM_COUNT];
    const char *other_capability; /* Why one beyond the profile's was kept; NULL if none was. */
} Confinement;

/* The profile's own, as bits. */
uint64_t confine_capabilities(const Plan *plan);

/* There is no way back. */
Confinement confine(const Plan *plan);

/* What confine achieved in this process; nothing before it is called. */
const Confinement *confinement(void);

Slice mechanism_name(Mechanism mechanism);

/* Adds the names of the mechanisms that stand so, separated by commas. */
void confinement_describe(Text *text, const Confinement *confinement, Standing standing);

/* Wipes the environment, and closes every descriptor but 0 to 2 and those in `kept`. */
void confine_drop_inheritance(const int *kept, size_t kept_count);

/* A private, read-only copy of the mounts at and below a directory, through which no access time
 * changes. -1 without CAP_SYS_ADMIN, or before Linux 5.12. */
int confine_read_only_view(int directory);
