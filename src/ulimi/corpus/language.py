"""Lines in another language, found with no model but the corpus itself.

Each line's letters are scored by a trigram model of its own side, and by two rivals: the other side, if
there is one, and the lines that fit their side worst. A line is foreign when its own model fits it badly
*and* a rival fits it well. One test alone would also catch unusual topics, or boilerplate.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ulimi.lexicon import Sequences

Floats = NDArray[np.float64]

SMOOTHING = 10.0
ROUNDS = 3
LEAST_LETTERS = 15
LEAST_LINES = 20
MARGIN = 1.0  # Bits a letter.


class Trigrams:
    """The letter trigrams of a vocabulary, so that a model is a few sums over the distinct ones."""

    def __init__(self, spellings: Sequences) -> None:
        self.alphabet = spellings.size
        letters = spellings.ids.astype(np.int64)
        previous = np.roll(letters, 1)
        bigrams = previous * self.alphabet + letters
        trigrams = np.where(previous == 0, 0, np.roll(previous, 1)) * self.alphabet**2 + bigrams
        predicted = np.ones(len(letters), np.bool_)
        predicted[spellings.starts[:-1]] = False
        distinct, ids = _renumber(trigrams, self.alphabet**3)
        self.words = Sequences(ids, spellings.starts, len(distinct)).where(predicted)
        # For orders 1 to 3: each trigram's last letters, and those without the very last.
        endings = [distinct % self.alphabet**order for order in (1, 2, 3)]
        self._orders = [
            (
                np.unique(ending, return_inverse=True)[1],
                np.unique(ending // self.alphabet, return_inverse=True)[1],
            )
            for ending in endings
        ]

    def bits(self, word_counts: NDArray[np.number]) -> Floats:
        """The cost of every word, under the model learned from these counts of them."""
        counts = np.bincount(self.words.ids, np.repeat(word_counts, self.words.lengths), self.words.size)
        probabilities = np.full(len(counts), 1 / self.alphabet)
        for ending, context in self._orders:
            seen, total = np.bincount(ending, counts)[ending], np.bincount(context, counts)[context]
            probabilities = (seen + SMOOTHING * probabilities) / (total + SMOOTHING)
        return self.words.sums(-np.log2(probabilities)[self.words.ids])


def _renumber(values: NDArray[np.int64], size: int) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """`np.unique` with its inverse, without the sort if a table of that size is small."""
    if size > 1 << 22:
        return np.unique(values, return_inverse=True)
    present = np.zeros(size, np.bool_)
    present[values] = True
    return np.flatnonzero(present), np.cumsum(present)[values] - 1


@dataclass(frozen=True)
class _Side:
    lines: Sequences
    trigrams: Trigrams
    letters: Floats

    @classmethod
    def of(cls, lines: Sequences, trigrams: Trigrams) -> "_Side":
        return cls(lines, trigrams, np.maximum(lines.sums(trigrams.words.lengths[lines.ids]), 1))

    def model(self, rows: NDArray[np.bool_]) -> Floats:
        ids = self.lines.ids[np.repeat(rows, self.lines.lengths)]
        return self.trigrams.bits(np.bincount(ids, minlength=self.lines.size))

    def bits(self, model: Floats) -> Floats:
        return self.lines.sums(model[self.lines.ids]) / self.letters

    def held_out_bits(self, rows: NDArray[np.bool_]) -> Floats:
        """Under the model of `rows`: odd lines by the even ones', and even by odd, so none vouches for itself."""
        odd = np.arange(len(rows)) % 2 == 1
        return np.where(odd, self.bits(self.model(rows & ~odd)), self.bits(self.model(rows & odd)))


def foreignness(sides: list[Sequences], spellings: Sequences) -> Floats:
    """For each row, by how many bits a letter its most foreign side fails both tests.

    The sides hold only words that say something of the language: no names and no numbers.
    """
    trigrams = Trigrams(spellings)
    texts = [_Side.of(lines, trigrams) for lines in sides]
    everything = np.ones(len(sides[0]), np.bool_)
    scores = np.zeros(len(everything))
    for text, other in zip(texts, texts[::-1], strict=True):
        opposite = np.full(len(scores), np.inf) if other is text else text.bits(other.model(everything))
        scores = np.maximum(scores, _side_foreignness(text, opposite))
    return scores


def _side_foreignness(text: _Side, opposite: Floats) -> Floats:
    judged = text.letters >= LEAST_LETTERS
    if judged.sum() < LEAST_LINES:
        return np.zeros(len(judged))
    own = text.held_out_bits(judged)
    suspects = judged & ((own > np.quantile(own[judged], 0.9)) | (opposite < own))
    for _ in range(ROUNDS):
        rival = np.minimum(text.held_out_bits(suspects), opposite)
        own = text.held_out_bits(judged & ~suspects)
        suspects = judged & (rival < own)
        if not suspects.any():
            break
    return np.where(judged, np.minimum(own - rival, own - np.median(own[judged])), 0)
