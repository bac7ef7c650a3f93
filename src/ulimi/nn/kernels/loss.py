"""Softmax, label-smoothed cross-entropy and its gradient, while each row of logits is in cache."""

import math

from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import LANES, exp, first, largest, load, maximum, splat, store, total


@kernel(parallel=True, error_model="numpy")
def cross_entropy(logits: Array, targets: Array, smoothing: float, losses: Array) -> None:
    """Write each row's loss, and replace its logits by their gradient. A negative target skips the row."""
    size = len(logits) // len(targets)
    for row in prange(len(targets)):
        start, end = row * size, (row + 1) * size
        if targets[row] < 0:
            losses[row] = 0
            for at in range(start, end, LANES):
                store(logits, at, splat(0))
            continue
        peaks = load(logits, start)
        sums = masses = splat(0)
        for at in range(start, end, LANES):
            peaks = maximum(peaks, load(logits, at))
            sums = sums + load(logits, at)
        peak = largest(peaks)
        for at in range(start, end, LANES):
            masses = masses + exp(load(logits, at) - splat(peak))
        normaliser = peak + math.log(total(masses))

        lane = targets[row] % LANES
        home = start + targets[row] - lane
        one_hot = first(lane + 1, splat(1), splat(0)) - first(lane, splat(1), splat(0))
        right = total(load(logits, home) * one_hot)
        losses[row] = normaliser - (1 - smoothing) * right - smoothing * total(sums) / size
        for at in range(start, end, LANES):
            gradient = exp(load(logits, at) - splat(normaliser)) - splat(smoothing / size)
            if at == home:
                gradient = gradient - one_hot * splat(1 - smoothing)
            store(logits, at, gradient)
