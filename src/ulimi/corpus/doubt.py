"""From scores to the probability that a pair is wrong, and from that to a decision."""

import numpy as np
from numpy.typing import NDArray

from ulimi.jit import kernel

Floats = NDArray[np.float64]

MOST_FITTED = 8_000
EXPECTED_WRONG = -4.0  # Log odds: about 2%.
MOST_EVIDENCE = 8.0  # Log odds. No single pair is surer than this.
LEAST_WRONG = 0.01  # However clean the rest, a glaring fault is a fault.
WRONG_IF_NOISY = 0.5
WRONG_IF_SHIFTED = 0.97
# From one pair to the next, between sound, noisy and shifted stretches.
TRANSITIONS = np.array([[0.9996, 0.0002, 0.0002], [0.004, 0.994, 0.002], [0.01, 0.01, 0.98]])
LEAST_DOUBT = 0.02
SHORTEST_STRETCH = 8


def log_odds(pairs: Floats, decoys: Floats) -> Floats:
    """log P(features | right) - log P(features | wrong), for each pair, as a weighted sum of its features.

    Decoys are all wrong, and an unknown share of the pairs is. So the odds that a row is a pair and not a
    decoy are `share + (1 - share) * exp(sum)`, and the weights and the share are fitted to that together.
    """
    step = len(pairs) // MOST_FITTED + 1
    sample = np.concatenate([pairs[::step], decoys[::step]])
    is_pair = np.arange(len(sample)) < len(sample) // 2
    # The weights, then the log odds of the share. Their prior keeps the text where the features know little.
    prior = np.append(np.zeros(sample.shape[1]), EXPECTED_WRONG)
    fitted = prior.copy()
    for _ in range(40):
        share, odds = _sigmoid(fitted[-1:]), np.clip(sample @ fitted[:-1], -30, 30)
        mixture = share + (1 - share) * np.exp(odds)
        wrong, predicted = share / mixture, mixture / (1 + mixture)
        slopes = np.column_stack([sample * (1 - wrong)[:, None], wrong - share])
        information = (slopes.T * (predicted * (1 - predicted))) @ slopes + np.eye(len(prior))
        change = np.linalg.solve(information, slopes.T @ (is_pair - predicted) - (fitted - prior))
        fitted += change / max(1, np.abs(change).max())  # Fisher scoring overshoots from far away.
        if np.abs(change).max() < 0.01:
            break
    return np.clip(pairs @ fitted[:-1], -MOST_EVIDENCE, MOST_EVIDENCE)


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
        wrong[0] = np.clip(doubt[:, 0].sum() / max(kinds[:, 0].sum(), 1), LEAST_WRONG, WRONG_IF_NOISY)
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
