"""From held-out logits to honest probabilities: one factor (Platt 1999), and a tilt by the labels' sizes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax


class Calibration(NamedTuple):
    factor: float
    offsets: NDArray[np.float32]  # Added to each label's logit, after the factor.
    loss: float  # The mean cross-entropy with both.


def calibrate(logits: NDArray[np.float32], labels: NDArray[np.intp], sizes: NDArray[np.intp]) -> Calibration:
    """`sizes` are the labels' numbers of training texts.

    Labels weigh the same in training. Where texts say little that overrates the rare ones, and where they say
    much the common ones still win too often, so dev decides which way to lean.
    """
    # Platt's softened targets: a few texts that are all right do not prove certainty.
    doubt = 1 / (len(labels) + 2)
    targets = np.eye(logits.shape[1])[labels] * (1 - doubt) + doubt / logits.shape[1]
    commonness = np.log1p(sizes) - np.log1p(sizes).mean()

    def loss(point: NDArray[np.float64]) -> float:
        exponent, tilt = point
        found = log_softmax(np.exp(exponent) * logits + tilt * commonness, axis=1)
        # A standard normal prior keeps a small dev from leaning far.
        return (tilt**2 / 2 - (targets * found).sum()) / len(labels)

    best = minimize(loss, np.array([1.0, 0.0]), bounds=[(-3, 4), (None, None)])
    return Calibration(float(np.exp(best.x[0])), (best.x[1] * commonness).astype(np.float32), float(best.fun))
