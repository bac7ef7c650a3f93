"""One compiled pass over the characters of many lines."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel
from ulimi.text import match_key

Counts = NDArray[np.int32]
Keys = NDArray[np.uint64]
Points = NDArray[np.uint32]

SPACE, SIGN, LETTER, DIGIT, MARK = range(5)

_KINDS = {"L": LETTER, "N": DIGIT, "M": MARK}
_BASE = 0x9E3779B97F4A7C15
_CODE_POINTS = 0x110000
_WINDOW_TABLE_BITS = 12
_CHUNK_LINES = 2048  # Their code points stay in the processor's cache.


class _Alphabet(NamedTuple):
    """By code point. A character takes a key to `key * factor + term`, whatever it folds to."""

    kinds: NDArray[np.uint8]
    factors: Keys
    terms: Keys

    def learn(self, point: int) -> None:
        character = chr(point)
        kind = SPACE if character.isspace() else _KINDS.get(unicodedata.category(character)[0], SIGN)
        factor, term = 1, 0
        # A mark needs a letter before it to count.
        for part in unicodedata.normalize("NFD", match_key(f"0{character}"))[1:]:
            factor, term = factor * _BASE % 2**64, (term * _BASE + ord(part)) % 2**64
        self.kinds[point], self.factors[point], self.terms[point] = kind, factor, term


def scan(lines: Sequence[str], find_repeats: bool) -> tuple[Counts, Keys]:
    """Five rows of counts, in the order of `Measures`, and the keys."""
    alphabet = _Alphabet(np.zeros(_CODE_POINTS, np.uint8), *np.zeros((2, _CODE_POINTS), np.uint64))
    seen = np.zeros(_CODE_POINTS, np.bool_)
    new = np.empty(_CODE_POINTS, np.uint32)
    windows = np.zeros(1 << _WINDOW_TABLE_BITS, np.uint64)
    counts, keys = np.zeros((5, len(lines)), np.int32), np.zeros(len(lines), np.uint64)
    for first in range(0, len(lines), _CHUNK_LINES):
        chunk = lines[first : first + _CHUNK_LINES]
        points = np.frombuffer("".join(chunk).encode("utf-32-le", "surrogatepass"), np.uint32)
        for point in new[: _find_new(points, seen, new)].tolist():
            alphabet.learn(point)
        lengths = np.fromiter(map(len, chunk), np.uint64, len(chunk))
        _count(points, lengths, alphabet, first, counts, keys)
        if find_repeats:
            _count_repeats(points, lengths, alphabet, first, windows, counts[4])
    return counts, keys


@kernel()
def _find_new(points: Points, seen: NDArray[np.bool_], new: Points) -> int:
    count = 0
    for point in points:
        if not seen[point]:
            seen[point] = True
            new[count] = point
            count += 1
    return count


@kernel()
def _count(
    points: Points, lengths: Keys, alphabet: _Alphabet, first: int, counts: Counts, keys: Keys
) -> None:
    kinds, factors, terms = alphabet
    start = np.uint64(0)
    for row, length in enumerate(lengths, first):
        words = signs = letters = digits = 0
        key, before = np.uint64(0), SPACE
        # Arithmetic on the comparisons, since branches on them would be mispredicted at every word.
        for at in range(start, start + length):
            point = points[at]
            kind = kinds[point]
            words += (before == SPACE) & (kind != SPACE)
            if (kind == MARK) & (before <= SIGN):  # On no letter, as after an emoji.
                before = SIGN
                continue
            signs += kind == SIGN
            letters += kind == LETTER
            digits += kind == DIGIT
            key, before = key * factors[point] + terms[point], kind
        start += length
        counts[0, row], counts[1, row], counts[2, row], counts[3, row] = words, signs, letters, digits
        keys[row] = key


@kernel()
def _count_repeats(
    points: Points, lengths: Keys, alphabet: _Alphabet, first: int, windows: Keys, repeats: Counts
) -> None:
    start = np.uint64(0)
    for row, length in enumerate(lengths, first):
        window, count = np.uint64(0), 0
        for at in range(start, start + length):
            if alphabet.kinds[points[at]] == LETTER:
                # Each letter pushes a byte into the window, so it holds the last eight.
                window = window << np.uint64(8) | (alphabet.terms[points[at]] & np.uint64(255))
                # With the row in the stamp, the table need not be cleared between lines.
                stamp = (window + np.uint64(row + 1) * np.uint64(_BASE)) * np.uint64(_BASE)
                slot = stamp >> np.uint64(64 - _WINDOW_TABLE_BITS)
                count += windows[slot] == stamp
                windows[slot] = stamp
        start += length
        repeats[row] = count
