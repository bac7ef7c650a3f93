"""Dropout whose mask is drawn as it is used."""

from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import LANES, dropout_mask, load, store


@kernel(parallel=True)
def drop(values: Array, rate: float, seed: int, dropped: Array) -> None:
    for block in prange(len(values) // LANES):
        at = block * LANES
        store(dropped, at, load(values, at) * dropout_mask(seed + at, rate))
