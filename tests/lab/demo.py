"""Traces the official filesystem server and the adversary, and shows both reports. Usage: demo.py DIR"""
import pathlib
import shutil
import subprocess
import sys

sys.dont_write_bytecode = True
import scenes  # noqa: E402


def show(root, title, calls, server):
    root.mkdir(parents=True)
    print(f"\n== {title}", flush=True)
    subprocess.run([scenes.REPOSITORY / "build/coldread-lab", "trace", "--out", root / "trace",
                    *scenes.make_folders(root), *scenes.calls_option(root, calls), *server], check=True)


if __name__ == "__main__":
    top = pathlib.Path(sys.argv[1]).resolve()
    for part in ("filesystem", "adversary"):
        shutil.rmtree(top / part, ignore_errors=True)
    show(top / "filesystem", "The official filesystem server", scenes.FILESYSTEM_CALLS, scenes.FILESYSTEM)
    show(top / "adversary", "The tests' adversary", scenes.adversary_calls(top / "adversary"),
         scenes.ADVERSARY)
