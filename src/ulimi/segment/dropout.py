"""BPE dropout (Provilkov, Emelianenko and Voita, 2020), as a pure function of its seed.

SentencePiece's own sampling draws from a hidden generator, so a resumed run could not equal an unbroken one.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel

Ints = NDArray[np.int32]

# Merged pieces are numbered in the order they were learned, so the best merge is the lowest id.
_NONE = np.iinfo(np.int32).max
# Merging is quadratic in a word's length, so text without spaces gets one more random cut this often.
_LONGEST_WORD = 256
_SPACE, _CODE_POINTS = ord(" "), 0x110000


class MergeTable:
    def __init__(self, ids: Mapping[str, int], first_byte: int) -> None:
        self._first_byte = first_byte
        self._characters = np.full(_CODE_POINTS, _NONE, np.int32)
        merges = []
        for text, piece in ids.items():
            if len(text) == 1:
                self._characters[ord(text)] = piece
            # As in SentencePiece, any two pieces that spell a third can merge into it.
            halves = ((text[:cut], text[cut:]) for cut in range(1, len(text)))
            merges += [
                (ids[left], ids[right], piece) for left, right in halves if left in ids and right in ids
            ]
        self._table = _hash_table(np.array(merges, np.int32).reshape(-1, 3))

    def sample(self, texts: list[str], dropout: float, seed: int) -> list[list[int]]:
        text = "".join(texts)
        ids, ends = _sample(
            np.frombuffer(text.encode("utf-32-le"), np.int32),
            np.frombuffer(text.encode(), np.uint8),
            np.cumsum([0, *map(len, texts)]),
            self._characters,
            self._first_byte,
            self._table,
            float(dropout),
            np.random.default_rng(seed),
        )
        flat = ids.tolist()
        return [flat[start:end] for start, end in pairwise(ends.tolist())]


@kernel(inline="always")
def _slot(table: Ints, left: int, right: int) -> int:
    """The row that holds this pair, or the empty one where it would go."""
    mask = len(table) - 1
    slot = (left * 0x9E3779B1 + right * 0x85EBCA77) >> 12 & mask
    while table[slot, 2] != _NONE and (table[slot, 0] != left or table[slot, 1] != right):
        slot = (slot + 1) & mask
    return slot


@kernel()
def _hash_table(merges: Ints) -> Ints:
    """Rows of (left, right, merged), mostly empty so that a search ends at once."""
    slots = 2
    while slots < 4 * len(merges):
        slots *= 2
    table = np.full((slots, 3), _NONE, np.int32)
    for merge in merges:
        table[_slot(table, merge[0], merge[1])] = merge
    return table


@kernel(inline="always")
def _merge_word(
    ids: Ints, start: int, end: int, table: Ints, merged: Ints, dropout: float, random: np.random.Generator
) -> int:
    """Merges `ids[start:end]` in place and returns its new end. `merged` is room for each pair's result."""
    pairs = end - start - 1
    for pair in range(pairs):
        merged[pair] = table[_slot(table, ids[start + pair], ids[start + pair + 1]), 2]
    # Candidates are tried best first, by (id, position), and the first not dropped is the best that survives.
    dropped = -1
    while True:
        best = _NONE * _LONGEST_WORD
        for pair in range(pairs):
            rank = merged[pair] * _LONGEST_WORD + pair
            best = min(best, rank) if rank > dropped else best
        if best == _NONE * _LONGEST_WORD:
            return start + pairs + 1
        if random.random() < dropout:
            dropped = best
            continue
        dropped = -1
        piece, at = best // _LONGEST_WORD, best % _LONGEST_WORD
        ids[start + at] = piece
        pairs -= 1
        for pair in range(at, pairs):
            ids[start + pair + 1] = ids[start + pair + 2]
            merged[pair] = merged[pair + 1]
        if at > 0:
            merged[at - 1] = table[_slot(table, ids[start + at - 1], piece), 2]
        if at < pairs:
            merged[at] = table[_slot(table, piece, ids[start + at + 1]), 2]


@kernel()
def _sample(
    code_points: Ints,
    utf8: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    characters: Ints,
    first_byte: int,
    table: Ints,
    dropout: float,
    random: np.random.Generator,
) -> tuple[Ints, NDArray[np.int64]]:
    """All lines' ids end to end, and the bounds of each line among them."""
    ids = np.empty(len(utf8), np.int32)
    merged = np.empty(_LONGEST_WORD, np.int32)
    ends = np.zeros_like(bounds)
    end = byte = 0
    for line in range(1, len(bounds)):
        start = end
        for at in range(bounds[line - 1], bounds[line]):
            code = code_points[at]
            width = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            if characters[code] == _NONE:
                for offset in range(width):
                    ids[end + offset] = first_byte + utf8[byte + offset]
                end += width
            else:
                ids[end] = characters[code]
                end += 1
            byte += width
            if at + 1 == bounds[line] or code_points[at + 1] == _SPACE or end - start >= _LONGEST_WORD - 4:
                start = end = _merge_word(ids, start, end, table, merged, dropout, random)
        ends[line] = end
    return ids[:end], ends
