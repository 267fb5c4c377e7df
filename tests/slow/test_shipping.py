"""What is built away from the checkout: the kit again, an installed clone, the .deb and the source."""
import os
import subprocess

import harness
import plant as drill
from harness import REPOSITORY, Answer, same

# No compiler cache, and nothing of the make that runs the tests.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
ENVIRONMENT["CCACHE_DISABLE"] = "1"


def make(directory, *arguments, **options):
    done = subprocess.run(["make", "-C", directory, *arguments], capture_output=True, text=True,
                          env=ENVIRONMENT, **options)
    assert done.returncode == 0, done.stderr[-3000:]


def check_installed(prefix, root):
    drill.plant(root)
    done = subprocess.run([prefix / "bin/coldread", "--root", root, "--format", "jsonl"], capture_output=True,
                          check=True, cwd="/")
    Answer(done.stdout).one(type="finding", pid=drill.PAYLOAD_PID, level="high")
    subprocess.run(["man", "-M", prefix / "share/man", "coldread"], capture_output=True, check=True)


def test_the_kit_is_the_same_when_built_from_the_source_archive(root):
    make(REPOSITORY, "dist")
    archive = max((REPOSITORY / "build").glob("coldread-*.tar.gz"), key=os.path.getmtime)
    subprocess.run(["tar", "-xf", archive, "-C", root], check=True)
    (source,) = root.iterdir()
    make(source, "kit-files", umask=0o077)
    same(*((kit / "SHA256SUMS").read_text() for kit in (source / "build/kit", harness.kit())))


def test_a_clone_installs_and_uninstalls(root):
    clone, staged = root.parent / "clone", root.parent / "staged"
    subprocess.run(["git", "clone", "-q", REPOSITORY.as_uri(), clone], check=True)
    places = [f"DESTDIR={staged}", "PREFIX=/opt/a b"]
    make(clone, "install", *places)
    moved = clone.rename(root.parent / "moved")
    check_installed(staged / "opt/a b", root)
    make(moved, "uninstall", *places)
    same([path for path in staged.rglob("*") if path.is_file()], [])


def test_the_deb_installs(root):
    make(REPOSITORY, "deb")
    package = max((REPOSITORY / "build").glob("coldread_*.deb"), key=os.path.getmtime)
    system = root.parent / "system"
    harness.write(system, "/var/lib/dpkg/status")
    dpkg = ["dpkg", f"--root={system}", "--log=/dev/null", "--force-not-root", "--force-bad-path",
            "--path-include=*"]
    subprocess.run([*dpkg, "--install", package], check=True, capture_output=True)
    same(subprocess.check_output([*dpkg, "--verify", "coldread"]), b"")
    check_installed(system / "usr", root)
