"""How far a run has come, and what follows from that: its rate, its dev checks and its end."""

import math
from dataclasses import dataclass, field
from typing import Any

from ulimi.nn.settings import Budget, TrainingSettings

# Once dev stops improving, the rate falls to zero over this share of the steps taken so far.
WIND_DOWN = 0.25
# The rate holds until this share of the budget is left, then falls linearly to zero.
DECAY = 0.7


@dataclass
class State:
    """With the weights and the optimiser, all that a resumed run needs. Randomness follows from `step`."""

    step: int = 0
    epoch: int = 0
    epoch_step: int = 0
    epoch_steps: int = 1
    tokens: int = 0
    seconds: float = 0.0  # of the whole command, across restarts
    step_seconds: float = 0.0  # spent in steps alone
    first_step_ended: float = 0.0
    checked_step: int = 0
    checked_share: float = 0.0
    check_seconds: float = 0.0
    stale_checks: int = 0
    stalled_step: int | None = None
    averaging_since: int | None = None  # the step at which `average_trigger` fired
    best: dict[str, Any] | None = None
    log: list[dict[str, Any]] = field(default_factory=list)

    @property
    def epochs(self) -> float:
        return self.epoch + self.epoch_step / self.epoch_steps

    @property
    def tokens_per_second(self) -> float:
        return self.tokens / self.step_seconds if self.step_seconds else 0.0

    def summary(self) -> dict[str, Any]:
        """Of a finished run, for its manifest."""
        assert self.best is not None
        return {
            "steps": self.step,
            "epochs": round(self.epochs, 2),
            "best_step": self.best["step"],
            "best_weights": self.best["weights"],
            "stopped_early": self.stalled_step is not None,
            "seconds": round(self.seconds, 1),
        }


@dataclass(frozen=True)
class Schedule:
    settings: TrainingSettings
    budget: Budget
    closing_seconds: float = 0.0  # what the caller needs after training, out of `budget.minutes`
    share: float = 1.0  # of a longer run, in which a short stage needs few dev checks
    peak: float = 1.0  # a linear schedule's highest rate, as a share of that in `settings`

    @property
    def ends_with_two_checks(self) -> bool:
        """Of the latest weights and of their average. They differ too little to spend a stage's time on."""
        return self.share == 1 and self.settings.averages

    def spent(self, state: State) -> float:
        """The share of the budget that is gone. Without a budget it stays at 0."""
        shares = [0.0]
        if self.budget.steps:
            shares.append(state.step / self.budget.steps)
        if self.budget.epochs:
            shares.append(state.epochs / self.budget.epochs)
        if self.budget.minutes and state.step:
            last_check = state.check_seconds * (2 if self.ends_with_two_checks else 1)
            deadline = 60 * self.budget.minutes - self.closing_seconds - last_check
            span = deadline - state.first_step_ended
            shares.append((state.seconds - state.first_step_ended) / span if span > 0 else 1.0)
        return min(1.0, max(shares))

    def rate(self, state: State) -> float:
        settings, step = self.settings, state.step + 1
        if settings.schedule == "inverse_sqrt":
            return settings.learning_rate * min(step / settings.warmup, math.sqrt(settings.warmup / step))
        if settings.schedule == "constant":
            return settings.learning_rate * min(step / settings.warmup, 1.0)
        spent = self.spent(state)
        warmed = max(step / settings.warmup, 10 * spent)  # A short run warms up in its first tenth.
        return (
            settings.learning_rate * self.peak * min(1.0, warmed, (1 - spent) / DECAY) * self._unwound(state)
        )

    def finished(self, state: State) -> bool:
        return self.spent(state) >= 1 or self._unwound(state) <= 0

    def check_due(self, state: State) -> bool:
        epochs = self.settings.check_epochs
        interval = self.settings.check_steps or min(max(epochs * state.epoch_steps, 200), 2000)
        checks = math.ceil(self.settings.checks * self.share**2)
        # Both count from the last check, so that neither brings one on the heels of the other's.
        parts = (self.spent(state) - state.checked_share) * checks
        return round(parts, 9) >= 1 or state.step - state.checked_step >= interval

    def _unwound(self, state: State) -> float:
        if state.stalled_step is None:
            return 1.0
        if self.settings.schedule != "linear":
            return 0.0
        return 1 - (state.step - state.stalled_step) / (WIND_DOWN * state.stalled_step)
