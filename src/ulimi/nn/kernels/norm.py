"""Dropout, the residual sum and layer normalisation in one pass over each row."""

import math

from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import LANES, dropout_mask, load, repeat, splat, store, total

EPSILON = 1e-5


@kernel(parallel=True, error_model="numpy")
def forward(
    stream: Array,
    branch: Array,
    gain: Array,
    bias: Array,
    rate: float,
    seed: int,
    summed: Array,
    normed: Array,
    moments: Array,
) -> None:
    """`summed = stream + dropout(branch)`; `moments` takes each row's mean and inverse deviation."""
    width = len(gain)
    for row in prange(len(stream) // width):
        start = row * width
        sums = squares = splat(0)
        for at in range(start, start + width, LANES):
            value = load(stream, at) + load(branch, at) * dropout_mask(seed + at, rate)
            store(summed, at, value)
            sums = sums + value
        moments[2 * row] = total(sums) / width
        mean = repeat(moments, 2 * row)
        for at in range(start, start + width, LANES):
            centred = load(summed, at) - mean
            squares = squares + centred * centred
        moments[2 * row + 1] = 1 / math.sqrt(total(squares) / width + EPSILON)
        scale = repeat(moments, 2 * row + 1)
        for column in range(0, width, LANES):
            standard = (load(summed, start + column) - mean) * scale
            store(normed, start + column, standard * load(gain, column) + load(bias, column))


@kernel(parallel=True, error_model="numpy")
def backward(
    d_summed: Array,
    d_normed: Array,
    summed: Array,
    moments: Array,
    gain: Array,
    rate: float,
    seed: int,
    d_stream: Array,
    d_branch: Array,
    d_gains: Array,
    d_biases: Array,
) -> None:
    """`d_gains` and `d_biases` hold one zeroed row for each block of rows, so that threads share nothing."""
    width = len(gain)
    rows, blocks = len(summed) // width, len(d_gains) // width
    for block in prange(blocks):
        own = block * width
        for row in range(block * rows // blocks, (block + 1) * rows // blocks):
            start = row * width
            mean, scale = repeat(moments, 2 * row), repeat(moments, 2 * row + 1)
            sums = products = splat(0)
            for column in range(0, width, LANES):
                standard = (load(summed, start + column) - mean) * scale
                incoming = load(d_normed, start + column)
                store(d_gains, own + column, load(d_gains, own + column) + incoming * standard)
                store(d_biases, own + column, load(d_biases, own + column) + incoming)
                d_standard = incoming * load(gain, column)
                sums = sums + d_standard
                products = products + d_standard * standard
            shift, slope = splat(total(sums) / width), splat(total(products) / width)
            for column in range(0, width, LANES):
                at = start + column
                standard = (load(summed, at) - mean) * scale
                d_standard = load(d_normed, at) * load(gain, column)
                gradient = load(d_summed, at) + (d_standard - shift - slope * standard) * scale
                store(d_stream, at, gradient)
                store(d_branch, at, gradient * dropout_mask(seed + at, rate))
