"""One back-off model from a linear mixture of several, as SRILM makes it."""

from collections.abc import Sequence

import numpy as np

from ulimi.jit import Array
from ulimi.ngram import trie
from ulimi.ngram.model import NEVER, BackoffModel, Weights
from ulimi.ngram.vocabulary import UNK

_ROWS_AT_ONCE = 1 << 20
_LEAST_MASS = 1e-7  # What is left of a sum of float32 probabilities is noise below this.


def merge(models: Sequence[BackoffModel], weights: Sequence[float], own_ids: Sequence[Array]) -> BackoffModel:
    """Every model's n-grams with their mixed probabilities, and back-offs that make each context sum to one.

    `own_ids` gives each model's id for each id of the result, and `UNK` for a word that it lacks. Such a word
    gets nothing from that model: with the probability of `UNK`, the sum would pass one.
    """
    size = len(own_ids[0])
    levels: list[Weights] = []
    for order in range(1, max(model.order for model in models) + 1):
        keys = np.arange(size) if order == 1 else _union(models, own_ids, levels)
        contexts = keys // size
        count = len(levels[-1].words) if levels else 1
        starts, words = trie.starts_of(contexts, count), (keys % size).astype(np.int32)
        level = Weights(starts, words, np.empty(len(keys), np.float32), np.zeros(count, np.float32))
        mixed, lower = np.zeros((2, len(keys)))
        for nodes in _batches(len(keys)):
            rows = trie.rows_of([*levels, level], nodes)
            for model, weight, ids in zip(models, weights, own_ids, strict=True):
                has = (ids[rows[:, -1]] != UNK) | (rows[:, -1] == UNK)
                mixed[nodes] += has * weight * 10.0 ** model.conditional(ids[rows]).astype(float)
            lower[nodes] = 10.0 ** BackoffModel(levels).conditional(rows[:, 1:]).astype(float)
        level.probabilities[:] = np.log10(np.maximum(mixed, 10**NEVER))
        if levels:
            left, below = (
                np.maximum(1 - np.bincount(contexts, one, count), _LEAST_MASS) for one in (mixed, lower)
            )
            level.backoffs[:] = np.log10(left / below)
        levels.append(level)
    return BackoffModel(levels)


def _union(models: Sequence[BackoffModel], own_ids: Sequence[Array], levels: Sequence[Weights]) -> Array:
    """The n-grams of the next order, sorted, as context * size + word."""
    order, size, keys = len(levels) + 1, len(own_ids[0]), [np.zeros(0, np.int64)]
    for model, ids in zip(models, own_ids, strict=True):
        shared = np.empty(model.size, np.int32)
        shared[ids] = np.arange(size)
        shared[UNK] = UNK
        for nodes in _batches(len(model.levels[order - 1].words) if order <= model.order else 0):
            rows = shared[trie.rows_of(model.levels[:order], nodes)]
            keys.append(trie.nodes_of(levels, rows[:, :-1]).astype(np.int64) * size + rows[:, -1])
    ordered = np.sort(np.concatenate(keys))
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _batches(count: int) -> list[Array]:
    return [np.arange(start, min(start + _ROWS_AT_ONCE, count)) for start in range(0, count, _ROWS_AT_ONCE)]
