"""Settings of the networks and of their training. Importing this does not import PyTorch."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from ulimi.errors import UlimiError
from ulimi.settings import Settings

Share = Annotated[float, Field(ge=0, lt=1)]


class TransformerSettings(Settings):
    width: PositiveInt = 256
    heads: PositiveInt = 4
    norm: Literal["pre", "post"] = "pre"
    positions: Literal["sinusoidal", "rotary"] = "sinusoidal"
    dropout: Share = 0.1

    @model_validator(mode="after")
    def _heads_fill_whole_lanes(self) -> Self:
        if self.width % (16 * self.heads):
            raise ValueError(f"width ({self.width}) must be a multiple of 16 times heads ({self.heads})")
        return self


class TrainingSettings(Settings):
    optimiser: Literal["muon", "adamw", "sgd"] = "muon"
    learning_rate: PositiveFloat = 4e-3
    embedding_rate: PositiveFloat = 1.0  # as a multiple of the learning rate
    momentum: Share = 0.9
    beta2: Share = 0.98
    epsilon: PositiveFloat = 1e-9
    weight_decay: NonNegativeFloat = 0.1
    clip: NonNegativeFloat = 1.0  # the gradient's largest norm; 0 for none
    schedule: Literal["linear", "inverse_sqrt", "constant"] = "linear"
    warmup: PositiveInt = 50  # steps
    batch_tokens: PositiveInt = 2000  # for each process
    average: Share = 0.1  # the latest share of the run that the averaged weights reflect
    # NT-ASGD in its place: a plain mean, from when dev is worse than it was this many checks before.
    average_trigger: PositiveInt | None = None
    checks: PositiveInt = 8  # the fewest dev checks over a budget
    check_steps: PositiveInt | None = None  # the most steps between two; by default,
    check_epochs: PositiveFloat = 3.0  # this many epochs' worth, within bounds
    patience: PositiveInt = 4  # checks without a gain before the run winds down
    precision: Literal["auto", "bf16", "fp32"] = "auto"

    @property
    def averages(self) -> bool:
        return bool(self.average or self.average_trigger)


@dataclass(frozen=True)
class Budget:
    """Training ends at the first limit that it meets, or earlier if dev stops improving."""

    minutes: float | None = None
    steps: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not 0 < limit < float("inf"):
                raise UlimiError(f"--{name} must be a number above zero, not {limit}.")

    def part(self, share: float) -> "Budget":
        return Budget(
            self.minutes and self.minutes * share, self.steps and math.ceil(self.steps * share), self.epochs
        )

    def passes(self, size: float, batch: float, a_second: float, default: float) -> float:
        """How often it lets a corpus be read. `size`, `batch` and `a_second` count the same thing."""
        limits = [
            self.minutes and 60 * self.minutes * a_second / size,
            self.steps and self.steps * batch / size,
            self.epochs,
        ]
        return min(filter(None, limits), default=default)

    @property
    def limited(self) -> bool:
        return any(vars(self).values())
