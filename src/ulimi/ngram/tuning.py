"""Fitting discounts to held-out text.

The closed-form estimate assumes words. On letters and short pieces, at high orders, it is far from the best.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ulimi.jit import Array, kernel
from ulimi.ngram import trie
from ulimi.ngram.counting import Counts
from ulimi.ngram.kneser_ney import (
    FALLBACK_DISCOUNTS,
    LONE,
    RAW_SHARE,
    closed_form_discounts,
    uniform_probability,
)

# A discount of zero would leave nothing for unseen words, and one above the count makes a probability
# negative.
_BOUNDS = [(0.05, most - 0.001) for most in (1, 2, 3, 1, 2, 3)] + [(0.0, 1.0)]
# Draws each order towards the fallback, in nats, so that a few held-out lines cannot push it to a bound.
_PRIOR = 2.0
_SCALES = np.array([1, 2, 3, 1, 2, 3, 0.1])  # A step of each then matters about equally.


@dataclass(frozen=True)
class Evidence:
    """All that decides the probability of each held-out token, whatever the discounts.

    `adjusted` and `raw` are (tokens, orders, 6): the n-gram's count, its context's total, and how many of
    that context's continuations count one, two and more, and all of them.
    """

    adjusted: Array
    raw: Array
    uniform: Array  # (tokens,)
    lacks: Array  # (tokens,): words that only another model of a mixture knows, which get nothing here
    estimated: Array  # (folds, orders, 2, 7): the closed-form discounts of the adjusted and the raw counts
    ngrams: Array  # (folds, orders)

    @classmethod
    def gather(cls, orders: Sequence[Counts], text: Array, lacks: Array | None = None) -> Self:
        adjusted, raw = np.zeros((2, len(text), len(orders), 6), np.float32)
        for index, (counts, match) in enumerate(zip(orders, trie.matches(orders, text), strict=True)):
            for table, used in ((adjusted, counts.adjusted), (raw, counts.raw)):
                table[match.positions, index] = _look_up(counts.starts, used, match.contexts, match.nodes)
        lacks = np.zeros(len(text), bool) if lacks is None else lacks
        uniform, raw[lacks] = uniform_probability(len(orders[0].words)) * ~lacks, 0
        estimated = [[closed_form_discounts(used) for used in (one.adjusted, one.raw)] for one in orders]
        return cls(
            adjusted,
            raw,
            uniform,
            lacks,
            np.array([estimated]),
            np.array([[len(one.words) for one in orders]]),
        )

    @classmethod
    def joined(cls, folds: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(fold).values() for fold in folds), strict=True)))

    @property
    def sizes(self) -> Array:
        return self.ngrams.mean(0)

    def probabilities(self, order: int, discounts: Array | None = None) -> Array:
        """Of each token. Without `discounts`, by the closed form's."""
        if discounts is None:
            estimated = self.estimated.mean(0)
            discounts = np.vstack([estimated[: order - 1, 0], estimated[order - 1, 1]])
        alone = np.zeros_like(self.uniform)
        return _predict(self.adjusted, self.raw, self.uniform, alone, discounts, np.zeros_like(discounts))

    def tune(self, order: int, start: Array | None = None, others: Array | None = None) -> Array:
        """(order, 7): the discounts that make the text likeliest, `others` being added to its chances."""
        from scipy.optimize import minimize  # Slow to import, and most queries do not need it.

        usual = np.tile(FALLBACK_DISCOUNTS, (order, 1))
        added = self.lacks.astype(float) if others is None else others

        def loss(scaled: Array) -> tuple[float, Array]:
            discounts, slope = scaled.reshape(usual.shape) * _SCALES, np.zeros_like(usual)
            nats = -np.log(_predict(self.adjusted, self.raw, self.uniform, added, discounts, slope)).sum()
            away = discounts - usual
            return nats + _PRIOR * np.square(away).sum(), ((2 * _PRIOR * away - slope) * _SCALES).ravel()

        first, bounds = (
            (usual if start is None else start) / _SCALES,
            np.tile(_BOUNDS / _SCALES[:, None], (order, 1)),
        )
        best = minimize(loss, first.ravel(), jac=True, bounds=bounds, options={"ftol": 3e-6, "maxiter": 60})
        return best.x.reshape(usual.shape) * _SCALES


@kernel()
def _look_up(starts: Array, counts: Array, contexts: Array, nodes: Array) -> Array:
    found = np.zeros((len(nodes), 6), np.float32)
    first_row = np.full(len(starts), -1, np.int32)  # Each context is added up once.
    for row, context in enumerate(contexts):
        if first_row[context] < 0:
            first_row[context], total = row, 0
            for node in range(starts[context], starts[context + 1]):
                total += counts[node]
                found[row, 1 + min(counts[node], 3)] += 1
            found[row, 1], found[row, 5] = total, starts[context + 1] - starts[context]
        for column in range(1, 6):
            found[row, column] = found[first_row[context], column]
        found[row, 0] = counts[nodes[row]] if nodes[row] != trie.MISSING else 0
    return found


@kernel(error_model="numpy")
def _predict(
    adjusted: Array, raw: Array, uniform: Array, added: Array, discounts: Array, slope: Array
) -> Array:
    """Each token's probability plus `added`. `slope` gains the gradient of the sum of their logarithms."""
    order = len(discounts)
    probabilities = np.empty_like(uniform)
    steps = np.empty((order, 3))  # At each order: the probability below, the share left to it, and the total.
    for token in range(len(uniform)):
        reached, probability = 0, uniform[token]
        while reached < order and raw[token, reached, 1]:
            seen = raw if reached == order - 1 else adjusted
            count, raw_share, left = seen[token, reached, 0], discounts[reached, RAW_SHARE], 0.0
            offset = LONE * (seen[token, reached, 5] == 1)
            for kind in range(3):
                left += discounts[reached, offset + kind] * seen[token, reached, 2 + kind]
            own = count - discounts[reached, offset + min(int(count), 3) - 1] if count else 0.0
            own += raw_share * (raw[token, reached, 0] - count)
            total = (1 - raw_share) * seen[token, reached, 1] + raw_share * raw[token, reached, 1]
            steps[reached, 0], steps[reached, 1], steps[reached, 2] = probability, left / total, total
            probability, reached = (own + left * probability) / total, reached + 1
        probabilities[token] = probability + added[token]
        share = 1 / probabilities[token]
        for level in range(reached - 1, -1, -1):
            seen = raw if level == order - 1 else adjusted
            count, each = seen[token, level, 0], share / steps[level, 2]
            offset = LONE * (seen[token, level, 5] == 1)
            for kind in range(3):
                slope[level, offset + kind] += each * seen[token, level, 2 + kind] * steps[level, 0]
            if count:
                slope[level, offset + min(int(count), 3) - 1] -= each
            more = raw[token, level, 1] - seen[token, level, 1]
            slope[level, RAW_SHARE] += each * (raw[token, level, 0] - count - probability * more)
            share, probability = share * steps[level, 1], steps[level, 0]
    return probabilities
