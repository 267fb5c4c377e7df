/* The root, held open from before the process confines itself, and what confinement must know of
 * it. Nothing here reads evidence. host_attach on the same path then goes through the pin. */
#pragma once

#include "base/status.h"
#include "confine/confine.h"

/* Fills in the plan's profile and directory, and what follows from the root's file system. With
 * `read_only`, later reads go through a read-only copy of its mounts, where the kernel allows. */
void host_pin(const char *root, bool read_only, Plan *plan);

/* The same for a second root. The plan then does for both. */
void host_pin_another(const char *root, bool read_only, Plan *plan);

/* Whether a container runtime has been at work on the pinned root since it booted. */
bool host_pin_has_runtime(void);

bool host_pin_is_file(void);

/* Whether a path of this machine, with no link in it, lies below the pinned root. */
bool host_pin_holds(Slice path);

/* Lets the plan read one more file or directory of this machine, if it exists. */
void host_pin_readable(const char *path, Plan *plan);
