"""build/kit: each build on its oldest processor, the launcher, and what lies beside them."""
import json
import os
import pathlib
import re
import shutil
import subprocess

import elsewhere
import harness
import plant as drill
from harness import REPOSITORY, Answer, Skip, same, write
from live import on_live_host

OLDEST = {"x86_64": "Opteron_G1", "i686": "pentium2", "aarch64": "cortex-a53",
          "armv7": "cortex-a8,neon=off", "armv5": "arm946"}
SHELLS = (["dash"], ["bash"], ["busybox", "ash"])
X86 = "processor\t: 0\nflags\t\t: fpu vme de pse tsc "
ARM = "processor\t: 0\nCPU architecture: 7\nFeatures\t: "
MAPS = {32: "00010000-000d4000 r-xp\nffff0000-ffff1000 r-xp\n",
        64: "00400000-004d4000 r-xp\n7ffc6a1f1000-7ffc6a212000 rw-p\n"}
# /proc/sys/kernel/arch, /proc/cpuinfo, the shell's bits, and the build for them.
MACHINES = (
    ("x86_64", X86 + "cmov lm", 32, "x86_64"),
    (None, X86 + "cmov lm", 64, "x86_64"),
    (None, X86 + "cmov lm", 32, "i686"),
    ("i686", X86 + "cmov", 32, "i686"),
    ("i586", X86 + "cx8 mmx", 32, None),
    ("aarch64", ARM + "fp asimd", 32, "aarch64"),
    (None, ARM + "fp asimd evtstrm", 64, "aarch64"),
    (None, ARM + "fp asimd evtstrm", 32, "armv7"),
    (None, ARM + "half thumb fastmult vfp edsp vfpv3 vfpv3d16 tls", 32, "armv7"),
    ("armv7l", ARM + "half thumb fastmult edsp tls", 32, "armv5"),
    (None, ARM + "half thumb fastmult vfp edsp java tls", 32, "armv5"),
    ("armv5tel", ARM + "swp half thumb fastmult edsp", 32, "armv5"),
    (None, ARM + "swp half thumb", 32, None),
    ("armv7b", ARM + "half thumb edsp vfpv3", 32, None),
    (None, "isa\t\t: rv64imafdc", 64, None),
)


def shipped(build):
    return harness.kit() / "bin" / f"coldread-{build}"


def reader_of(root, *command):
    return lambda *arguments: subprocess.run([*command, "--root", root, *arguments], capture_output=True,
                                             stdin=subprocess.DEVNULL)


def test_each_build_passes_the_drill_on_its_oldest_processor(root):
    drill.plant(root)
    for build, processor in OLDEST.items():
        reader = reader_of(root, harness.EMULATORS[build], "-cpu", processor, shipped(build))
        elsewhere.check_the_drill(root, reader)
        elsewhere.check_every_command(root, reader)


def test_each_build_has_64_bit_times_and_offsets(root):
    with open(write(root, "/large"), "wb") as file:
        file.truncate(5 << 30)
    os.utime(root / "large", (0, harness.epoch("2100-01-02T03:04:05Z")))
    for build in OLDEST:
        done = reader_of(root, harness.EMULATORS[build], shipped(build))("ls", "/", "--format", "jsonl")
        Answer(done.stdout).one(path="/large", size=5 << 30, mtime="2100-01-02T03:04:05Z")


def test_the_i686_build_works_under_its_seccomp_filter(root):
    try:
        subprocess.run([shipped("i686"), "--version"], check=True, capture_output=True)
    except OSError:
        raise Skip("this kernel runs no i686 program") from None
    drill.plant(root)
    reader = reader_of(root, shipped("i686"))
    assert "seccomp" in Answer(reader("host", "--format", "jsonl").stdout).one()["confinement"]
    elsewhere.check_every_command(root, reader)
    (root.parent / "store").mkdir()
    elsewhere.check_a_collection(reader_of(root, shipped("i686"), "--collect", root.parent / "store"))


