"""Choosing among ordered candidates, each of which is costly to try."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

Step = TypeVar("Step")


def descend(ladder: Sequence[Step], start: int, cost: Callable[[Step], float]) -> Step:
    """The step whose neighbours cost no less, reached from `ladder[start]`. Earlier steps are tried first."""
    cost_at = cache(lambda index: cost(ladder[index]))
    at = start
    for direction in (-1, 1):
        while 0 <= at + direction < len(ladder) and cost_at(at) > cost_at(at + direction):
            at += direction
    return ladder[at]
