"""Prints each layer's line coverage, and lists the lines that never ran in BUILD/missed.txt.

Usage: report.py BUILD
"""
import collections
import json
import pathlib
import subprocess
import sys

build = pathlib.Path(sys.argv[1])
ran = collections.defaultdict(bool)
notes = sorted((build / "src").rglob("*.gcno"))
for report in subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True,
                             check=True).stdout.splitlines():
    for file in json.loads(report)["files"]:
        for line in file["lines"] if file["file"].startswith("src/") else ():
            ran[file["file"], line["line_number"]] |= line["count"] > 0

layers = collections.defaultdict(list)
for (path, _), was_run in sorted(ran.items()):
    layers[path.split("/")[1]].append(was_run)
for layer, lines in layers.items():
    print(f"{layer + '/':12}{sum(lines) / len(lines):7.1%} of {len(lines)} lines")
(build / "missed.txt").write_text("".join(f"{path}:{line}\n" for (path, line), was_run in sorted(ran.items())
                                          if not was_run))
