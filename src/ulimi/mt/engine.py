"""What the two decoding engines have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ulimi.errors import UlimiError

# The tokens without the end mark, and their summed log-probability with it.
Hypothesis = tuple[list[int], float]


@dataclass(frozen=True)
class Search:
    beam: int = 5
    temperature: float | None = None  # Sample at this temperature instead of searching.
    top: int = 10  # Sample from this many tokens.
    seed: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= 100:
            raise UlimiError(f"--beam must be from 1 to 100, not {self.beam}.")
        if self.top < 1 or not (self.temperature is None or 0 < self.temperature < float("inf")):
            raise UlimiError("--temperature and --top must be numbers above zero.")


class Bounds(NamedTuple):
    """The fewest and the most units of a translation."""

    least: int
    most: int


class Engine(Protocol):
    def search(
        self, sources: Sequence[list[int]], bounds: Sequence[Bounds], repetition_penalty: float, how: Search
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, within its own bounds.

        The logit of a unit already written is divided by `repetition_penalty`, or multiplied if negative.
        """
