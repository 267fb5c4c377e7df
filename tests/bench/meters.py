"""What one call prints and costs."""
import collections
import json
import shlex
import subprocess
import tempfile

SECONDS_OF_RUNS = 6
Run = collections.namedtuple("Run", "output seconds peak_mib")


def run(call, stdout):
    done = subprocess.run(call, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    assert done.returncode == 0, (call, done.returncode, done.stderr[-2000:])


def report_of(meter, *arguments):
    """Runs a meter whose last option names the file that it reports to."""
    with tempfile.NamedTemporaryFile("r") as report:
        run([*meter, report.name, *arguments], stdout=subprocess.DEVNULL)
        return report.read()


def first_run(call):
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as output:
        run(["/usr/bin/time", "-f", "%e %M", "-o", report.name, *call], stdout=output)
        seconds, kib = map(float, report.read().split())
        output.seek(0)
        return Run(output.read(), max(seconds, 0.01), kib / 1024)


def times(call, first):
    """The median of the wall time, and the mean of the processor time, in seconds."""
    runs = max(3, min(40, int(SECONDS_OF_RUNS / first.seconds)))
    hyperfine = ["hyperfine", "--shell=none", f"--runs={runs}", "--export-json"]
    result, = json.loads(report_of(hyperfine, shlex.join(map(str, call))))["results"]
    return {"wall": result["median"], "cpu": result["user"] + result["system"]}


def system_calls(call):
    summary = report_of(["strace", "-f", "-c", "-U", "calls,name", "-o"], *call)
    return int(summary.splitlines()[-1].split()[0])
