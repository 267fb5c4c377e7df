"""A hostile host at full size, and the limits that take long to reach."""
import hostile
from limit_rows import SLOW, rows, try_each_side

hostile.make_tests(globals(), full=True, seconds=30)


def test_each_side_of_the_large_limits(root):
    try_each_side(row for row in rows() if row.mark == SLOW)
