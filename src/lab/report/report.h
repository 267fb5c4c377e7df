/* Builds report.json, report.md and server.profile from a record. */
#pragma once

/* Prints a summary on `descriptor`, and gives the lab's exit status. `fail_on` may be NULL. */
int report_build(const char *directory, const char *fail_on, int descriptor);
