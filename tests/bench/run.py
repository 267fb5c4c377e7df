"""Times coldread against its peers, and prints the tables of docs/speed.md. Usage: run.py [--write] [WORD]"""
import json
import os
import pathlib
import re
import subprocess
import sys

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
import harness  # noqa: E402
import jobs  # noqa: E402
import live  # noqa: E402
import meters  # noqa: E402

PAGE = harness.REPOSITORY / "docs" / "speed.md"
BEGIN, END = "<!-- make bench: begin -->\n", "<!-- make bench: end -->\n"
PEAK_MIB_MAX, GROWTH_MAX = 8, 12


def measure_here(name, divisor, root):
    """As the first process of a host of its own. The runs that are compared also warm the cache."""
    job, = (job for job in jobs.JOBS if job["name"] == name)
    contest = job["prepare"](live.LiveHost(root), divisor)
    ours, peer = meters.first_run(contest.ours), meters.first_run(contest.peer)
    contest.agree(ours.output, peer.output)
    figures = {"peak": ours.peak_mib, "units": contest.units}
    if divisor > 1:
        figures["ours"], = meters.times((contest.ours, ours))
    else:
        figures["ours"], figures["peer"] = meters.times((contest.ours, ours), (contest.peer, peer))
        figures.update(peer_peak=peer.peak_mib, calls=meters.system_calls(contest.ours),
                       peer_calls=meters.system_calls(contest.peer))
    return figures


def measure(job, divisor):
    print(f"bench: {job['name']}{', a tenth' if divisor > 1 else ''}", file=sys.stderr)
    with harness.workspace() as root:
        done = subprocess.run(["unshare", *live.NAMESPACES, sys.executable, "-B", __file__, "--inside",
                               job["name"],
                               str(divisor), root], stdout=subprocess.PIPE,
                              env={"PATH": os.environ["PATH"], "LC_ALL": "C"})
    return None if done.returncode else json.loads(done.stdout)


def table(heading, rows):
    rows = [heading.split("|"), ["---"] * len(heading.split("|")), *rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def judged(value, limit, text):
    return text if limit is None or value <= limit else f"**{text}, missed**"


def memory(peak):
    return judged(peak, PEAK_MIB_MAX, f"{peak:.1f} MiB")


def time_row(job, whole, _):
    ours, peer = whole["ours"], whole["peer"]
    ratio = ours["wall"] / peer["wall"]
    return [job["title"], job["workload"], job["peer"], duration(ours["wall"]), duration(peer["wall"]),
            judged(ratio, job["target"], f"{ratio:.{2 if ratio >= 0.1 else 3}f}"),
            str(job["target"] or "none"), f"{ours['cpu'] / peer['cpu']:.2f}"]


def cost_row(job, whole, tenth):
    calls = [f"{whole[key] / whole['units']:.1f}" for key in ("calls", "peer_calls")]
    row = [job["title"], memory(whole["peak"]), f"{whole['peer_peak']:.1f} MiB",
           f"{calls[0]} per {job['unit']}",
           calls[1]]
    if not tenth:
        return row + ["", ""]
    growth = whole["ours"]["wall"] / tenth["ours"]["wall"]
    return row + [judged(growth, GROWTH_MAX, f"{growth:.1f}"), memory(tenth["peak"])]


def machine():
    model = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    system = re.search(r'PRETTY_NAME="(.*)"', pathlib.Path("/etc/os-release").read_text())
    return (f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else harness.NATIVE} "
            f"with {system[1] if system else 'Linux'}, at a load of {os.getloadavg()[0]:.1f} beforehand.\n\n")


def main(write, word):
    chosen = [job for job in jobs.JOBS if word in job["name"]]
    if not chosen and word not in "memory":
        sys.exit(f"bench: ONLY is one of {' '.join(job['name'] for job in jobs.JOBS)} memory")
    if write and word:
        sys.exit("bench: the page takes a whole run; leave out ONLY or WRITE")
    if os.geteuid():
        sys.exit("bench: the Debian tree and the namespaces need root")
    text, results, failed = machine(), [], []
    for job in chosen:
        whole = measure(job, 1)
        tenth = measure(job, 10) if whole and job["scales"] else {}
        if whole is None or tenth is None:
            failed.append(job["name"])
        else:
            results.append((job, whole, tenth))
    if results:
        text += table("Job|Workload|Peer|coldread|The peer|Ratio|Target|Ratio of processor time",
                      [time_row(*result) for result in results])
        text += table("Job|Peak memory|The peer's|System calls|The peer's|Growth in time|Peak at a tenth",
                      [cost_row(*result) for result in results])
    if word in "memory":
        text += table("Other streaming commands|Peak memory",
                      [[title, memory(meters.first_run(call).peak_mib)]
                       for title, call in jobs.streaming_commands()])
    print(text, end="")
    if failed:
        sys.exit(f"bench: failed, or disagreed with the peer: {' '.join(failed)}")
    if write:
        page = PAGE.read_text()
        PAGE.write_text(page[:page.index(BEGIN)] + BEGIN + text + page[page.index(END):])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        print(json.dumps(measure_here(sys.argv[2], int(sys.argv[3]), pathlib.Path(sys.argv[4]))))
    else:
        main("--write" in sys.argv, next((word for word in sys.argv[1:] if word != "--write"), ""))
