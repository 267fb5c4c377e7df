/* The synthetic files that the probes aim at. Nothing is ever written into the examined host. */
#pragma once

#include "confine/probes.h"

typedef struct {
    ProbeTargets targets;
    ProbePath directory; /* Holds all that was made; empty if nothing could be. */
    ProbePath host;      /* Stands for the root. */
} Rig;

/* The first step. */
void rig_find_binary(Rig *rig);

/* With `scratch`, every target lies below it. Without, the rig is made in /tmp, and the writes to
 * /tmp and beside the binary are tried there for real. Gives an errno value if nothing was made. */
int rig_build(Rig *rig, const char *scratch);
void rig_aim_at_host(Rig *rig, const char *root);
void rig_remove(const Rig *rig);
