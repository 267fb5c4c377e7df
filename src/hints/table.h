/* id, level, ATT&CK technique, reason, benign causes. A reason is a phrase about its subject. */
#pragma once

/* clang-format off */
#define HINT_TABLE(X) \
    X(exe_in_temp_dir, HIGH, "T1074.001", \
      "runs from a temporary directory", \
      "Installers, builds and test runs; AppImages under /tmp/.mount_*") \
    X(exe_in_hidden_dir, MEDIUM, "T1564.001", \
      "runs from a hidden directory", \
      "Tools installed in a home: ~/.local, ~/.cargo, ~/.vscode-server, node_modules/.bin") \
    X(exe_deleted, HIGH, "T1070.004", \
      "its executable was deleted", \
      "A package removed, or a versioned directory replaced, under a running program") \
    X(exe_replaced, LOW, "T1554", \
      "its executable was replaced on disk", \
      "An upgrade without a restart") \
    X(exe_memfd, HIGH, "T1620", \
      "runs from memory, with no file", \
      "runc, crun and LXC while they start a container") \
    X(fake_kernel_thread, HIGH, "T1036.004", \
      "is named like a kernel thread but is a program", \
      "Rare: a daemon that sets its whole title in brackets") \
    X(shell_on_socket, HIGH, "T1059.004", \
      "is a shell on a network socket", \
      "A shell script run by inetd or by socket activation") \
    X(downloads, MEDIUM, "T1105", \
      "downloads from the network", \
      "Updaters, health checks and monitoring pings") \
    X(runs_download, HIGH, "T1059.004", \
      "hands a download straight to an interpreter", \
      "Vendors' one-line installers") \
    X(runs_decoded, HIGH, "T1027", \
      "decodes text and runs it", \
      "Provisioning tools that pass scripts in base64") \
    X(reverse_shell, HIGH, "T1059.004", \
      "ties a shell to a network connection", \
      "An administrator's own test") \
    X(runs_from_temp_dir, MEDIUM, "T1074.001", \
      "runs something from a temporary directory", \
      "An installer or a one-off script") \
    X(preloads_library, HIGH, "T1574.006", \
      "loads a library into other programs", \
      "Security agents, replacement allocators, Raspberry Pi OS's libarmmem") \
    X(second_root, HIGH, "T1136.001", \
      "is a second account with uid 0", \
      "An emergency account; an appliance's admin") \
    X(success_after_failures, MEDIUM, "T1110", \
      "logged in after failed attempts", \
      "A mistyped password; many people behind one address") \
    X(links_to_credential, HIGH, "T1003.008", \
      "is or leads to a credential file, so it was not read", \
      "Rare: a script that happens to have a credential file's name") \
    X(forged_log_line, MEDIUM, "T1036", \
      "claims to be from a program that did not write it", \
      "A test with logger; a container or a wrapper that relays another program's lines") \
    X(missing_from_log, HIGH, "T1070.002", \
      "lacks a login that another log has", \
      "A syslog daemon that was stopped or dropped lines; a full disk") \
    X(zeroed_records, HIGH, "T1070.002", \
      "has records overwritten with zeros", \
      "A crash or a full disk while it was being written") \
    X(log_emptied, MEDIUM, "T1070.002", \
      "is a log that was emptied", \
      "Clearing a full disk; preparing an image") \
    X(log_to_null, HIGH, "T1070.002", \
      "is a log that leads to /dev/null", \
      "An appliance or a container that spares its storage") \
    X(history_emptied, MEDIUM, "T1070.003", \
      "is a history that was emptied", \
      "Removing a password typed by mistake; preparing an image") \
    X(history_to_null, HIGH, "T1070.003", \
      "is a history that leads to /dev/null", \
      "A policy of keeping no history, most often for database clients") \
    X(history_off, MEDIUM, "T1562.003", \
      "switches off or clears the shell's history", \
      "Keeping a password out of it; a policy of keeping none") \
    X(clock_not_set, LOW, "T1070.006", \
      "its clock was never set, so its times cannot be trusted", \
      "An appliance with no clock battery and no time server") \
    X(near_finding, LOW, "T1098", \
      "changed within minutes of a more serious finding", \
      "Administration or an upgrade at the same time")
/* clang-format on */
