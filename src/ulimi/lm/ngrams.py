"""An n-gram model as a predictor."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ulimi.jit import Array
from ulimi.lm.predictor import Cursor, Predictor
from ulimi.ngram import BackoffModel

NGRAMS_FILE = "ngrams.safetensors"


class Ngrams(Predictor):
    def __init__(self, model: BackoffModel, threads: int | None = None) -> None:
        self.model, self.order, self.threads = model, model.order, threads

    def log10(self, ids: Array, context: bool) -> Array:
        return self.model.score(ids, self.threads)

    def longest(self, ids: Array) -> Array:
        return self.model.longest(ids)

    def begin(self, history: Array) -> Cursor:
        states = self.model.start()
        for unit in history[-self.order :]:  # That many push the line's start out of reach, if it is.
            states = self.model.advance(states, np.array([unit]))
        return _Cursor(self.model, states)

    def save(self, folder: Path) -> dict[str, Any]:
        self.model.save(folder / NGRAMS_FILE)
        return {"type": "ngram"}


@dataclass(frozen=True)
class _Cursor:
    model: BackoffModel
    states: Array

    def probabilities(self) -> Array:
        return np.exp(self.model.distributions(self.states) * np.float32(np.log(10)))

    def extend(self, lines: Array, ids: Array) -> Cursor:
        return _Cursor(self.model, self.model.advance(self.states[lines], ids))
