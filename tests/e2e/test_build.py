"""The build's own checks, each shown to fail on what it is there to catch."""
import random
import re
import shutil
import subprocess

import generated_docs
import harness
from harness import REPOSITORY, same, write


def script(name, *arguments, **environment):
    return subprocess.run([REPOSITORY / "toolchain" / name, *arguments], capture_output=True,
                          text=True, env={"PATH": "/usr/bin:/bin", **environment})


def test_the_link_check_refuses_what_the_binary_must_not_have(root):
    source = write(root, "/a.c", "#include <stdlib.h>\n#include <sys/socket.h>\n#include <unistd.h>\n"
                   "int main(int c, char **v) { return execv(malloc(c), v) + socket(c, c, c); }\n")
    for flags, complaints in (
        (["-static", "-Wl,-z,norelro,-z,execstack"],
         ["an allocator", "an exec call", "a socket call", "not position-independent", "no RELRO",
          "executable stack"]),
        (["-fno-stack-protector"], ["has an interpreter", "shared library", "no stack protector"]),
    ):
        subprocess.run(["gcc", *flags, "-o", root / "a", source], check=True)
        done = script("check-binary.sh", root / "a")
        same((done.returncode, [text for text in complaints if text not in done.stderr]), (1, []))


def test_only_the_probes_may_name_a_socket_or_exec_call(root):
    build = REPOSITORY / "build" / harness.NATIVE
    binary, probes = build / "coldread.debug", build / "src/confine/probes.o"
    same(script("check-binary.sh", binary, probes, build / "src/cli/main.o").returncode, 0)
    shutil.copy(probes, root / "other.o")
    for objects in ([], [probes, root / "other.o"]):
        complaints = script("check-binary.sh", binary, *objects).stderr
        assert "execve" in complaints and "socket" in complaints


