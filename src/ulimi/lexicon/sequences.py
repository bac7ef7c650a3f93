"""Lines as flat arrays of numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]


@dataclass(frozen=True)
class Sequences:
    """Row `i` is `ids[starts[i]:starts[i + 1]]`, and every id is below `size`."""

    ids: Ints
    starts: Ints
    size: int

    @classmethod
    def of_lengths(cls, ids: Ints, lengths: Ints, size: int) -> Self:
        return cls(ids.astype(np.int32), np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]), size)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[int]], size: int) -> Self:
        return cls.of_lengths(np.fromiter(chain(*rows), np.int32), np.array(list(map(len, rows))), size)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> Ints:
        """The row of each id."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @cached_property
    def places(self) -> NDArray[np.float32]:
        """How far along its row each id is, from 0 to 1."""
        rows = self.rows
        return ((np.arange(len(rows)) - self.starts[rows] + 0.5) / self.lengths[rows]).astype(np.float32)

    @property
    def counts(self) -> Ints:
        """How often each id occurs."""
        return np.bincount(self.ids, minlength=self.size)

    def take(self, rows: Ints) -> "Sequences":
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - (np.cumsum(lengths) - lengths)
        places = np.arange(lengths.sum()) + np.repeat(shifts, lengths)
        return Sequences.of_lengths(self.ids[places], lengths, self.size)

    def expand(self, parts: "Sequences") -> "Sequences":
        """Each id replaced by that row of `parts`."""
        expanded = parts.take(self.ids)
        return Sequences(expanded.ids, expanded.starts[self.starts], parts.size)

    def where(self, keep: NDArray[np.bool_]) -> "Sequences":
        """Only the places in `ids` that `keep` marks."""
        kept_before = np.concatenate([[0], np.cumsum(keep)])
        return Sequences(self.ids[keep], kept_before[self.starts], self.size)

    def sums(self, values: NDArray[np.number | np.bool_]) -> NDArray[np.float64]:
        """For each row, the sum of `values`, which has one entry for each place in `ids`."""
        filled = np.flatnonzero(self.lengths)  # reduceat cannot sum an empty row.
        sums = np.zeros(len(self))
        sums[filled] = np.add.reduceat(values, self.starts[filled], dtype=np.float64)
        return sums


def number(rows: Iterable[list[str]]) -> tuple[Sequences, list[str]]:
    """Rows of strings as numbers, and the string of each number."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    ids: list[int] = []
    starts = [0]
    for row in rows:
        ids += map(numbers.__getitem__, row)
        starts.append(len(ids))
    return Sequences(np.array(ids, np.int32), np.array(starts, np.int64), len(numbers)), list(numbers)
