/* Signs in a command line, and in what starts one. */
#pragma once

/* clang-format off */
#define PERSISTENCE_HINTS(X) \
    X(downloads, MEDIUM, "T1105", "read SOURCE", \
      "downloads from the network", \
      "Updaters, health checks and monitoring pings") \
    X(runs_download, HIGH, "T1059.004", "read SOURCE", \
      "hands a download straight to an interpreter", \
      "Vendors' one-line installers") \
    X(runs_decoded, HIGH, "T1027", "read SOURCE", \
      "decodes text and runs it", \
      "Provisioning tools that pass scripts in base64") \
    X(reverse_shell, HIGH, "T1059.004", "connections", \
      "ties a shell to a network connection", \
      "An administrator's own test") \
    X(runs_from_temp_dir, MEDIUM, "T1074.001", "sweep /tmp", \
      "runs something from a temporary directory", \
      "An installer or a one-off script") \
    X(preloads_library, HIGH, "T1574.006", "read SOURCE", \
      "loads a library into other programs", \
      "Security agents, replacement allocators, Raspberry Pi OS's libarmmem")
/* clang-format on */
