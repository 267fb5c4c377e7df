"""The rows of docs/limits.md, and the constants that they name."""
import functools
import re

import harness
from limit_cases import CASES

UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "minutes": 60, "hours": 3600}
FIGURE_ONLY, SLOW = "†", "‡"


def rows():
    """Each as (figure, constant, mark)."""
    table = (harness.REPOSITORY / "docs/limits.md").read_text().split("\n## ")[0]
    for line in re.findall(r"^\| (?!What \||\*\*).*", table, re.MULTILINE):
        _, limit, _, last = line[2:-2].split(" | ")
        digits, unit = re.search(r"(\d[\d,]*) ?(\w*)", limit).groups()
        _, constant, mark = last.split("`")
        yield int(digits.replace(",", "")) * UNITS.get(unit, 1), constant, mark.strip()


@functools.cache
def definitions():
    found = {}
    for path in (harness.REPOSITORY / "src").rglob("*.[ch]"):
        if "lab" in path.relative_to(harness.REPOSITORY).parts:
            continue
        for match in re.finditer(r"\b([A-Z_]{4,}) = ([^,}\n]+)|#define ([A-Z_]+) (.+)", path.read_text()):
            name, value = filter(None, match.groups())
            for key in (name, f"{path.stem}.{name}"):
                found.setdefault(key, []).append(value)
    return found


def value_of(expression):
    if match := re.fullmatch(r"(param_\w+)(\.\w+)", expression):
        declarations = (harness.REPOSITORY / "src/tools/request.c").read_text()
        return value_of(re.search(rf"{match[1]} = [^;]*?\{match[2]} = ([^,}}]+)", declarations)[1])

    def look_up(match):
        values = definitions().get(match[0], [])
        assert len(values) == 1, f"{match[0]} has the definitions {values}"
        return str(value_of(values[0]))
    expression = re.sub(r"UINT64_C|\(size_t\)|/\*.*", "", expression)
    return int(eval(re.sub(r"(\w+\.)?\b[A-Z][A-Z_]+", look_up, expression), {}))


def try_each_side(chosen):
    wrong = {}
    for figure, constant, _ in chosen:
        sides = []
        for n in (figure, figure + 1):
            with harness.workspace() as root:
                sides.append(CASES[constant](root, n))
        if sides != [False, True]:
            wrong[constant] = sides
    assert not wrong, f"whether each was past its limit, at the figure and at the next: {wrong}"
