"""Language modelling as a task for the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ulimi.jit import Array
from ulimi.lm.neural.batches import Batch, epoch
from ulimi.lm.neural.network import Network
from ulimi.lm.neural.reading import log10_probabilities
from ulimi.lm.neural.settings import NeuralSettings
from ulimi.lm.speller import BITS_IN_A_DIGIT


@dataclass
class LanguageTask:
    text: Array
    donors: Sequence[Array]
    dev: Array
    dev_spelling_bits: float
    dev_characters: int
    settings: NeuralSettings
    processes: int = 1
    metric: str = "bpc"
    higher_is_better: bool = False

    def batches(self, random: np.random.Generator) -> list[Batch]:
        return epoch(self.text, self.donors, self.settings, self.processes, random)

    def evaluate(self, model: Network) -> dict[str, float]:
        bits = -BITS_IN_A_DIGIT * log10_probabilities(model, self.dev, context=True).sum(dtype=float)
        return {"bpc": float(bits + self.dev_spelling_bits) / self.dev_characters}
