"""What one call prints and costs."""
import collections
import json
import shlex
import statistics
import subprocess
import tempfile

SECONDS_OF_RUNS, ROUNDS_MAX = 12, 60
Run = collections.namedtuple("Run", "output errors seconds peak_mib")


def run(call, stdout):
    done = subprocess.run(call, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    assert done.returncode == 0, (call, done.returncode, done.stderr[-2000:])
    return done.stderr


def report_of(meter, *arguments):
    """Runs a meter whose last option names the file that it reports to."""
    with tempfile.NamedTemporaryFile("r") as report:
        run([*meter, report.name, *arguments], stdout=subprocess.DEVNULL)
        return report.read()


def first_run(call):
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as output:
        errors = run(["/usr/bin/time", "-f", "%e %M", "-o", report.name, *call], stdout=output)
        seconds, kib = map(float, report.read().split())
        output.seek(0)
        return Run(output.read(), errors, max(seconds, 0.01), kib / 1024)


def times(*entrants):
    """For each call and its first run: the medians of wall time and of processor time, in seconds.

    They take turns, since a machine's speed drifts by more than some of the margins.
    """
    rounds = max(3, min(ROUNDS_MAX, int(SECONDS_OF_RUNS / max(first.seconds for _, first in entrants))))
    hyperfine = ["hyperfine", "--shell=none", "--runs=1", "--export-json"]
    commands = [shlex.join(map(str, call)) for call, _ in entrants]
    results = [json.loads(report_of(hyperfine, *commands))["results"] for _ in range(rounds)]
    return [{"wall": statistics.median(result["median"] for result in own),
             "cpu": statistics.median(result["user"] + result["system"] for result in own)}
            for own in zip(*results)]


def system_calls(call):
    summary = report_of(["strace", "-f", "-c", "-U", "calls,name", "-o"], *call)
    return int(summary.splitlines()[-1].split()[0])
