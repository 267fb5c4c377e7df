/* Signs on an account. */
#pragma once

/* clang-format off */
#define ACCOUNT_HINTS(X) \
    X(second_root, HIGH, "T1136.001", "logins --user USER", \
      "is a second account with uid 0", \
      "An emergency account; an appliance's admin")
/* clang-format on */
