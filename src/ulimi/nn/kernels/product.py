"""A few rows times a large matrix that is used over and over, as at each step of an LSTM.

BLAS copies the matrix into its own order on every call, which at this shape is costly. Here
it is put in order once: as (columns / 16, depth, 16).
"""

from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import LANES, load, repeat, store

_DEPTH_AT_ONCE = 384  # So much of a panel stays in the first cache, and of the rows in the second.


@kernel(parallel=True)
def add_product(out: Array, rows: Array, panels: Array, count: int) -> None:
    """`out += rows @ matrix` in float32, for `count` rows."""
    columns, depth = len(out) // count, len(rows) // count
    for low in range(0, depth, _DEPTH_AT_ONCE):
        for panel in prange(columns // LANES):
            left = panel * LANES
            for a in range(0, count, 4):
                # Past the end the last row stands in, and stores the same sums twice.
                b, c, d = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
                sum_a, sum_b = load(out, a * columns + left), load(out, b * columns + left)
                sum_c, sum_d = load(out, c * columns + left), load(out, d * columns + left)
                for at in range(low, min(low + _DEPTH_AT_ONCE, depth)):
                    weights = load(panels, left * depth + at * LANES)
                    sum_a = sum_a + repeat(rows, a * depth + at) * weights
                    sum_b = sum_b + repeat(rows, b * depth + at) * weights
                    sum_c = sum_c + repeat(rows, c * depth + at) * weights
                    sum_d = sum_d + repeat(rows, d * depth + at) * weights
                store(out, a * columns + left, sum_a)
                store(out, b * columns + left, sum_b)
                store(out, c * columns + left, sum_c)
                store(out, d * columns + left, sum_d)
