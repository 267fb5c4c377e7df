"""A Podman of the test's own. It runs on a test's live host, so all that it starts ends with the test."""
import contextlib
import os
import subprocess

import harness
from harness import Answer, write

LAUNCHER = harness.REPOSITORY / "kit" / "coldread-container"

# crun refuses hybrid cgroups, and a nested machine may not allow Podman's default limits.
ENGINE_SETTINGS = """[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[network]
network_config_dir = "{0}/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "{0}/tmp"
"""
STORAGE_SETTINGS = """[storage]
driver = "vfs"
graphroot = "{0}/graph"
runroot = "{0}/run"
"""


class Podman:
    def __init__(self, host):
        host.need_users()
        home = host.root.parent / "podman"
        self.environment = {
            "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin",
            "CONTAINERS_CONF": write(home, "engine.conf", ENGINE_SETTINGS.format(home)),
            "CONTAINERS_STORAGE_CONF": write(home, "storage.conf", STORAGE_SETTINGS.format(home))}
        # No setting moves the runtimes' state or Podman's cache.
        for directory in ("/run", "/var/lib"):
            subprocess.run(["mount", "-n", "-t", "tmpfs", "tmpfs", directory], check=True)

    def call(self, *command):
        return subprocess.run(command, env=self.environment, input=b"", capture_output=True, timeout=120)

    def engine(self, *arguments):
        done = self.call("podman", *arguments)
        assert done.returncode == 0, done
        return done.stdout

    def load(self):
        self.engine("load", "--input", harness.REPOSITORY / "build" / "coldread-image.tar")
        return self

    def launch(self, *arguments):
        return self.call(LAUNCHER, *arguments)

    @contextlib.contextmanager
    def talk(self, *arguments):
        def exchange(lines):
            server.stdin.write(lines)
            server.stdin.flush()
            return server.stdout.readline()

        with subprocess.Popen([LAUNCHER, *arguments], env=self.environment, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as server:
            yield exchange
            assert (server.communicate(timeout=60)[0], server.returncode) == (b"", 0)

    def ask(self, *arguments, status=0):
        done = self.launch(*arguments, "--format", "jsonl")
        assert done.returncode == status, done
        return Answer(done.stdout)
