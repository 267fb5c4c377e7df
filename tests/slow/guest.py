"""A virtual machine with Debian's ARM kernel, no network device, and guest_init.c as its init."""
import contextlib
import os
import select
import shutil
import stat
import struct
import subprocess

import harness
from harness import Answer, Skip

MACHINES = {"aarch64": ["qemu-system-aarch64", "-cpu", "cortex-a57"],
            "armv7": ["qemu-system-arm", "-cpu", "cortex-a15"]}
# The kernel that each build runs on.
KERNELS = {"aarch64": "aarch64", "armv7": "armv7", "armv5": "armv7"}
GREETING = b"guest is ready\n"
PATIENCE_SECONDS = 120


def cpio_member(name, data=b"", mode=0, uid=0, gid=0, mtime=0):
    name = os.fsencode(name) + b"\0"
    fields = (0, mode, uid, gid, 1, int(mtime), len(data), 0, 0, 0, 0, len(name), 0)
    head = b"070701" + b"".join(b"%08x" % field for field in fields) + name
    return head + bytes(-len(head) % 4) + data + bytes(-len(data) % 4)


def initramfs(tree):
    members = []
    for directory, directories, files in os.walk(tree):
        for path in (tree / directory / name for name in directories + files):
            info = path.lstat()
            data = (os.fsencode(os.readlink(path)) if stat.S_ISLNK(info.st_mode)
                    else path.read_bytes() if stat.S_ISREG(info.st_mode) else b"")
            members.append(cpio_member(path.relative_to(tree), data, info.st_mode, info.st_uid,
                                       info.st_gid, info.st_mtime))
    return b"".join(members) + cpio_member("TRAILER!!!")


class Guest:
    def __init__(self, qemu):
        self.qemu = qemu
        self.heard = b""
        while not self.heard.endswith(GREETING):
            self.read(1)

    def read(self, size):
        wanted = len(self.heard) + size
        while len(self.heard) < wanted:
            spoke = select.select([self.qemu.stdout], [], [], PATIENCE_SECONDS)[0]
            more = spoke and self.qemu.stdout.read(wanted - len(self.heard))
            assert more, f"the guest fell silent after {self.heard[-2000:]!r}"
            self.heard += more
        return self.heard[wanted - size:]

    def send(self, blob):
        self.heard = b""
        self.qemu.stdin.write(struct.pack("<I", len(blob)) + blob)

    def receive(self):
        return self.read(*struct.unpack("<I", self.read(4)))

    def request(self, *words):
        self.send(b"".join(os.fsencode(word) + b"\0" for word in words))

    def reply(self, arguments):
        code = os.waitstatus_to_exitcode(*struct.unpack("<i", self.receive()))
        return subprocess.CompletedProcess(arguments, code, self.receive(), self.receive())

    def start(self, *arguments):
        self.request("start", *arguments)
        assert self.reply(arguments).returncode == 0, arguments

    def run(self, *arguments):
        self.request("run", "/bin/coldread", *arguments)
        return self.reply(arguments)

    @contextlib.contextmanager
    def talk(self, *arguments):
        def exchange(lines):
            self.send(lines)
            return self.receive()

        self.request("talk", "/bin/coldread", *arguments)
        yield exchange
        self.send(b"")
        done = self.reply(arguments)
        assert done.returncode == 0, done

    def ask(self, *arguments, status=0):
        done = self.run(*arguments, "--format", "jsonl")
        assert done.returncode == status, done
        return Answer(done.stdout)


def install(build, name, tree, path):
    if KERNELS[build] not in harness.BUILDS:
        raise Skip(f"BUILDS leaves out {build}")
    shutil.copy(harness.program(build, name)[-1], harness.place(tree, path))


@contextlib.contextmanager
def booted(build, tree):
    """Boots with the tree as the root file system, and that build's coldread in its /bin."""
    install(build, "guest_init", tree, "/init")
    install(build, "coldread", tree, "/bin/coldread")
    for directory in ("proc", "run", "tmp"):
        (tree / directory).mkdir(exist_ok=True)
    archive = harness.write(tree.parent, "initramfs", initramfs(tree))
    kernel = KERNELS[build]
    with subprocess.Popen(
            [*MACHINES[kernel], "-machine", "virt", "-m", "256", "-nodefaults", "-nic", "none",
             "-display", "none", "-no-reboot", "-chardev", "stdio,id=console,signal=off",
             "-serial", "chardev:console", "-kernel", harness.REPOSITORY / "build" / kernel / "vmlinuz",
             "-initrd", archive, "-append", "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as qemu:
        try:
            yield Guest(qemu)
        finally:
            qemu.kill()
