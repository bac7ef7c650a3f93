"""Words as arrays, in which any stretch of letters has a key that takes one multiplication to find."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ulimi.jit import Array, kernel
from ulimi.segment.base import GRAPHEME

# Splitting takes time quadratic in a word's length, so longer runs of letters are not learned from.
LONGEST_WORD = 100

_BASE = 0x9E3779B97F4A7C15
POWERS = np.array([pow(_BASE, power, 2**64) for power in range(LONGEST_WORD + 1)], np.uint64)


class Letters(NamedTuple):
    points: Array  # Every word's code points, end to end.
    bounds: Array
    may_cut: Array  # Whether a grapheme begins at each position.
    sums: Array  # The polynomial hash of everything before each position.


def letters_of(words: Sequence[str]) -> Letters:
    points = np.frombuffer("".join(words).encode("utf-32-le"), np.int32).copy()
    bounds = np.cumsum([0, *map(len, words)])
    may_cut = np.ones(len(points) + 1, bool)
    for index in [index for index, word in enumerate(words) if not word.isascii()]:
        for grapheme in GRAPHEME.finditer(words[index]):
            if len(grapheme[0]) > 1:
                may_cut[bounds[index] + grapheme.start() + 1 : bounds[index] + grapheme.end()] = False
    return Letters(points, bounds, may_cut, _running_sums(points))


def cut(words: Sequence[str], bounds: Array, begins: Array) -> list[list[str]]:
    """Each word's morphs, given the positions at which one `begins`."""
    text, starts = "".join(words), np.flatnonzero(begins)
    morphs = [text[start:end] for start, end in pairwise([*starts.tolist(), len(text)])]
    return [morphs[low:high] for low, high in pairwise(np.searchsorted(starts, bounds).tolist())]


@kernel()
def _running_sums(points: Array) -> Array:
    sums = np.zeros(len(points) + 1, np.uint64)
    for at, point in enumerate(points):
        sums[at + 1] = (sums[at] + np.uint64(point + 1)) * np.uint64(_BASE)
    return sums


@kernel(inline="always")
def key_of(sums: Array, start: int, end: int) -> int:
    """Never 0, which marks an empty slot. Two of a million morphs share a key once in ten million runs."""
    key = sums[end] - sums[start] * POWERS[end - start]
    return np.int64(key ^ key >> np.uint64(31) | np.uint64(1) << np.uint64(63))  # type: ignore[return-value]


@kernel(inline="always")
def slot_of(table: Array, key: int) -> int:
    """The row whose first column is `key`, or the empty one where it would go."""
    slot = key & (len(table) - 1)
    while table[slot, 0] and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot
