"""docs/limits.md says what the code does."""
from harness import same
from limit_cases import CASES
from limit_rows import FIGURE_ONLY, rows, try_each_side, value_of


def test_each_figure_is_its_constant(root):
    same([(figure, constant) for figure, constant, _ in rows() if figure != value_of(constant)], [])


def test_each_row_has_a_case_or_says_that_it_has_none(root):
    same({constant for _, constant, mark in rows() if mark != FIGURE_ONLY} ^ set(CASES), set())


def test_each_side_of_each_limit(root):
    try_each_side(row for row in rows() if not row[2])
