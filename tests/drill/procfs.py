"""Writes a copy of /proc as a collector would leave it, in the kernel's own formats."""
import ipaddress
import os
import pathlib
import struct

KERNEL_THREAD, ORDINARY = 0x00208040, 0x00400100
STATES = {"established": 1, "time_wait": 6, "unconnected": 7, "listen": 10}
HEADERS = {
    "packet": "sk               RefCnt Type Proto  Iface R Rmem   User   Inode\n",
    "unix": "Num       RefCount Protocol Flags    Type St Inode Path\n",
}
IP_HEADER = ("  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid"
             "  timeout inode\n")


def hex_address(address, order="<"):
    packed = ipaddress.ip_address(address).packed
    return "".join(f"{word:08X}" for word in struct.unpack(f"{order}{len(packed) // 4}I", packed))


def elf_header(machine=62, order="<"):
    """The first bytes of a 64-bit program, and no code: nothing could run it."""
    identity = b"\x7fELF\x02" + (b"\x01" if order == "<" else b"\x02") + b"\x01" + bytes(9)
    return identity + struct.pack(order + "HHIQQQIHHHHHH", 2, machine, 1, 0, 0, 0, 0, 64, 56, 0, 0,
                                  0, 0)


class Proc:
    def __init__(self, root, boot=1700000000):
        self.directory = pathlib.Path(root) / "proc"
        self.boot = int(boot)
        self.write("stat", f"cpu  1 2 3 4 5 6 7 0 0 0\nctxt 8\nbtime {self.boot}\nprocesses 9\n")

    def write(self, path, contents):
        where = self.directory / path
        where.parent.mkdir(parents=True, exist_ok=True)
        where.write_bytes(os.fsencode(contents))

    def link(self, path, target):
        where = self.directory / path
        where.parent.mkdir(parents=True, exist_ok=True)
        os.symlink(target, where)

    def process(self, pid, name, exe=None, argv=None, ppid=1, uid=0, cwd="/", started=None,
                cpu_ticks=0, rss_kib=0, descriptors=None):
        """Without an executable it is a kernel thread."""
        ticks = round(((started or self.boot) - self.boot) * 100)
        self.write(f"{pid}/stat",
                   f"{pid} ({name}) S {ppid} {pid} {pid} 0 -1 {ORDINARY if exe else KERNEL_THREAD}"
                   f" 0 0 0 0 {cpu_ticks - cpu_ticks // 4} {cpu_ticks // 4} 0 0 20 0 1 0 {ticks}"
                   f" {rss_kib * 4096} {rss_kib // 4} 18446744073709551615" + " 0" * 27 + "\n")
        shown = name.replace("\n", "\\n")
        self.write(f"{pid}/status",
                   f"Name:\t{shown}\nState:\tS (sleeping)\nTgid:\t{pid}\nPid:\t{pid}\n"
                   f"PPid:\t{ppid}\nUid:\t{uid}\t{uid}\t{uid}\t{uid}\n"
                   + (f"VmRSS:\t{rss_kib:8} kB\n" if exe else ""))
        self.write(f"{pid}/cmdline", "".join(word + "\0" for word in argv or [exe] if word))
        if exe:
            self.link(f"{pid}/exe", exe)
            self.link(f"{pid}/cwd", cwd)
            for number, target in {0: "/dev/null", **(descriptors or {})}.items():
                self.link(f"{pid}/fd/{number}",
                          f"socket:[{target}]" if isinstance(target, int) else target)

    def maps(self, pid, *files, permissions="r-xp"):
        self.write(f"{pid}/maps", "".join(
            f"7f00{n:04x}0000-7f00{n:04x}1000 {permissions} 00001000 fe:01 {100 + n}      {file}\n"
            for n, file in enumerate(files)))

    def kernel(self, release="6.1.0-43-amd64", taint=0):
        self.write("sys/kernel/osrelease", release + "\n")
        self.write("sys/kernel/tainted", f"{taint}\n")
        self.write("../sys/module/printk/parameters/time", "Y\n")
        (self.directory.parent / "sys/fs/bpf").mkdir(parents=True, exist_ok=True)
        self.add("modules", "")
        self.add("kallsyms", "0000000000000000 T _stext\n0000000000000000 t bpf_prog_6deef\t[bpf]\n"
                             "0000000000000000 t ftrace_trampoline\t[__builtin__ftrace]\n")

    def module(self, name, taint="", lists=("modules", "sys", "kallsyms")):
        if "modules" in lists:
            self.add("modules", f"{name} 16384 0 - Live 0x0000000000000000"
                                + (f" ({taint})\n" if taint else "\n"))
        if "sys" in lists:
            self.write(f"../sys/module/{name}/initstate", "live\n")
            self.write(f"../sys/module/{name}/taint", taint + "\n")
        if "kallsyms" in lists:
            self.add("kallsyms", f"0000000000000000 t {name}_exit\t[{name}]\n")

    def add(self, path, text):
        with open(self.directory / path, "a") as file:
            file.write(text)

    def packet_socket(self, inode):
        self.append("packet", f"0000000000000000 3      3    0003   0     1 0      0      {inode}")

    def append(self, table, row, net="net"):
        where = self.directory / net / table
        if not where.exists():
            self.write(f"{net}/{table}", HEADERS.get(table, IP_HEADER))
        with open(where, "ab") as file:
            file.write(os.fsencode(row + "\n"))

    def socket(self, table, inode, local, remote=None, state="listen", uid=0, net="net", order="<"):
        remote = remote or ("::" if table.endswith("6") else "0.0.0.0", 0)
        ends = " ".join(f"{hex_address(host, order)}:{port:04X}" for host, port in (local, remote))
        self.append(table, f"   0: {ends} {STATES[state]:02X} 00000000:00000000 00:00000000"
                           f" 00000000 {uid:5}        0 {inode} 1 0000000000000000 100 0 0 10 0",
                    net)

    def unix_socket(self, inode, name=None):
        """One with a name listens, and one without is connected."""
        kind = "00010000 0001 01" if name else "00000000 0001 03"
        self.append("unix", f"0000000000000000: 00000002 00000000 {kind} {inode:5}"
                            + (f" {name}" if name else ""))
