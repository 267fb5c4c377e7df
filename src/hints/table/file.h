/* Signs on a file. */
#pragma once

/* clang-format off */
#define FILE_HINTS(X)
/* clang-format on */
