"""A back-off model, which is what an ARPA file holds, and its queries. Weights are in log10."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from ulimi.jit import Array, in_threads, lazy_kernel
from ulimi.ngram import trie
from ulimi.ngram.trie import MISSING, Level, Match
from ulimi.ngram.vocabulary import BOS
from ulimi.store.arrays import map_arrays, write_arrays

NEVER = -99.0  # ARPA's way of writing a probability of zero.


@dataclass
class Weights(Level):
    probabilities: Array  # Of each n-gram's last word after the others.
    backoffs: Array  # Of each context, for the words that do not continue it.


@dataclass(frozen=True)
class BackoffModel:
    levels: Sequence[Weights]

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, names = map_arrays(path), [field.name for field in fields(Weights)]
        orders = range(1, len(arrays) // len(names) + 1)
        return cls([Weights(*(arrays[f"{order}.{name}"] for name in names)) for order in orders])

    def save(self, path: Path) -> None:
        levels = enumerate(self.levels, 1)
        write_arrays(
            path, {f"{n}.{name}": array for n, level in levels for name, array in vars(level).items()}
        )

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def size(self) -> int:
        return len(self.levels[0].words)

    def score(self, text: Array, threads: int | None = None) -> Array:
        """Each token's log10 probability after the tokens of its line before it."""
        return np.concatenate(in_threads(self._score, trie.blocks(text), threads))

    def _score(self, text: Array) -> Array:
        return self._weigh(len(text), list(trie.matches(self.levels, text)))

    def _weigh(self, count: int, matches: Sequence[Match]) -> Array:
        scores, settled = np.zeros(count, np.float32), np.zeros(count, bool)
        for level, match in reversed(list(zip(self.levels, matches, strict=False))):
            _back_off(scores, settled, *match, level.probabilities, level.backoffs)
        return scores

    def longest(self, text: Array) -> Array:
        """The order of the longest n-gram here that ends at each token."""
        orders = np.zeros(len(text), np.int32)
        for order, match in enumerate(trie.matches(self.levels, text), 1):
            orders[match.positions[match.nodes != MISSING]] = order
        return orders

    def conditional(self, rows: Array) -> Array:
        """The log10 probability of each row's last id after its others, however many they are."""
        matches = []
        for order, level in enumerate(self.levels[: rows.shape[1]], 1):
            contexts = trie.nodes_of(self.levels, rows[:, -order:-1])
            known = np.flatnonzero(contexts != MISSING).astype(np.int32)
            matches.append(Match(known, contexts[known], level.find(contexts[known], rows[known, -1])))
        return self._weigh(len(rows), matches)

    def start(self) -> Array:
        """The state at a line's start. States are (lines, order): the context at each order."""
        return np.array([[0, BOS, *[MISSING] * self.order][: self.order]], np.int32)

    def advance(self, states: Array, words: Array) -> Array:
        longer = (
            level.find(contexts, words) for level, contexts in zip(self.levels[:-1], states.T, strict=False)
        )
        return np.stack([states[:, 0], *longer], axis=1)

    def distributions(self, states: Array) -> Array:
        """(lines, size): the log10 probability of every id."""
        scores = np.zeros((len(states), self.size), np.float32)
        for level, contexts in zip(self.levels, states.T, strict=True):
            _spread(scores, contexts.copy(), level.starts, level.words, level.probabilities, level.backoffs)
        return scores


@lazy_kernel(items="nodes")
def _back_off(
    scores: Array,
    settled: Array,
    positions: Array,
    contexts: Array,
    nodes: Array,
    probabilities: Array,
    backoffs: Array,
) -> None:
    """One order down: an n-gram settles its position's score, and a missing one costs a back-off."""
    # Sorting them out first leaves the loads, which miss the cache, in loops without branches.
    hits, misses = np.empty((2, len(nodes) + 1), np.uint32)
    hit_count = miss_count = 0
    for index in range(len(nodes)):
        at, found = np.uint32(positions[index]), nodes[index] != MISSING
        hits[hit_count] = misses[miss_count] = index
        hit_count, miss_count = hit_count + (found & ~settled[at]), miss_count + (~found & ~settled[at])
        settled[at] |= found
    for index in hits[:hit_count]:
        scores[np.uint32(positions[index])] += probabilities[np.uint32(nodes[index])]
    for index in misses[:miss_count]:
        scores[np.uint32(positions[index])] += backoffs[np.uint32(contexts[index])]


@lazy_kernel(items="contexts")
def _spread(
    scores: Array, contexts: Array, starts: Array, words: Array, probabilities: Array, backoffs: Array
) -> None:
    for row, context in enumerate(contexts):
        if context != MISSING:
            line, first, last = scores[row], starts[context], starts[context + 1]
            line += backoffs[context]
            line[words[first:last]] = probabilities[first:last]