def test_the_relocated_tables_are_read_only_while_it_runs(root):
    sections = subprocess.check_output(["readelf", "-SW", *harness.program()], text=True)
    start, size = (int(word, 16) for word in re.search(r"rodata +\S+ +(\S+) \S+ (\S+)", sections).groups())
    write(root, "/etc/passwd")
    with subprocess.Popen([*harness.program(), "--root", root, "mcp", "--no-sandbox"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
        server.stdout.readline()
        with open(f"/proc/{server.pid}/maps") as maps:
            mapped = [(int(low, 16), int(high, 16), mode, name) for low, high, mode, name in
                      re.findall(r"^(\w+)-(\w+) (...)\S* \S+ \S+ \S+ *(.*)", maps.read(), re.MULTILINE)]
    base = min(low for low, _, _, name in mapped if name.endswith("/coldread"))
    same({mode for low, high, mode, _ in mapped if low < base + start + size and base + start < high},
         {"r--"})
    same([mode for _, _, mode, name in mapped if "x" in mode and not name.startswith("[")], ["r-x"])


def test_the_entry_point_unpacks_what_zstd_packs(root):
    source = write(root, "/a.c", f'''#include "{REPOSITORY}/toolchain/pack/unpack.c"
        #pragma GCC visibility pop
        #include <stdio.h>
        uint8_t packed_start[1 << 20], rodata_start[1 << 20], data_start[1 << 20];
        void start_libc(size_t *stack, size_t *dynamic) {{}}
        int main(void) {{
            fread(packed_start, 1, 1 << 20, stdin);
            unpack_start_c(0, 0);
            fwrite(rodata_start, 1, 1 << 20, stdout);
            fwrite(data_start, 1, 1 << 20, stdout);
        }}''')
    subprocess.run(["gcc", "-O1", "-I", REPOSITORY / "build/upstream/musl", "-o", root / "a", source],
                   check=True)
    binary = (REPOSITORY / "build" / harness.NATIVE / "coldread").read_bytes()
    text, noise = (REPOSITORY / "README.md").read_bytes(), random.Random(1)
    words = [noise.randbytes(3) for _ in range(1024)]
    # Between them, these have each kind of block, of literals and of table.
    for first in (binary[-300_000:] + bytes(300_000), b"", b"ab" * 999, text[:200], text * 40,
                  noise.randbytes(200_000), bytes(noise.choices(range(7), range(1, 8), k=300_000)),
                  b"".join(noise.choices(words, k=100_000)),
                  binary[:1 << 17] + b"".join(b"\7" + binary[at:at + 99] for at in range(0, 90_000, 200))):
        for level in "-1", "-19":
            frames = b"".join(subprocess.check_output(["zstd", level, "--no-check", "--no-content-size"],
                                                      input=part) for part in (first, b"two"))
            unpacked = subprocess.check_output([root / "a"], input=frames)
            assert unpacked == first.ljust(1 << 20, b"\0") + b"two".ljust(1 << 20, b"\0"), (len(first), level)


def outlined(root, source, *body):
    functions = (f'\t.type\tf{i}, @function\nf{i}:\n\t.loc 1 1\n' + "".join(f"\t{line}\n" for line in body) +
                 f"\t.size\tf{i}, .-f{i}\n" for i in range(9))
    return subprocess.run(["awk", "-f", REPOSITORY / "toolchain/outline/outline.awk"], text=True,
                          input=f'\t.file 1 "{source}"\n' + "".join(functions), capture_output=True,
                          env={"PATH": "/usr/bin:/bin", "OUTLINED": "src/cold.c"})


def test_the_outliner_moves_only_what_is_safe_and_cold(root):
    load = "leaq\t512(%rsp), %rdi"
    moved = outlined(root, "src/cold.c", load, "call\tg").stdout
    same((moved.count("call\toutlined"), moved.count(load)), (9, 1))
    assert moved.endswith(f"\tpopq\t%r11\n\t{load}\n\tpushq\t%r11\n\tjmp\tg\n")
    same(outlined(root, "src/hot.c", load, "call\tg").stdout.count(load), 9)
    same(outlined(root, "src/cold.c", load, "ret").stdout.count(load), 9)
    assert "-ffixed-r11" in outlined(root, "src/cold.c", "incq\t%r11").stderr


def test_no_signal_handler_can_interrupt_outlined_code(root):
    handlers = re.compile(r"\bsigaction\(|\bsignal\(\w+, (?!SIG_IGN|SIG_DFL)")
    assert handlers.search("signal(SIGALRM, wake);")
    same([path.name for path in (REPOSITORY / "src").rglob("*.c")
          if REPOSITORY / "src/lab" not in path.parents and handlers.search(path.read_text())], [])


def test_the_layer_check_refuses_an_include_that_points_up(root):
    for text, status in (('#include "base/slice.h"\n', 0), ('#include "host/host.h"\n', 1),
                         ('#include "base/../host/host.h"\n', 1), ("#include <unistd.h>\n", 1)):
        write(root, "/formats/a.c", text)
        same(script("check-layers.sh", root).returncode, status)


def test_a_tarball_without_the_pinned_hash_is_refused(root):
    write(root, "/mirror/a.tar.gz", "something else")
    done = script("fetch.sh", "a/a/a.tar.gz", "0" * 64, root / "out", MIRROR=str(root / "mirror"))
    assert done.returncode == 1 and "pinned SHA-256" in done.stderr and not (root / "out").exists()


def test_no_format_asks_for_what_text_format_lacks(root):
    def lacking(source):
        calls = re.findall(r'\b\w*(?:format|gap)\((?:"(?:\\.|[^"\\])*"|[^";])*;', source)
        literals = "".join(re.findall(r'"(?:\\.|[^"\\])*"', "".join(calls)))
        return [kind for kind in re.findall(r"%[-+ #0-9.*]*[lzjt]*(.)", literals) if kind not in 'diuoxXcs%"']

    same(lacking('text_format(&text, "100%% of %zu;" " %.1f", count, share);'), ["f"])
    for path in (REPOSITORY / "src").rglob("*.c"):
        same((path.name, lacking(path.read_text())), (path.name, []))


def test_generated_docs_are_current(root):
    for path, text in generated_docs.generate(root).items():
        assert path.read_text() == text, f"{path.name} is out of date: run 'make docs'"
