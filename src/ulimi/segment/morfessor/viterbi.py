"""The likeliest morphs of words that training did not see."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ulimi.jit import Array, kernel
from ulimi.segment.morfessor.letters import LONGEST_WORD, cut, key_of, letters_of, slot_of

_UNKNOWN_GRAPHEME = 1e6  # nats: used only where no morph will do


class Viterbi:
    def __init__(self, counts: Mapping[str, int], word_tokens: int) -> None:
        morphs = [morph for morph in counts if len(morph) <= LONGEST_WORD]
        _, bounds, _, sums = letters_of(morphs)
        self._table = _table(sums, bounds)
        self._costs = math.log(sum(counts.values()) + word_tokens) - np.log(
            [counts[morph] for morph in morphs]
        )
        self._longest = max(map(len, morphs), default=1)

    def cut(self, words: Sequence[str]) -> list[list[str]]:
        _, bounds, may_cut, sums = letters_of(words)
        return cut(
            words, bounds, _morph_starts(self._table, self._costs, self._longest, sums, may_cut, bounds)
        )


@kernel()
def _table(sums: Array, bounds: Array) -> Array:
    """Rows of a morph's key and its number."""
    table = np.zeros((2 ** math.ceil(math.log2(4 * len(bounds))), 2), np.int64)
    for morph in range(len(bounds) - 1):
        key = key_of(sums, bounds[morph], bounds[morph + 1])
        slot = slot_of(table, key)
        table[slot, 0], table[slot, 1] = key, morph
    return table


@kernel()
def _morph_starts(
    table: Array, costs: Array, longest: int, sums: Array, may_cut: Array, bounds: Array
) -> Array:
    begins = np.zeros(bounds[-1], np.bool_)
    best, came_from = np.zeros(len(sums)), np.zeros(len(sums), np.int64)
    for word in range(len(bounds) - 1):
        first = grapheme = bounds[word]
        best[first] = 0
        for end in range(first + 1, bounds[word + 1] + 1):
            if not may_cut[end]:
                continue
            best[end], came_from[end], grapheme = best[grapheme] + _UNKNOWN_GRAPHEME, grapheme, end
            for start in range(max(first, end - longest), end):
                slot = slot_of(table, key_of(sums, start, end))
                if may_cut[start] and table[slot, 0] and best[start] + costs[table[slot, 1]] < best[end]:
                    best[end], came_from[end] = best[start] + costs[table[slot, 1]], start
        end = bounds[word + 1]
        while end > first:
            end = came_from[end]
            begins[end] = True
    return begins
