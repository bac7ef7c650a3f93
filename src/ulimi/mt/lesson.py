"""What one run of the training loop learns from, and what any kind of translator owes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mean
from typing import Self

from ulimi.mt import metrics
from ulimi.mt.engine import Search
from ulimi.mt.translator import Translator
from ulimi.text import Direction, Pairs


@dataclass(frozen=True)
class Lesson:
    real: Sequence[Pairs]  # One for each direction.
    dev: Sequence[Pairs]  # The same directions, in the same order.
    held_out: bool = False  # Whether some of dev came out of the training text.
    synthetic: Sequence[Pairs] = ()
    synthetic_share: float | None = None  # Of the target units. None reads every pair equally often.
    tagged: bool = False
    further_text: Sequence[str] = field(default=(), repr=False)  # For the vocabulary alone.
    start: Path | None = None  # A translator whose weights to go on from.

    @property
    def directions(self) -> list[Direction]:
        return [Direction.of(pairs) for pairs in self.real]

    def reversed(self) -> Self:
        real, dev = ([pairs.reversed() for pairs in part] for part in (self.real, self.dev))
        return replace(self, real=real, dev=dev)

    def dev_scores(self, translator: Translator) -> dict[str, float]:
        """Greedy chrF++, each direction counting alike. Dev loss worsens long before this does."""
        scores = {}
        for direction, dev in zip(self.directions, self.dev, strict=True):
            found = translator.translate(
                dev.source, Search(beam=1), source=direction.source, to=direction.target
            )
            scores[score_name(direction)] = metrics.chrf(found, [dev.target])
        return {"chrf": mean(scores.values()), **(scores if len(scores) > 1 else {})}


def score_name(direction: Direction) -> str:
    return f"chrf:{direction}"
