"""Adapting any model to the text being read, with caches of its recent n-grams.

Names and topic words come back within an article, and phrases over months. Each cache counts what followed a
context, forgetting at its own pace. How far each is trusted is learned as the text goes by, from the past
alone, so there is nothing to tune and the result is still a probability.
"""

import math

import numpy as np

from ulimi.jit import Array, lazy_kernel

CONTEXTS = (0, 1, 2, 3, 5, 8)  # in units
HALF_LIVES = (400.0, 1e9)  # in units
_LEVELS = 6  # of a context's count, on a scale of doublings
_FIRST_SHARE = 0.01


def adapted(ids: Array, log10: Array) -> Array:
    """The log10 probability of each id, from the model's own."""
    contexts, grams = [np.zeros(len(ids), np.int64)], []  # Numbered, for each length and position.
    for _ in range(max(CONTEXTS) + 1):
        grams.append(np.unique(contexts[-1] * (int(ids.max(initial=0)) + 1) + ids, return_inverse=True)[1])
        contexts.append(np.append(0, grams[-1] + 1)[:-1])
    caches = [_recall(contexts[length], grams[length], life) for life in HALF_LIVES for length in CONTEXTS]
    shares, totals = (np.stack(part, 1) for part in zip(*caches, strict=True))
    return np.log10(_blend(10.0 ** log10.astype(float), shares, totals)).astype(np.float32)


@lazy_kernel()
def _recall(contexts: Array, grams: Array, half_life: float) -> tuple[Array, Array]:
    """For each position, its n-gram's share of its context so far, and that context's faded count."""
    shares, totals = np.zeros((2, len(grams)), np.float32)
    counts, times = np.zeros((2, 2, len(grams) + 1))
    for now in range(len(grams)):
        for kind, key in enumerate((contexts[now], grams[now])):
            counts[kind, key] *= 2 ** ((times[kind, key] - now) / half_life)
            times[kind, key] = now
        if counts[0, contexts[now]] > 1e-2:
            shares[now], totals[now] = (
                counts[1, grams[now]] / counts[0, contexts[now]],
                counts[0, contexts[now]],
            )
        counts[0, contexts[now]] += 1
        counts[1, grams[now]] += 1
    return shares, totals


@lazy_kernel(error_model="numpy")
def _blend(model: Array, shares: Array, totals: Array) -> Array:
    """A softmax over the model and the caches that have met the context, trained by AdaGrad as it predicts.

    A cache's weight depends on its context's count, and on how many longer contexts it also knows.
    """
    caches, lengths = shares.shape[1], len(CONTEXTS)
    logits = np.full((caches, lengths, _LEVELS), math.log(_FIRST_SHARE))
    squares = np.full(logits.shape, 0.01)
    mixed, weights, cells = np.empty(len(model)), np.empty(caches), np.zeros((caches, 2), np.int64)
    for now in range(len(model)):
        total, mass, longer = 1.0, model[now], 0
        for cache in range(caches - 1, -1, -1):
            longer, weights[cache] = 0 if cache % lengths == lengths - 1 else longer, 0.0
            if totals[now, cache]:
                level = min(max(int(math.log2(totals[now, cache]) + 2.5), 0), _LEVELS - 1)
                cells[cache, 0], cells[cache, 1] = longer, level
                weights[cache], longer = math.exp(logits[cache, longer, level]), longer + 1
            total, mass = total + weights[cache], mass + weights[cache] * shares[now, cache]
        mixed[now] = mass / total
        for cache in range(caches):
            slope, cell = (
                weights[cache] * (shares[now, cache] / mass - 1 / total),
                (cache, cells[cache, 0], cells[cache, 1]),
            )
            squares[cell] += slope * slope
            logits[cell] += 0.5 * slope / math.sqrt(squares[cell])
    return mixed