def test_each_build_is_an_ordinary_program_with_its_data_compressed(root):
    for build in OLDEST:
        done = subprocess.run(["readelf", "-alW", shipped(build)], capture_output=True, text=True)
        same((build, done.stderr), (build, ""))
        loads = re.findall(r"^  LOAD +\S+ \S+ \S+ (\S+) (\S+) (...)", done.stdout, re.MULTILINE)
        same([(in_file == in_memory, mode) for in_file, in_memory, mode in loads],
             [(True, "R E"), (False, "RW ")])
        assert "GNU_RELRO" in done.stdout and re.search(r"\.rodata +NOBITS", done.stdout), build
        copy = write(root, f"/tmp/{build}", shipped(build).read_bytes())
        copy.chmod(0o755)
    swept = reader_of(root, *harness.program())("sweep", "--format", "jsonl").stdout.decode()
    same([swept.count(f'"{hint}"') > 0 for hint in ("program_in_temp_dir", "packed", "odd_elf")],
         [True, False, False])


def check_size(limit, *files):
    return subprocess.run([REPOSITORY / "toolchain/check-size.sh", str(limit), *files], capture_output=True,
                          text=True)


def test_each_build_is_within_the_size_limit(root):
    same([check_size(1, write(root, "/a", bytes(size))).returncode for size in (1024, 1025)], [0, 1])
    same(check_size(640, *map(shipped, OLDEST)).stderr, "")


def test_every_file_has_a_sum_and_every_library_a_licence(root):
    kit = harness.kit()
    checked = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=kit, text=True)
    same(set(re.findall(r"^(.*): OK$", checked, re.MULTILINE)) | {"SHA256SUMS"},
         {str(path.relative_to(kit)) for path in kit.rglob("*") if path.is_file()})
    components = (kit / "components.spdx").read_text()
    for pin in (REPOSITORY / "third_party").glob("*.mk"):
        facts = dict(re.findall(rf"^{pin.stem}_(\w+) *:= (.*)", pin.read_text(), re.MULTILINE))
        (entry,) = (part for part in components.split("\n\n")
                    if part.startswith(f"PackageName: {pin.stem}\n"))
        assert all(f": {facts[fact]}\n" in entry for fact in ("VERSION", "LICENCE", "SHA256")), entry
        assert re.search("permitted|Permission", (kit / "licences" / f"{pin.stem}.txt").read_text())


@on_live_host
def test_the_launcher_picks_the_build_from_proc(host):
    launcher = shutil.copy(REPOSITORY / "kit/coldread", host.root)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/proc"], check=True)
    proc = pathlib.Path("/proc")

    def which(shell):
        done = subprocess.run([shutil.which(shell[0]), *shell[1:], launcher, "--which"], text=True,
                              capture_output=True, env={"PATH": "/nowhere"})
        return done.returncode, done.stdout.strip(), done.stderr.split(";")[0]

    same(which(SHELLS[0]), (1, "", "coldread: there is no /proc to tell the machine by"))
    for name, cpuinfo, bits, build in MACHINES:
        write(proc, "cpuinfo", cpuinfo + "\n")
        write(proc, "self/maps", MAPS[bits])
        (proc / "sys/kernel/arch").unlink(missing_ok=True)
        if name:
            write(proc, "sys/kernel/arch", name + "\n")
        wanted = (0, build, "") if build else (1, "", "coldread: no build runs on this processor")
        for shell in SHELLS:
            same((name, cpuinfo, which(shell)), (name, cpuinfo, wanted))


@on_live_host
def test_the_launcher_runs_nothing_but_the_build(host):
    stick, trace = host.root / "my stick", host.root / "trace"
    host.mount("/my stick", "-t", "tmpfs", "tmpfs")
    shutil.copytree(harness.kit(), stick, dirs_exist_ok=True)
    write(host.root, "/a b", "found\n")
    for shell in SHELLS:
        done = subprocess.run(["strace", "-qqfo", trace, "-e", "execve", *shell, stick / "coldread",
                               "--root", host.root, "read", "/a b", "--format", "jsonl"], capture_output=True)
        same(json.loads(done.stdout)["text"], "found")
        same(re.findall(r'execve\("(.*?)"', trace.read_text())[1:],
             [f"{stick}/bin/coldread-{harness.NATIVE}"])
    subprocess.run(["mount", "-o", "remount,noexec", stick], check=True)
    for shell in SHELLS:
        done = subprocess.run([*shell, "coldread", "--version"], cwd=stick, capture_output=True, text=True)
        assert done.returncode == 1 and "noexec" in done.stderr, done
