"""What one call prints and costs."""
import json
import shlex
import subprocess
import tempfile


def output_of(call, stdout=subprocess.PIPE):
    done = subprocess.run(call, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    assert done.returncode == 0, (call, done.returncode, done.stderr[-2000:])
    return done.stdout


def report_of(meter, *arguments):
    """Runs a meter whose last option names the file that it reports to."""
    with tempfile.NamedTemporaryFile("r") as report:
        output_of([*meter, report.name, *arguments], stdout=subprocess.DEVNULL)
        return report.read()


def times(call):
    """The median of the wall time, and the mean of the processor time, in seconds."""
    hyperfine = ["hyperfine", "--shell=none", "--min-runs=5", "--max-runs=40", "--export-json"]
    result, = json.loads(report_of(hyperfine, shlex.join(map(str, call))))["results"]
    return {"wall": result["median"], "cpu": result["user"] + result["system"]}


def peak_mib(call):
    return int(report_of(["/usr/bin/time", "-f", "%M", "-o"], *call)) / 1024


def system_calls(call):
    summary = report_of(["strace", "-f", "-c", "-U", "calls,name", "-o"], *call)
    return int(summary.splitlines()[-1].split()[0])
