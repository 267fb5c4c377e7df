/* Help, from the tool table. */
#pragma once

#include "tools/tool.h"

#define COLDREAD_VERSION "0.1.0"

void help_overview(Writer *writer);
void help_tool(Writer *writer, const Tool *tool);
