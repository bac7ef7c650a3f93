"""From scores to the probability that a pair is wrong, and from that to a decision."""

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel

Floats = NDArray[np.float64]

MOST_FITTED = 8_000
MOST_EVIDENCE = 8.0  # Log odds. No single pair is surer than this.
WRONG_IF_NOISY = 0.5
WRONG_IF_SHIFTED = 0.97
# From one pair to the next, between sound, noisy and shifted stretches.
TRANSITIONS = np.array([[0.9996, 0.0002, 0.0002], [0.004, 0.994, 0.002], [0.01, 0.01, 0.98]])
LEAST_DOUBT = 0.02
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
    """For pairs in their order, the chances that each is wrong, and that it lies in a misaligned stretch.

    Faults come together, so a pair is judged with its neighbours, by a hidden Markov model of three kinds of
    stretch. In a sound one the share of wrong pairs is fitted.
    """
    wrong = np.array([0.05, WRONG_IF_NOISY, WRONG_IF_SHIFTED])
    kinds = np.empty((len(odds), len(wrong)))
    for _ in range(5):
        likelihoods = wrong + (1 - wrong) * np.exp(odds)[:, None]
        _smooth(likelihoods, TRANSITIONS, np.empty(len(wrong)), kinds)
        doubt = kinds * wrong / likelihoods
        wrong[0] = np.clip(doubt[:, 0].sum() / max(kinds[:, 0].sum(), 1), 1e-3, WRONG_IF_NOISY)
    return doubt.sum(axis=1), kinds[:, 2]


@kernel(error_model="numpy")
def _smooth(likelihoods: Floats, transitions: Floats, gains: Floats, posteriors: Floats) -> None:
    """The forward-backward algorithm. The pairs are taken to follow a sound stretch."""
    count, states = likelihoods.shape
    for i in range(count):
        total = 0.0
        for state in range(states):
            prior = transitions[0, state] if i == 0 else 0.0
            for before in range(states if i else 0):
                prior += posteriors[i - 1, before] * transitions[before, state]
            posteriors[i, state] = prior * likelihoods[i, state]
            total += posteriors[i, state]
        for state in range(states):
            posteriors[i, state] /= total
    # Backwards, each step needs only the forward pass and the finished step after it.
    for i in range(count - 2, -1, -1):
        for state in range(states):
            prior = 0.0
            for before in range(states):
                prior += posteriors[i, before] * transitions[before, state]
            gains[state] = posteriors[i + 1, state] / prior
        for before in range(states):
            support = 0.0
            for state in range(states):
                support += transitions[before, state] * gains[state]
            posteriors[i, before] *= support


def too_doubtful(doubt: Floats, most_doubt: float, most_lost: float) -> NDArray[np.bool_]:
    """Pairs above `most_doubt`, then the next worst while it costs few good ones.

    That is at most one good pair for each wrong one, and `most_lost` of the corpus.
    """
    order = np.argsort(-doubt, kind="stable")
    caught, lost = np.cumsum(doubt[order]), np.cumsum(1 - doubt[order])
    drop = doubt > most_doubt
    drop[order] |= (lost <= caught) & (lost <= most_lost * len(doubt)) & (doubt[order] > LEAST_DOUBT)
    return drop


def stretches(shifted: Floats) -> list[tuple[int, int]]:
    """The first and last positions of each misaligned stretch."""
    edges = np.flatnonzero(np.diff(shifted > 0.5, prepend=False, append=False)).reshape(-1, 2)
    return [(int(start), int(end) - 1) for start, end in edges if end - start >= SHORTEST_STRETCH]
