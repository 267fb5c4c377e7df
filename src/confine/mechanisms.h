/* What the files of confine/ share. Each mechanism checks that it took. */
#pragma once

#include "confine/confine.h"

/* The numbers of linux/capability.h. */
enum {
    CAPABILITY_DAC_OVERRIDE = 1,
    CAPABILITY_DAC_READ_SEARCH = 2,
    CAPABILITY_FOWNER = 3,
    CAPABILITY_SYS_PTRACE = 19
};

#define CAPABILITY_BIT(number) (UINT64_C(1) << (number))

/* False if the kernel does not answer. */
bool capabilities_held(uint64_t *permitted);

/* Sets the standings of not_root and capabilities. */
void privileges_drop(const Plan *plan, Confinement *result);

bool landlock_restrict(const Plan *plan);
bool seccomp_restrict(const Plan *plan);
