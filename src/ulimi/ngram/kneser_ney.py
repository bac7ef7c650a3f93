"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), as KenLM estimates it.

An order's discounts are a row of seven. The first three are for counts of one, two and more. The next three
take their place after a context with a lone continuation. The last is the share of the way from the adjusted
count to the raw one. With the second three as the first and the last zero, this is exactly KenLM's model.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ulimi.jit import Array, lazy_kernel
from ulimi.ngram.counting import Counts
from ulimi.ngram.model import NEVER, BackoffModel, Weights
from ulimi.ngram.trie import starts_of
from ulimi.ngram.vocabulary import BOS, PAD

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5, 0.5, 1.0, 1.5, 0.0)
LONE, RAW_SHARE = 3, 6


def closed_form_discounts(counts: Array) -> Array:
    """Small, doubled or letter-level texts leave them undefined."""
    tally = _tally(counts).astype(float)
    if tally[1:4].all():
        k = np.arange(1, 4)
        discounts = k - (k + 1) * tally[1] / (tally[1] + 2 * tally[2]) * tally[2:5] / tally[1:4]
        if (discounts > 0).all():
            return np.array([*discounts, *discounts, 0.0])
    return np.array(FALLBACK_DISCOUNTS)


def uniform_probability(size: int) -> float:
    return 1 / (size - len((PAD, BOS)))


def estimate(
    orders: Iterable[Counts], order: int, *, discounts: Array | None = None, prune: Sequence[int] = ()
) -> BackoffModel:
    """The model of the first `order` counts. `discounts` is (order, 7).

    `prune` gives each order the highest count to drop, its last value standing for the orders beyond. The
    values never fall, so a kept n-gram keeps its context, and unigrams are all kept.
    """
    levels: list[Weights] = []
    lower, kept = np.zeros(0, np.float32), None
    for index, counts in zip(range(order), orders, strict=False):
        if index == 0:
            lower = np.full(1, uniform_probability(len(counts.words)), np.float32)
        used = counts.raw if index == order - 1 else counts.adjusted
        taken = closed_form_discounts(used) if discounts is None else discounts[index]
        dropped = prune[min(index, len(prune) - 1)] if prune and index else 0
        lower, backoffs = _interpolate(
            counts.starts, counts.suffixes, used, counts.raw, dropped, taken, lower
        )
        level = Weights(counts.starts, counts.words, np.log10(lower), np.log10(backoffs, out=backoffs))
        if dropped:
            level, kept = _pruned(level, kept, counts.raw > dropped)
        levels.append(level)
    levels[0].probabilities[[PAD, BOS]] = NEVER
    return BackoffModel(levels)


def _pruned(level: Weights, kept_contexts: Array | None, kept: Array) -> tuple[Weights, Array]:
    contexts, backoffs = level.contexts()[kept], level.backoffs
    if kept_contexts is not None:
        contexts, backoffs = (np.cumsum(kept_contexts) - 1)[contexts], backoffs[kept_contexts]
    return Weights(
        starts_of(contexts, len(backoffs)), level.words[kept], level.probabilities[kept], backoffs
    ), kept


@lazy_kernel()
def _tally(counts: Array) -> Array:
    tally = np.zeros(6, np.int64)
    for count in counts:
        tally[min(count, 5)] += 1
    return tally


@lazy_kernel(error_model="numpy")
def _interpolate(
    starts: Array, suffixes: Array, counts: Array, raw: Array, dropped: int, discounts: Array, lower: Array
) -> tuple[Array, Array]:
    """Each n-gram's probability, and the share that each context leaves to the order below."""
    probabilities = np.empty(len(counts), np.float32)
    for node in range(len(counts)):
        probabilities[node] = lower[suffixes[node]]
    backoffs = np.ones(len(starts) - 1, np.float32)
    for context in range(len(backoffs)):
        first, last = starts[context], starts[context + 1]
        total = kept = 0.0
        offset = LONE * (last - first == 1) - 1
        for turn in range(2):  # The first adds up, and the second divides.
            for node in range(first, last):
                count = counts[node] + discounts[RAW_SHARE] * (raw[node] - counts[node])
                own = count - discounts[offset + min(counts[node], 3)] if count else 0.0
                if turn == 0:
                    total, kept = total + count, kept + own * (raw[node] > dropped)
                elif total:
                    probabilities[node] = (own + (total - kept) * probabilities[node]) / total
        if total:
            backoffs[context] = 1 - kept / total
    return probabilities, backoffs
