/* Signs in the kernel's own lists. */
#pragma once

/* clang-format off */
#define KERNEL_HINTS(X)
/* clang-format on */
