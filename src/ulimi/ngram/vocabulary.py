"""Words to ids, straight from UTF-8. The table is plain arrays, so a saved one is ready once it is mapped."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from ulimi.jit import Array, lazy_kernel

PAD, UNK, BOS, EOS = range(4)  # As a segmenter numbers them.
CONTROLS = 4

_BLOCK_LINES, _BLOCK_BYTES = 4096, 1 << 18  # So much text stays in the processor's cache.
_NEWLINE, _SPACE, _TAB, _RETURN = b"\n \t\r"


@dataclass
class Vocabulary:
    """Word `i` is `letters[bounds[i] : bounds[i + 1]]`. The controls are empty, so no text can spell one."""

    letters: Array = field(default_factory=lambda: np.zeros(0, np.uint8))
    bounds: Array = field(default_factory=lambda: np.zeros(CONTROLS + 1, np.int64))
    # Open addressing. A slot is a word's 31-bit hash above its id, or 0.
    slots: Array = field(default_factory=lambda: np.zeros(2, np.int64))

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        vocabulary = cls()
        vocabulary.add([" ".join(words)])
        return vocabulary

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def words(self, ids: Array | None = None) -> list[str]:
        letters, bounds = self.letters.tobytes(), self.bounds
        spans = (
            pairwise(bounds.tolist()) if ids is None else np.stack([bounds[ids], bounds[ids + 1]], 1).tolist()
        )
        return [letters[start:end].decode() for start, end in spans]

    def number(self, lines: Sequence[str]) -> Array:
        """The text of `lines`, whose words lie between spaces, with `UNK` for a word that is not here."""
        return _joined(map(self.number_block, _blocks(lines)))

    def number_block(self, block: Array) -> Array:
        """The same of whole lines of UTF-8."""
        return self.find(block, *split(block))

    def find(self, data: Array, starts: Array, ends: Array, hashes: Array) -> Array:
        """The ids of fields that `split` found."""
        return _number(data, starts, ends, hashes, self.letters, self.bounds, self.slots, 0)[0]

    def ids_in(self, other: "Vocabulary") -> Array:
        """For each id here, the same word's id there."""
        ids = other.number([" ".join(self.words())])[:-1]
        return np.concatenate([np.arange(CONTROLS, dtype=np.int32), ids])

    def add(self, lines: Sequence[str]) -> Array:
        """The same as `number`, but a new word gets the next id."""
        size, blocks = len(self), []
        for block in _blocks(lines):
            starts, ends, hashes = split(block)
            self.letters = _with_room(self.letters, self.bounds[size] + len(block))
            self.bounds = _with_room(self.bounds, size + len(starts) + 1)
            if len(self.slots) < 2 * (size + len(starts)):
                self.slots = _rehashed(self.slots, 4 * (size + len(starts)))
            ids, size = _number(block, starts, ends, hashes, self.letters, self.bounds, self.slots, size)
            blocks.append(ids)
        self.letters, self.bounds = self.letters[: self.bounds[size]], self.bounds[: size + 1]
        self.slots = _rehashed(self.slots, 2 * size)
        return _joined(blocks)


def cut_at_lines(data: bytes, start: int, end: int) -> Iterator[tuple[int, Array]]:
    """Blocks of whole lines, each with its offset. `data[end - 1]` ends a line."""
    while start < end:
        stop = data.index(b"\n", min(start + _BLOCK_BYTES, end - 1)) + 1
        yield start, np.frombuffer(data, np.uint8, stop - start, start)
        start = stop


def _blocks(lines: Sequence[str]) -> Iterator[Array]:
    for start in range(0, len(lines), _BLOCK_LINES):
        yield np.frombuffer("\n".join([*lines[start : start + _BLOCK_LINES], ""]).encode(), np.uint8)


def _joined(blocks: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int32), *blocks])


def _with_room(array: Array, length: int) -> Array:
    return array if len(array) >= length else np.concatenate([array, np.zeros(length, array.dtype)])


@lazy_kernel(items="data")
def split(data: Array) -> tuple[Array, Array, Array]:
    """The start, end and hash of each field of whole lines. A line's end is an empty field."""
    starts, ends, hashes = np.empty((3, len(data) + 1), np.int64)
    fields = start = 0
    state = np.uint64(0)
    for at in range(len(data)):
        byte = data[at]
        if byte > _SPACE or byte not in (_SPACE, _NEWLINE, _TAB, _RETURN):
            state = (state + np.uint64(byte) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
            continue
        if at > start:
            mixed = (state ^ state >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
            starts[fields], ends[fields], hashes[fields] = start, at, mixed >> np.uint64(33)
            fields += 1
        if byte == _NEWLINE:
            starts[fields], ends[fields], hashes[fields] = at, at, 0
            fields += 1
        start, state = at + 1, np.uint64(0)
    return starts[:fields], ends[:fields], hashes[:fields]


@lazy_kernel(items="starts")
def _number(
    data: Array,
    starts: Array,
    ends: Array,
    hashes: Array,
    letters: Array,
    bounds: Array,
    slots: Array,
    size: int,
) -> tuple[Array, int]:
    """Each field's id, and the new size. A `size` of 0 adds nothing."""
    mask = len(slots) - 1
    ids = np.empty(len(starts), np.int32)
    # Branchless passes over a few fields bring their memory in together, not one miss after another.
    for first in range(0, len(starts), 256):
        last = min(first + 256, len(starts))
        for index in range(first, last):
            ids[index] = slots[hashes[index] & mask] & 0x7FFFFFFF
        for index in range(first, last if len(letters) else first):
            ids[index] = letters[min(bounds[ids[index]], len(letters) - 1)]
        for index in range(first, last):
            start, length, slot = starts[index], ends[index] - starts[index], hashes[index] & mask
            word = UNK if length else EOS
            while word == UNK and slots[slot]:
                other = slots[slot] & 0x7FFFFFFF
                if slots[slot] >> 32 == hashes[index] and bounds[other + 1] - bounds[other] == length:
                    differences, there = 0, bounds[other]
                    for at in range(length):
                        differences |= letters[np.uint64(there + at)] ^ data[np.uint64(start + at)]
                    word = UNK if differences else other
                slot = (slot + 1) & mask
            if word == UNK and size:
                word, size = size, size + 1
                for at in range(length):
                    letters[bounds[word] + at] = data[start + at]
                bounds[size], slots[slot] = bounds[word] + length, hashes[index] << 32 | word
            ids[index] = word
    return ids, size


@lazy_kernel(items="old")
def _rehashed(old: Array, least: int) -> Array:
    length = 2
    while length < least:
        length *= 2
    slots = np.zeros(length, np.int64)
    for entry in old:
        if entry:
            slot = (entry >> 32) & (length - 1)
            while slots[slot]:
                slot = (slot + 1) & (length - 1)
            slots[slot] = entry
    return slots
