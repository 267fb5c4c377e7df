"""Prints the figures of docs/limits.md, from hosts that it builds. Run it as root, after `make test`."""
import statistics
import subprocess
import sys
import time

sys.dont_write_bytecode = True
import harness  # noqa: E402
from live import command, on_live_host  # noqa: E402

RUNS, PROCESSES = 7, 2000
LOG_BLOCK = "".join(
    f"Mar  3 10:{n // 60 % 60:02}:{n % 60:02} host1 sshd[{n}]: "
    + (f"Failed password for root from 203.0.113.{n % 250} port {n + 1024} ssh2\n" if n % 2
       else f"Connection closed by 203.0.113.{n % 250} port {n + 1024} [preauth]\n") for n in range(3600))


def report(root, job, *call):
    seconds, peak = [], root.parent / "peak"
    for _ in range(RUNS):
        started = time.perf_counter()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak, *call], check=True,
                       stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - started)
    with open(root.parent / "figures", "a") as figures:
        print(f"| {job} | {statistics.median(seconds):.2f} s | {int(peak.read_text()) / 1024:.1f} MiB |",
              file=figures)


@on_live_host
def measure(host):
    root = host.root
    coldread = [*harness.program(), "--root", root]
    drill = root.parent / "drill"
    subprocess.run([sys.executable, harness.REPOSITORY / "tests/drill/plant.py", drill], check=True)
    report(root, "`triage`, the drill host", *harness.program(), "--root", drill)
    for port in range(PROCESSES):
        host.start("/usr/sbin/server", "listen", 10000 + port)
    report(root, "`triage`, live: 2,000 processes, each listening", *coldread)
    report(root, "`processes`, the same host", *coldread, "processes")
    report(root, "Peer: `ps -eo pid,ppid,user,lstart,rss,args`", "ps", "-eo", "pid,ppid,user,lstart,rss,args")
    report(root, "`connections`, the same host", *coldread, "connections")
    report(root, "Peer: `ss -anp`", command("ss"), "-anp")
    log = harness.place(root, "/var/log/auth.log")
    for megabytes in (50, 500):
        with open(log, "w") as file:
            file.writelines(LOG_BLOCK for _ in range(megabytes * 10**6 // len(LOG_BLOCK)))
        report(root, f"`logins --summary`, {megabytes} MB auth log", *coldread, "logins", "--summary")
    report(root, "Peer: `grep` and `awk`, the 500 MB log", "sh", "-c",
           f"grep -E 'Failed|Accepted' {log} | awk '{{ n[$11]++ }} END {{ for (a in n) print a, n[a] }}'")
    report(root, "`triage`, that live host with the 500 MB log", *coldread)


if __name__ == "__main__":
    measure.__wrapped__.__module__ = "measure"
    with harness.workspace() as directory:
        measure(directory)
        print("| Job | Time | Peak memory |\n|---|---|---|\n" + (directory.parent / "figures").read_text())
    for build in harness.EMULATORS:
        print(build, (harness.REPOSITORY / "build" / build / "coldread").stat().st_size // 1024, "KiB")
