"""Attention over packed sentences, with no padding.

Each head of each sentence is copied to float32 scratch matrices small enough to stay in cache. Queries, keys
and values are read where their projection wrote them: each is a `Columns`, and its gradient has the same
layout. Rotary positions are applied on the way in and undone on the way out.
"""

import math
from typing import Any

import numpy as np
from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import (
    LANES,
    exp,
    first,
    largest,
    load,
    maximum,
    repeat,
    splat,
    store,
    swap_neighbours,
    total,
)

# A flat matrix, the length of its rows, and the first column that belongs to us.
Columns = tuple[Array, int, int]


@kernel()
def _padded(length: int) -> int:
    return (length + LANES - 1) // LANES * LANES


@kernel()
def _product(
    left: Array, row_step: int, inner_step: int, right: Array, out: Array, rows: int, inner: int, width: int
) -> None:
    """`out = left @ right`, four rows at a time in registers. The two steps let `left` be transposed."""
    for row in range(0, rows, 4):
        for column in range(0, width, LANES):
            a = b = c = d = splat(0)
            for k in range(inner):
                lanes, at = load(right, k * width + column), row * row_step + k * inner_step
                a = a + repeat(left, at) * lanes
                b = b + repeat(left, at + row_step) * lanes
                c = c + repeat(left, at + 2 * row_step) * lanes
                d = d + repeat(left, at + 3 * row_step) * lanes
            store(out, row * width + column, a)
            store(out, (row + 1) * width + column, b)
            store(out, (row + 2) * width + column, c)
            store(out, (row + 3) * width + column, d)


@kernel()
def _read(source: Columns, start: int, rows: int, head: int, size: int, turns: Array, out: Array) -> None:
    array, stride, offset = source
    for row in range(rows):
        for column in range(0, size, LANES):
            value = load(array, (start + row) * stride + offset + head * size + column)
            if len(turns):
                at = 2 * row * size + column
                value = value * load(turns, at) + swap_neighbours(value) * load(turns, at + size)
            store(out, row * size + column, value)


@kernel()
def _write(target: Columns, start: int, rows: int, head: int, size: int, turns: Array, values: Array) -> None:
    array, stride, offset = target
    for row in range(rows):
        for column in range(0, size, LANES):
            value = load(values, row * size + column)
            if len(turns):
                at = 2 * row * size + column
                value = value * load(turns, at) - swap_neighbours(value) * load(turns, at + size)
            store(array, (start + row) * stride + offset + head * size + column, value)


@kernel()
def _dot_rows(left: Array, right: Array, rows: int, others: int, size: int, work: Array, out: Array) -> None:
    """`out = left @ right.T`, with rows padded to whole lanes."""
    width = _padded(others)
    for row in range(others):
        for column in range(size):
            work[np.uintp(column * width + row)] = right[np.uintp(row * size + column)]
    _product(left, size, 1, work, out, rows, size, width)


@kernel(error_model="numpy")
def _softmax(scores: Array, rows: int, keys: int, size: int, causal: bool) -> None:
    width, scale = _padded(keys), splat(1 / math.sqrt(size))
    for row in range(rows):
        start = row * width
        end = start + (row + 1 if causal else keys)
        peaks, masses = splat(-np.inf), splat(0)
        for at in range(start, end, LANES):
            peaks = maximum(peaks, first(end - at, load(scores, at), peaks))
        peak = splat(largest(peaks))
        for at in range(start, start + width, LANES):
            mass = first(end - at, exp((load(scores, at) - peak) * scale), splat(0))
            store(scores, at, mass)
            masses = masses + mass
        share = splat(1 / total(masses))
        for at in range(start, end, LANES):
            store(scores, at, load(scores, at) * share)


@kernel(error_model="numpy")
def _softmax_backward(weights: Array, gradient: Array, rows: int, width: int, size: int) -> None:
    scale = splat(1 / math.sqrt(size))
    for start in range(0, rows * width, width):
        products = splat(0)
        for at in range(start, start + width, LANES):
            products = products + load(weights, at) * load(gradient, at)
        mean = splat(total(products))
        for at in range(start, start + width, LANES):
            store(gradient, at, load(weights, at) * (load(gradient, at) - mean) * scale)


@kernel()
def _attend_head(
    inputs: tuple[Columns, Columns, Columns],
    gradients: tuple[Columns, Columns, Columns],
    output: Columns,
    query_starts: Array,
    key_starts: Array,
    longest: int,
    head: int,
    size: int,
    turns: Array,
    causal: bool,
    backward: bool,
) -> None:
    room, straight = _padded(longest), turns[:0]
    vectors, squares = np.zeros((5, room * size), np.float32), np.zeros((2, room * room), np.float32)
    query, key, value, incoming, work = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    weights, d_weights = squares[0], squares[1]
    one: Any = np.intp(1)  # A literal would make Numba compile `_product` once more.
    for sentence in range(len(query_starts) - 1):
        query_start, key_start = query_starts[sentence], key_starts[sentence]
        rows, keys = query_starts[sentence + 1] - query_start, key_starts[sentence + 1] - key_start
        width = _padded(keys)
        _read(inputs[0], query_start, rows, head, size, turns, query)
        _read(inputs[1], key_start, keys, head, size, turns, key)
        _read(inputs[2], key_start, keys, head, size, straight, value)
        _dot_rows(query, key, rows, keys, size, work, weights)
        _softmax(weights, rows, keys, size, causal)
        if not backward:
            _product(weights, width, one, value, work, rows, keys, size)
            _write(output, query_start, rows, head, size, straight, work)
            continue
        _read(output, query_start, rows, head, size, straight, incoming)
        _product(weights, one, width, incoming, work, keys, rows, size)
        _write(gradients[2], key_start, keys, head, size, straight, work)
        _dot_rows(incoming, value, rows, keys, size, work, d_weights)
        _softmax_backward(weights, d_weights, rows, width, size)
        _product(d_weights, width, one, key, work, rows, keys, size)
        _write(gradients[0], query_start, rows, head, size, turns, work)
        _product(d_weights, one, width, query, work, keys, rows, size)
        _write(gradients[1], key_start, keys, head, size, turns, work)


@kernel(parallel=True)
def attend(
    queries: Array,
    memory: Array,
    d_queries: Array,
    d_memory: Array,
    output: Array,
    query_starts: Array,
    key_starts: Array,
    shape: tuple[int, int, int, int, int],
    turns: Array,
    causal: bool,
    backward: bool,
) -> None:
    """Fill `output` or, going backward, read its gradient there and fill `d_queries` and `d_memory`.

    A row of `queries` begins with the query, and a row of `memory` ends with the key and the value.
    """
    width, heads, query_stride, memory_stride, longest = shape
    query_at, key_at, value_at = width - width, memory_stride - 2 * width, memory_stride - width
    sentences = len(query_starts) - 1
    blocks = min(sentences, 8)
    # Threads take runs of tasks, so each gets the same sentences under other heads: an even load.
    for task in prange(heads * blocks):
        signed: Any = np.intp(task)
        head, block = signed // blocks, signed % blocks
        low, high = block * sentences // blocks, (block + 1) * sentences // blocks + 1
        _attend_head(
            (
                (queries, query_stride, query_at),
                (memory, memory_stride, key_at),
                (memory, memory_stride, value_at),
            ),
            (
                (d_queries, query_stride, query_at),
                (d_memory, memory_stride, key_at),
                (d_memory, memory_stride, value_at),
            ),
            (output, width, query_at),
            query_starts[low:high],
            key_starts[low:high],
            longest,
            head,
            width // heads,
            turns,
            causal,
            backward,
        )
