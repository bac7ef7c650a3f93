"""The compiled loops of word alignment.

The work goes one source word at a time, so the only dense table is that word's row, which stays in the
processor's cache. A *cell* is one source word of a pair against one of its target words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel
from ulimi.lexicon.sequences import Ints, Sequences

Floats = NDArray[np.float32]

PRIOR = 3.0  # Imagined sightings in which a word translates to anything, so that one sighting proves little.
DIAGONAL = 30.0  # A link across half the line weighs about a ninth of one straight across.
SMALLEST = 1e-4  # Probabilities below this are not stored.


class Targets(NamedTuple):
    """Target lines, with each word's place in its line from 0 to 1."""

    # Unsigned indices spare Numba a test for negative ones in every cell.
    ids: NDArray[np.uint32]
    starts: NDArray[np.uint64]
    places: Floats

    @classmethod
    def of(cls, lines: Sequences) -> "Targets":
        return cls(lines.ids.astype(np.uint32), lines.starts.astype(np.uint64), lines.places)


class Sources(NamedTuple):
    """Source lines turned inside out: for each word, the pairs that hold it and its place in them."""

    starts: Ints
    pairs: Ints
    places: Floats

    @classmethod
    def of(cls, lines: Sequences) -> "Sources":
        order = np.sort(lines.ids.astype(np.int64) << 32 | np.arange(len(lines.ids))) & 0xFFFFFFFF
        starts = np.concatenate([[0], np.cumsum(lines.counts)])
        return cls(starts, lines.rows[order], lines.places[order])


@kernel(fastmath=True, error_model="numpy")
def _near(here: np.float32, there: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + np.float32(DIAGONAL) * (here - there) * (here - there))


@kernel(fastmath=True)
def start(sources: Sources, targets: Targets, cells: Floats, nearness: Floats) -> None:
    cell = np.uint64(0)
    for at, pair in enumerate(sources.pairs):
        for j in range(targets.starts[pair], targets.starts[pair + 1]):
            cells[cell] = _near(sources.places[at], targets.places[j])
            nearness[j] += cells[cell]
            cell += np.uint64(1)


@kernel(fastmath=True)
def _tally(pairs: Ints, targets: Targets, cells: Floats, scales: Floats, row: Floats) -> float:
    """Add one source word's expected counts to `row`, and return their sum."""
    total, cell = 0.0, np.uint64(0)
    for pair in pairs:
        for j in range(targets.starts[pair], targets.starts[pair + 1]):
            count = cells[cell] * scales[j]
            row[targets.ids[j]] += count
            total += count
            cell += np.uint64(1)
    return total


@kernel(fastmath=True, error_model="numpy")
def iterate(
    sources: Sources,
    targets: Targets,
    cells: Floats,
    scales: Floats,
    frequencies: Floats,
    row: Floats,
    explained: Floats,
) -> None:
    cell = np.uint64(0)
    for word in range(len(sources.starts) - 1):
        first, last = sources.starts[word], sources.starts[word + 1]
        pairs = sources.pairs[first:last]
        share = np.float32(1 / (_tally(pairs, targets, cells[cell:], scales, row) + PRIOR))
        for at, pair in enumerate(pairs):
            for j in range(targets.starts[pair], targets.starts[pair + 1]):
                probability = (row[targets.ids[j]] + np.float32(PRIOR) * frequencies[j]) * share
                cells[cell] = probability * _near(sources.places[first + at], targets.places[j])
                explained[j] += cells[cell]
                cell += np.uint64(1)
        for pair in pairs:
            for j in range(targets.starts[pair], targets.starts[pair + 1]):
                row[targets.ids[j]] = 0


@kernel(fastmath=True, error_model="numpy")
def collect(
    sources: Sources,
    targets: Targets,
    cells: Floats,
    scales: Floats,
    row: Floats,
    starts: Ints,
    ids: Ints,
    probabilities: Floats,
    unsure: Floats,
) -> None:
    cell = stored = 0
    for word in range(len(sources.starts) - 1):
        pairs = sources.pairs[sources.starts[word] : sources.starts[word + 1]]
        share = 1 / (_tally(pairs, targets, cells[cell:], scales, row) + PRIOR)
        for pair in pairs:
            for j in range(targets.starts[pair], targets.starts[pair + 1]):
                # Storing always and advancing sometimes avoids a branch that cannot be predicted.
                ids[stored], probabilities[stored] = targets.ids[j], row[targets.ids[j]] * share
                stored += probabilities[stored] >= SMALLEST
                row[targets.ids[j]] = 0
                cell += 1
        starts[word + 1], unsure[word] = stored, PRIOR * share


@kernel(fastmath=True, error_model="numpy")
def explain(
    sources: Sources,
    targets: Targets,
    starts: Ints,
    ids: Ints,
    probabilities: Floats,
    unsure: Floats,
    row: Floats,
    sums: Floats,
) -> None:
    for word in range(len(sources.starts) - 1):
        for k in range(starts[word], starts[word + 1]):
            row[ids[k]] = probabilities[k]
        for at in range(sources.starts[word], sources.starts[word + 1]):
            pair = sources.pairs[at]
            for j in range(targets.starts[pair], targets.starts[pair + 1]):
                near = _near(sources.places[at], targets.places[j])
                sums[0, j] += near * row[targets.ids[j]]
                sums[1, j] += near * unsure[word]
                sums[2, j] += near
        for k in range(starts[word], starts[word + 1]):
            row[ids[k]] = 0
