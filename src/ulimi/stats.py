"""Confidence intervals and paired tests, by resampling segments (Koehn, 2004), and a mixture's weights.

A metric comes in two parts: statistics for each segment, which add up, and a function from their sums to the
score. Bits per character, for one, has the columns (bits, characters) and `sums[:, 0] / sums[:, 1]`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
# From summed statistics, (test sets, columns), to a score for each test set.
Metric = Callable[[Floats], ArrayLike]

SAMPLES = 1000
SEED = 1
_DRAWS_AT_ONCE = 1 << 20  # Bounds the memory, however large the test set.


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    score: float
    interval: Interval


@dataclass(frozen=True)
class Difference:
    """One system's score minus another's, and how likely so large a gap is if they are equally good."""

    difference: float
    interval: Interval
    p_value: float


def bootstrap(
    statistics: ArrayLike,
    metric: Metric,
    *,
    samples: int = SAMPLES,
    confidence: float = 0.95,
    seed: int = SEED,
) -> Estimate:
    """The score of `statistics`, (segments, columns), with its percentile interval."""
    score, resampled = _scores(_table(statistics), metric, samples, seed)
    return Estimate(score, _interval(resampled, confidence))


def paired_bootstrap(
    statistics: ArrayLike,
    against: ArrayLike,
    metric: Metric,
    *,
    samples: int = SAMPLES,
    confidence: float = 0.95,
    seed: int = SEED,
) -> Difference:
    """A two-sided test between two systems' statistics on the same segments."""
    first, second = _table(statistics), _table(against)
    if len(first) != len(second):
        raise ValueError(f"A paired test needs the same segments, not {len(first)} and {len(second)}.")
    # One seed draws the same test sets for both, which is what pairs them.
    score, resampled = _scores(first, metric, samples, seed)
    other_score, other_resampled = _scores(second, metric, samples, seed)
    difference, differences = score - other_score, resampled - other_resampled
    # Shifted by the observed gap, the resampled gaps are what two equal systems would show.
    as_large = np.count_nonzero(np.abs(differences - difference) >= abs(difference))
    return Difference(difference, _interval(differences, confidence), float((as_large + 1) / (samples + 1)))


def _table(statistics: ArrayLike) -> Floats:
    table = np.asarray(statistics, np.float64)
    if table.size == 0:
        raise ValueError("There are no segments to resample.")
    return table.reshape(len(table), -1)


def _scores(table: Floats, metric: Metric, samples: int, seed: int) -> tuple[float, Floats]:
    """The score of the test set, and of `samples` others drawn from it with replacement."""
    segments = len(table)
    random = np.random.default_rng(seed)
    sums = [table.sum(axis=0, keepdims=True)]
    step = max(1, _DRAWS_AT_ONCE // segments)
    for start in range(0, samples, step):
        sets = min(step, samples - start)
        # Counting each segment's draws turns the sums into one matrix product.
        draws = random.integers(segments, size=(sets, segments)) + segments * np.arange(sets)[:, None]
        sums.append(np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape) @ table)
    scores = np.asarray(metric(np.concatenate(sums)), np.float64)
    return float(scores[0]), scores[1:]


def _interval(scores: Floats, confidence: float) -> Interval:
    return Interval(*np.quantile(scores, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist())


def fit_weights(probabilities: Floats) -> Floats:
    """The weights under which tokens are likeliest, given each model's probabilities, (models, tokens)."""
    weights = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(500):
        before, weights = (
            weights,
            weights * (probabilities @ (1 / (weights @ probabilities))) / probabilities.shape[1],
        )
        if np.abs(weights - before).max() < 1e-5:
            break
    return weights / weights.sum()
