/* Signs on a running process. */
#pragma once

/* clang-format off */
#define PROCESS_HINTS(X) \
    X(exe_in_temp_dir, HIGH, "T1074.001", "info --pid PID", \
      "runs from a temporary directory", \
      "Installers, builds and test runs; AppImages under /tmp/.mount_*") \
    X(exe_in_hidden_dir, MEDIUM, "T1564.001", "info --pid PID", \
      "runs from a hidden directory", \
      "Tools installed in a home: ~/.local, ~/.cargo, ~/.vscode-server, node_modules/.bin") \
    X(exe_deleted, HIGH, "T1070.004", "info --pid PID", \
      "its executable was deleted", \
      "A package removed, or a versioned directory replaced, under a running program") \
    X(exe_replaced, LOW, "T1554", "info --pid PID", \
      "its executable was replaced on disk", \
      "An upgrade without a restart") \
    X(exe_memfd, HIGH, "T1620", "info --pid PID", \
      "runs from memory, with no file", \
      "runc, crun and LXC while they start a container") \
    X(fake_kernel_thread, HIGH, "T1036.004", "info --pid PID", \
      "is named like a kernel thread but is a program", \
      "Rare: a daemon that sets its whole title in brackets") \
    X(shell_on_socket, HIGH, "T1059.004", "processes --tree", \
      "is a shell on a network socket", \
      "A shell script run by inetd or by socket activation")
/* clang-format on */
