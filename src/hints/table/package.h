/* Signs from the package databases. */
#pragma once

/* clang-format off */
#define PACKAGE_HINTS(X) \
    X(unpackaged, LOW, "T1543", "info PATH", \
      "belongs to no package", \
      "Whatever was installed or written by hand") \
    X(package_modified, HIGH, "T1554", "packages --verify", \
      "differs from what its package installed", \
      "A hotfix by hand; prelink; an upgrade that was cut short")
/* clang-format on */
