"""From scores to the probability that a pair is wrong, and from that to a decision."""

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel

Floats = NDArray[np.float64]

MOST_FITTED = 8_000
MOST_EVIDENCE = 8.0  # Log odds. No single pair is surer than this.
WRONG_IN_A_STRETCH = 0.95
SWITCH = 1e-4  # The chance, at each pair, that a misaligned stretch begins.
RETURN = 1e-2  # The chance that it ends.
LEAST_DOUBT = 0.1
SHORTEST_STRETCH = 8


def log_odds(pairs: Floats, decoys: Floats) -> Floats:
    """log P(features | right) - log P(features | wrong), for each pair.

    Decoys are all wrong, while the pairs are an unknown mixture. This is logistic regression inside EM, which
    starts from few being wrong and raises that share only as far as the pairs demand.
    """
    step = len(pairs) // MOST_FITTED + 1
    sample = np.concatenate([pairs[::step], decoys[::step]])
    count = len(sample) // 2
    right = np.repeat([0.98, 0.0], count)
    weights = np.zeros(sample.shape[1])
    for iteration in range(30):
        odds = sample @ weights
        if iteration > 5:
            share = np.clip(right[:count].mean(), 0.05, 0.999)
            right[:count] = _sigmoid(odds[:count] + np.log(share / (1 - share)))
        predicted = _sigmoid(odds + np.log(right.mean() / (1 - right.mean())))
        curvature = (sample.T * (predicted * (1 - predicted))) @ sample + np.eye(len(weights))
        weights += np.linalg.solve(curvature, sample.T @ (right - predicted) - weights)
    return np.clip(pairs @ weights, -MOST_EVIDENCE, MOST_EVIDENCE)


def _sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(values / 2)


def doubts(odds: Floats) -> tuple[Floats, Floats]:
    """For pairs in their order, the probabilities that each is wrong and that it lies in a misaligned stretch.

    A hidden Markov model: in a stretch nearly all pairs are wrong, and outside one a share that is fitted.
    """
    likelihood = np.exp(odds)
    stray = 0.05
    inside = WRONG_IN_A_STRETCH + (1 - WRONG_IN_A_STRETCH) * likelihood
    for _ in range(8):
        outside = stray + (1 - stray) * likelihood
        shifted = np.empty(len(odds))
        _smooth(inside / outside, shifted)
        strays = (1 - shifted) * stray / outside
        stray = float(np.clip(strays.sum() / max((1 - shifted).sum(), 1), 1e-3, 0.6))
    return strays + shifted * WRONG_IN_A_STRETCH / inside, shifted


@kernel(error_model="numpy")
def _smooth(ratios: Floats, shifted: Floats) -> None:
    """The forward-backward algorithm for two states, in odds."""
    odds = SWITCH / RETURN
    for i in range(len(ratios)):
        odds = ratios[i] * (odds * (1 - RETURN) + SWITCH) / (odds * RETURN + 1 - SWITCH)
        shifted[i] = odds
    later = 1.0
    for i in range(len(ratios) - 1, -1, -1):
        odds = shifted[i] * later
        shifted[i] = odds / (1 + odds)
        later *= ratios[i]
        later = (later * (1 - RETURN) + RETURN) / (later * SWITCH + 1 - SWITCH)


def too_doubtful(doubt: Floats, most_lost: float) -> NDArray[np.bool_]:
    """Pairs likelier wrong than right, then the next worst while it costs few good ones.

    That is at most one good pair for each wrong one, and `most_lost` of the corpus.
    """
    order = np.argsort(-doubt, kind="stable")
    caught, lost = np.cumsum(doubt[order]), np.cumsum(1 - doubt[order])
    drop = doubt > 0.5
    drop[order] |= (lost <= caught) & (lost <= most_lost * len(doubt)) & (doubt[order] > LEAST_DOUBT)
    return drop


def stretches(shifted: Floats) -> list[tuple[int, int]]:
    """The first and last positions of each misaligned stretch."""
    edges = np.flatnonzero(np.diff(shifted > 0.5, prepend=False, append=False)).reshape(-1, 2)
    return [(int(start), int(end) - 1) for start, end in edges if end - start >= SHORTEST_STRETCH]
