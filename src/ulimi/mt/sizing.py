"""The settings that suit a corpus and a budget. Nothing here is timed, so the same request gets the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ulimi.mt.lesson import Lesson
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides

LETTERS_PER_UNIT = 3.4
# A larger shape wins once the budget lets it read this many target units for each of its weights.
UNITS_PER_WEIGHT = 2.0
# Past this many weights for each target unit of the corpus, a larger shape only learns it by heart.
WEIGHTS_PER_UNIT = 6.0
EPOCHS_WITHOUT_A_BUDGET = 30
FEW_STEPS = 200
FINE_TUNING_RATE = 0.5  # As a share of the rate for a new model.


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    encoder_hidden: int
    decoder_hidden: int
    learning_rate: float
    batch_tokens: int

    @property
    def weights(self) -> int:
        encoder = self.encoder_layers * (4 * self.width + 2 * self.encoder_hidden)
        return self.width * (encoder + self.decoder_layers * (8 * self.width + 2 * self.decoder_hidden))


# Decoders are shallow: that costs little quality, and beam search spends nearly all its time in them.
SHAPES = (
    Shape(128, 4, 3, 1, 256, 384, 4e-3, 2000),
    Shape(192, 4, 3, 1, 512, 512, 3e-3, 2000),
    Shape(256, 4, 4, 2, 1024, 1024, 3e-3, 4000),
    Shape(512, 8, 6, 2, 2048, 2048, 2e-3, 8000),
)


def suited(lesson: Lesson, budget: Budget, flops: float, processes: int, given: Overrides) -> dict[str, Any]:
    """`given`, and the rest to suit it. `flops` is what all the processes together can do in a second."""
    sources = [line for pairs in lesson.real for line in pairs.source]
    targets = [line for pairs in lesson.real for line in pairs.target] + [*lesson.further_text]
    source_units, units = (sum(map(len, side)) / LETTERS_PER_UNIT for side in (sources, targets))
    vocabulary = given.get("vocabulary") or _vocabulary(source_units + units)

    def planned(shape: Shape) -> float:
        # About two thirds of the vocabulary is ever written.
        weights = shape.weights + shape.width * vocabulary * 2 / 3
        return units * epochs_within(budget, units, flops / weights, shape.batch_tokens * processes)

    def affordable(shape: Shape) -> bool:
        return shape.weights <= min(planned(shape) / UNITS_PER_WEIGHT, WEIGHTS_PER_UNIT * units)

    shape = [SHAPES[0], *filter(affordable, SHAPES)][-1]
    shape = Shape(**{name: given.get(name, value) for name, value in vars(shape).items()})
    epochs = planned(shape) / units
    chosen = {
        **vars(shape),
        "heads": math.gcd(shape.heads, max(shape.width // 16, 1)),
        "vocabulary": vocabulary,
        "dropout": _dropout(epochs),
        "joined": _joined(sources),
    }
    if given.get("arch") == "rnn":  # With as many weights.
        chosen |= {"width": shape.width * 3 // 2, "heads": 1, "encoder_layers": shape.decoder_layers}
    if budget.steps and budget.steps < FEW_STEPS:  # Eight dev checks would take longer than the steps.
        chosen["checks"] = 2
    if lesson.start:
        chosen["learning_rate"] = FINE_TUNING_RATE * shape.learning_rate
    return chosen | dict(given)


def epochs_within(budget: Budget, units: float, flops_a_weight: float, batch: int) -> float:
    """How often a model would read `units`, at six operations a weight for each, forward and back."""
    return budget.passes(units, batch, flops_a_weight / 6, EPOCHS_WITHOUT_A_BUDGET)


def real_units(lesson: Lesson) -> float:
    return sum(len(line) for pairs in lesson.real for line in pairs.target) / LETTERS_PER_UNIT


def repetition_penalty(targets: Sequence[Sequence[int]]) -> float:
    """Mild where real sentences repeat their units, as English does `the`, and firm where they seldom do."""
    repeats = 1 - sum(len(set(target)) for target in targets) / max(sum(map(len, targets)), 1)
    return round(1 + 0.027 / max(repeats, 0.09), 2)


def _vocabulary(units: float) -> int:
    return int(round(min(400 + 3.3 * math.sqrt(units), 16_000), -2))


def _dropout(epochs: float) -> float:
    """Regularisation only slows a run down until it has seen each pair a few times."""
    return round(min(max(0.09 * math.log(epochs / 4), 0.0), 0.3), 2)


def _joined(sources: Sequence[str]) -> float:
    """A corpus of headings and fragments needs longer examples. One of whole sentences has them."""
    letters = sum(map(len, sources)) / len(sources)
    return 0.4 if letters < 115 else 0.1
