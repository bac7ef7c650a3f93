"""From held-out logits to honest probabilities, by one factor (Platt 1999; Guo et al. 2017)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


class Calibration(NamedTuple):
    factor: float
    loss: float  # The mean cross-entropy with that factor.


def calibrate(logits: NDArray[np.float32], labels: NDArray[np.intp]) -> Calibration:
    # Platt's softened targets: a few texts that are all right do not prove certainty.
    doubt = 1 / (len(labels) + 2)
    targets = np.eye(logits.shape[1])[labels] * (1 - doubt) + doubt / logits.shape[1]

    def loss(exponent: float) -> float:
        return -(targets * log_softmax(np.exp(exponent) * logits, axis=1)).sum(axis=1).mean()

    best = minimize_scalar(loss, bounds=(-3, 4), method="bounded")
    return Calibration(float(np.exp(best.x)), float(best.fun))
