#pragma once

#include "output/printer.h"

/* Triage as one page that makes no request. */
extern const Layout html_layout;
