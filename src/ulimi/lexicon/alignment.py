"""Word-translation probabilities: IBM Model 1, smoothed, with a mild preference for the diagonal."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ulimi.lexicon.sequences import Ints, Sequences

Floats = NDArray[np.float32]

NULL = 0.2  # The weight of "translates nothing", against all the source words together.
TRUST = 0.8  # The share of a translation's words that its source is expected to explain.
MOST_CELLS = 40_000_000  # Source words times target words, summed over the pairs: what learning can afford.
TINY = np.float32(1e-20)


@dataclass(frozen=True)
class Table:
    """P(target word | source word): a sparse row, plus `unsure` times the target word's frequency."""

    rows: Sequences
    probabilities: Floats
    unsure: Floats
    target_counts: Ints

    @classmethod
    def learn(cls, source: Sequences, target: Sequences, iterations: int = 3) -> Self:
        from ulimi.lexicon import kernels  # Numba takes a third of a second to import.

        sources, targets, counts = kernels.Sources.of(source), kernels.Targets.of(target), target.counts
        frequencies = (counts / max(len(target.ids), 1)).astype(np.float32)[target.ids]
        cells = np.empty(source.lengths @ target.lengths, np.float32)
        row = np.zeros(target.size, np.float32)
        nearness = np.zeros_like(frequencies)
        kernels.start(sources, targets, cells, nearness)
        explained = nearness
        for _ in range(iterations - 1):
            scales, explained = 1 / (explained + TINY), NULL * nearness * frequencies
            kernels.iterate(sources, targets, cells, scales, frequencies, row, explained)
        ids, probabilities = np.empty(len(cells), np.int32), np.empty_like(cells)
        starts, unsure = np.zeros(source.size + 1, np.int64), np.empty(source.size, np.float32)
        kernels.collect(
            sources, targets, cells, 1 / (explained + TINY), row, starts, ids, probabilities, unsure
        )
        rows = Sequences(ids[: starts[-1]].copy(), starts, target.size)
        return cls(rows, probabilities[: starts[-1]].copy(), unsure, counts)

    def evidence(self, source: Sequences, target: Sequences) -> NDArray[np.float64]:
        """For each pair, log P(target | source) - log P(target). Zero means that the table cannot tell."""
        from ulimi.lexicon import kernels

        counts = self.target_counts[target.ids]
        explained, unsure, nearness = sums = np.zeros((3, len(counts)), np.float32)
        row = np.zeros(target.size, np.float32)
        table = self.rows.starts, self.rows.ids, self.probabilities, self.unsure
        kernels.explain(kernels.Sources.of(source), kernels.Targets.of(target), *table, row, sums)
        lift = (explained * (self.target_counts.sum() / np.maximum(counts, 1)) + unsure + TINY) / (
            nearness + TINY
        )
        # The fewer times a word was seen, the less its absence from a row means.
        trust = TRUST * counts / (counts + kernels.PRIOR)
        return target.sums(np.log1p(trust * (lift - 1)))
