/* Signs on a container. */
#pragma once

/* clang-format off */
#define CONTAINER_HINTS(X)
/* clang-format on */
