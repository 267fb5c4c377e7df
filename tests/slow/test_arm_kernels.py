"""The ARM builds on ARM kernels. qemu-user applies no seccomp, so their filters run only here."""
import functools
import re

import elsewhere
import guest
import plant as drill
from harness import same

ROOTED = ["--root", "/drill"]


def check_an_image(machine, root):
    reader = functools.partial(machine.run, *ROOTED, "--require-sandbox")
    elsewhere.check_the_drill(root, reader)
    elsewhere.check_every_command(root, reader)
    assert {"seccomp", "landlock", "not_root"} <= set(machine.ask(*ROOTED, "host").one()["confinement"])
    same(set(machine.ask(*ROOTED, "walls").column("state", "baseline")), {("holds", True)})
    same(set(machine.ask(*ROOTED, "walls", "--no-sandbox", status=1).column("state")), {"open"})


def check_the_store(machine, root):
    options = [*ROOTED, "--require-sandbox", "--collect", "/store"]
    elsewhere.check_a_collection(functools.partial(machine.run, *options))
    with machine.talk(*options, "mcp") as exchange:
        elsewhere.check_an_mcp_session(root, exchange)
    machine.ask("verify", "/store")


def check_the_live_host(machine):
    machine.start("/tmp/.hidden/actor", "listen", "7001", "uid", "33")
    actor = machine.ask("processes").one(exe="/tmp/.hidden/actor", uid=33)
    machine.ask("connections").one(local_port=7001, state="listen", pid=actor["pid"])
    triage = machine.ask("triage", "--require-sandbox")
    triage.one(type="host", live=True, confinement_lacking=[])
    # The drill host's files lie in this root too.
    same([(finding["subject"], finding["level"]) for finding in triage.where(type="finding")
          if not finding["subject"].startswith("/drill/")],
         [("/tmp/.hidden/actor", "high"), (f"pid {actor['pid']} actor", "high")])
    machine.ask("collect", "--collect", "/store", "--case", "LIVE", "--ticket", "T-3", "--pid",
                str(actor["pid"])).one(copied=True)

    # The kernel's own word on the process that reads.
    status = machine.run("read", "/proc/self/status").stdout
    assert re.search(rb"^NoNewPrivs:\s+1\nSeccomp:\s+2$", status, re.MULTILINE), status
    same(elsewhere.walls_that_do_not_hold(machine.ask("walls", "--scratch", "/tmp")),
         {"read_outside_root": "by_design"})


def check_on_a_kernel(build, tree):
    drill.plant(tree / "drill")
    guest.install(build, "actor", tree, "/tmp/.hidden/actor")
    with guest.booted(build, tree) as machine:
        check_an_image(machine, tree / "drill")
        check_the_store(machine, tree / "drill")
        check_the_live_host(machine)


def test_aarch64(root):
    check_on_a_kernel("aarch64", root)


def test_armv7(root):
    check_on_a_kernel("armv7", root)


def test_armv5(root):
    check_on_a_kernel("armv5", root)
