"""How much each pair looks like a translation, by a lexicon learned from the other pairs.

A lexicon that had seen a pair would vouch for it, right or wrong, so the pairs are dealt into folds and
each fold is scored by the rest. Every source is also scored against another pair's target. These *decoys*
show what a wrong pair looks like in this very corpus, so no threshold has to be known beforehand.
"""

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus.filters import LengthRatio
from ulimi.lexicon import Sequences, Table
from ulimi.lexicon.alignment import MOST_CELLS
from ulimi.lexicon.sequences import Ints

Floats = NDArray[np.float64]

LEAST_PAIRS = 300
FOLD_BUDGET = 50_000  # Pairs over all folds: a small corpus can spare fewer, and affords more folds.
MOST_UNITS = 150  # Of a line, since the cost is quadratic.


def features(
    source: Sequences, target: Sequences, numerals: NDArray[np.bool_], sizes: Ints, ratio: LengthRatio
) -> tuple[Floats, Floats]:
    """A row of features for each pair, and one for each decoy.

    Both sides number their units alike. `sizes` holds the letters of each source, and of each target.
    """
    source, target = _shortened(source), _shortened(target)
    count = len(source)
    folds = int(np.clip(FOLD_BUDGET // count + 1, 2, 8))
    random = np.random.default_rng(0)
    fold_of = random.permutation(count) % folds
    rarity = np.log(count / (np.maximum(source.counts, target.counts) + 1)).clip(0)
    result = np.empty((2, count, 7))
    for fold in range(folds):
        held, others = np.flatnonzero(fold_of == fold), random.permutation(np.flatnonzero(fold_of != fold))
        learned = np.sort(others[np.cumsum(source.lengths[others] * target.lengths[others]) <= MOST_CELLS])
        rows, partners = np.tile(held, 2), np.concatenate([held, _decoys(held, sizes, ratio)])
        left, right = source.take(rows), target.take(partners)
        known = source.take(learned), target.take(learned)
        evidence = Table.learn(*known).evidence(left, right) + Table.learn(*known[::-1]).evidence(right, left)
        size = np.sqrt(left.lengths + right.lengths + 1)
        shared = _shared(left, right)
        shared_numerals = shared.sums(numerals[shared.ids])
        lone_numerals = left.sums(numerals[left.ids]) + right.sums(numerals[right.ids]) - 2 * shared_numerals
        columns = [
            evidence / size,
            np.sqrt(shared.sums(rarity[shared.ids])),
            np.sqrt(lone_numerals),
            np.abs(np.log(ratio.of(sizes[0, rows], sizes[1, partners]))),
            size / 5,
            1 / size,
            np.ones(len(rows)),
        ]
        result[:, held] = np.stack(columns, axis=1).reshape(2, len(held), -1)
    return result[0], result[1]


def _decoys(rows: Ints, sizes: Ints, ratio: LengthRatio) -> Ints:
    """For each row, a target like that of a real slip: from nearby, and long enough to have come this far."""
    partners = np.roll(rows, 1)
    for distance in range(2, min(12, len(rows))):
        uneven = ratio.rejects(sizes[0, rows], sizes[1, partners])
        partners[uneven] = np.roll(rows, distance)[uneven]
    return partners


def _shortened(lines: Sequences) -> Sequences:
    if lines.lengths.max() <= MOST_UNITS:
        return lines
    return lines.where(np.arange(len(lines.ids)) - lines.starts[lines.rows] < MOST_UNITS)


def _shared(left: Sequences, right: Sequences) -> Sequences:
    """The units on both sides of each pair: names, numbers and loans, which no lexicon need know."""
    codes = [2 * (side.rows.astype(np.int64) * side.size + side.ids) for side in (left, right)]
    merged = np.sort(np.concatenate([codes[0], codes[1] + 1]))
    both = merged[:-1][(np.diff(merged) == 1) & (merged[:-1] % 2 == 0)] // 2
    return Sequences.of_lengths(
        both % left.size, np.bincount(both // left.size, minlength=len(left)), left.size
    )
