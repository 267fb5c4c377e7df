#pragma once

#include "output/printer.h"

/* Files, as the body file of The Sleuth Kit 3. */
extern const Layout bodyfile_layout;
