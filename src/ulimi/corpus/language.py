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
Mask = NDArray[np.bool_]

SMOOTHING = 10.0
ROUNDS = 3
LEAST_LETTERS = 20
LEAST_WORDS = 4
MAJORITY = 0.75
LEAST_LINES = 20
MARGIN = 1.0  # Bits a letter.
MOST_STRAYS = 0.05  # Of lines.
KINDRED = 0.06  # Two spellings of Nahuatl overlap by 0.10, Turkish and Uyghur by 0.04.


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

    def counts(self, rows: Mask) -> NDArray[np.integer]:
        return np.bincount(self.lines.ids[np.repeat(rows, self.lines.lengths)], minlength=self.lines.size)

    def model(self, rows: Mask) -> Floats:
        return self.trigrams.bits(self.counts(rows))

    def overlap(self, rows: Mask, others: Mask) -> float:
        """The share of running words that two sets of lines have in common."""
        ours, theirs = (counts / max(counts.sum(), 1) for counts in map(self.counts, (rows, others)))
        return float(np.minimum(ours, theirs).sum())

    def held_out_bits(self, rows: Mask) -> Floats:
        """The cost of each running word. Odd lines are scored by the even `rows`, and even by odd."""
        odd = np.arange(len(rows)) % 2 == 1
        models = np.concatenate([self.model(rows & odd), self.model(rows & ~odd)])
        return models[self.lines.ids + (self.lines.rows & 1) * self.lines.size]


def foreignness(sides: list[Sequences], spellings: Sequences) -> Floats:
    """For each row, by how many bits a letter its most foreign side fails both tests.

    The sides hold only words that say something of the language: no names and no numbers.
    """
    trigrams = Trigrams(spellings)
    texts = [_Side(lines, trigrams) for lines in sides]
    if len(texts) == 1:
        return _side_foreignness(texts[0], None)
    source_model, target_model = (text.model(np.ones(len(text.lines), np.bool_)) for text in texts)
    return np.maximum(_side_foreignness(texts[0], target_model), _side_foreignness(texts[1], source_model))


def _side_foreignness(text: _Side, opposite_model: Floats | None) -> Floats:
    lines = text.lines
    letters = np.maximum(lines.sums(text.trigrams.words.lengths[lines.ids]), 1)
    judged = (letters >= LEAST_LETTERS) & ((lines.lengths >= LEAST_WORDS) | (letters >= 2 * LEAST_LETTERS))
    if judged.sum() < LEAST_LINES:
        return np.zeros(len(lines))
    opposite = None if opposite_model is None else opposite_model[lines.ids]
    opposite_cost = np.inf if opposite is None else lines.sums(opposite)
    cost = lines.sums(text.held_out_bits(judged))
    swapped = opposite_cost < cost
    suspects = judged & ((cost > letters * np.quantile((cost / letters)[judged], 0.9)) | swapped)
    for _ in range(ROUNDS):
        own, misfits = text.held_out_bits(judged & ~suspects), text.held_out_bits(suspects)
        suspects = judged & (np.minimum(lines.sums(misfits), opposite_cost) < lines.sums(own))

    def score(own: Floats, rival: Floats) -> Floats:
        # A few long loan words must not outvote the rest of a line.
        outvoted = lines.sums(rival < own) >= MAJORITY * lines.lengths
        rate = lines.sums(own) / letters
        return np.minimum(
            judged * outvoted * lines.sums(own - rival) / letters, rate - np.median(rate[judged])
        )

    strays = score(own, misfits)
    group = judged & (strays > MARGIN) & ~swapped
    # A large group is a dialect or another orthography if it translates the other side, or shares many words.
    large = group.sum() > MOST_STRAYS * judged.sum()
    if opposite is None:
        return np.zeros(len(lines)) if large and text.overlap(group, judged & ~suspects) > KINDRED else strays
    if large:
        return score(text.held_out_bits(judged & ~swapped), opposite)
    return np.maximum(score(own, opposite), strays)
