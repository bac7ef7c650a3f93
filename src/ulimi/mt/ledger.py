"""One budget shared out among the stages of a loop, across restarts."""

import json
import time
from collections.abc import Mapping
from pathlib import Path

from ulimi import store
from ulimi.nn.settings import Budget

# A stage that starts with nothing left still takes one step, and is checked and saved.
LEAST_MINUTES = 1e-3


class Ledger:
    """`weights` are the stages' claims on the budget, in the order in which they run."""

    def __init__(self, path: Path, budget: Budget, weights: Mapping[str, float]) -> None:
        self.path, self.budget, self.weights, self.mark = path, budget, weights, time.monotonic()
        self.seconds: dict[str, float] = json.loads(path.read_bytes()) if path.exists() else {}

    def share(self, stage: str) -> float:
        return self.weights[stage] / sum(self.weights.values())

    def allowance(self, stage: str) -> Budget:
        """What one stage saves or overspends in time, those after it share."""
        names, total = list(self.weights), self.budget
        place = names.index(stage)
        minutes = steps = None
        if total.minutes:
            before = sum(self.spent_on(name) for name in names[:place]) / 60
            claims = sum(self.weights[name] for name in names[place:])
            own = (total.minutes - before) * self.weights[stage] / claims - self.spent_on(f"{stage}/") / 60
            minutes = max(own, LEAST_MINUTES)
        if total.steps:
            start, end = (round(total.steps * sum(map(self.share, names[:at]))) for at in (place, place + 1))
            steps = max(end - start, 1)
        return Budget(minutes, steps, total.epochs)

    def spent_on(self, stage: str) -> float:
        """Seconds, with those of its parts, which are named `stage/part`. `stage/` is the parts alone."""
        inside = stage.removesuffix("/") + "/"
        return sum(
            seconds for name, seconds in self.seconds.items() if name == stage or name.startswith(inside)
        )

    def lap(self, least: float = 0.0) -> float:
        """The seconds since the last lap. Work that was resumed took at `least` what it counted itself."""
        return max(time.monotonic() - self.mark, least)

    def record(self, name: str, seconds: float, write: bool) -> None:
        """Work that was done before a restart keeps its time, and passing over it counts towards the next."""
        if name not in self.seconds:
            self.seconds[name], self.mark = seconds, time.monotonic()
            if write:
                with store.atomic_write(self.path) as file:
                    file.write(json.dumps(self.seconds).encode())
