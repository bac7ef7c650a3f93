"""A linear mixture of predictors, and its weights by expectation maximisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ulimi.jit import Array
from ulimi.lm.predictor import Cursor, Predictor
from ulimi.ngram import UNK
from ulimi.store.arrays import write_arrays

IDS_FILE = "ids.safetensors"


@dataclass(frozen=True)
class Part:
    predictor: Predictor
    weight: float
    own_ids: Array  # Its id for each of the mixture's: `UNK` for a word that it lacks.

    @cached_property
    def has(self) -> Array:
        """A word that only another part knows gets nothing from this one, or the sum would pass one."""
        return (self.own_ids != UNK) | (np.arange(len(self.own_ids)) == UNK)

    def probabilities(self, ids: Array, context: bool) -> Array:
        return self.has[ids] * 10.0 ** self.predictor.log10(self.own_ids[ids], context).astype(float)

    def flattened(self) -> list["Part"]:
        if not isinstance(self.predictor, Mixture):
            return [self]
        inner = self.predictor.parts
        return [
            replace(one, weight=self.weight * one.weight, own_ids=one.own_ids[self.own_ids]) for one in inner
        ]


class Mixture(Predictor):
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = [inner for part in parts for inner in part.flattened()]
        self.order = max(part.predictor.order for part in self.parts)
        self.uses_context = any(part.predictor.uses_context for part in self.parts)

    def log10(self, ids: Array, context: bool) -> Array:
        mixed = sum(part.weight * part.probabilities(ids, context) for part in self.parts)
        return np.log10(mixed).astype(np.float32)

    def longest(self, ids: Array) -> Array:
        return np.max(
            [part.has[ids] * part.predictor.longest(part.own_ids[ids]) for part in self.parts], axis=0
        )

    def begin(self, history: Array) -> Cursor:
        return _Cursor([(part, part.predictor.begin(part.own_ids[history])) for part in self.parts])

    def save(self, folder: Path) -> dict[str, Any]:
        parts = []
        for number, part in enumerate(self.parts, 1):
            part_folder(folder, number).mkdir()
            write_arrays(part_folder(folder, number) / IDS_FILE, {"own_ids": part.own_ids})
            parts.append({"weight": part.weight, **part.predictor.save(part_folder(folder, number))})
        return {"type": "mixture", "parts": parts}


@dataclass(frozen=True)
class _Cursor:
    cursors: list[tuple[Part, Cursor]]

    def probabilities(self) -> Array:
        shares = [
            part.weight * part.has * cursor.probabilities()[:, part.own_ids] for part, cursor in self.cursors
        ]
        return np.sum(shares, axis=0)

    def extend(self, lines: Array, ids: Array) -> Cursor:
        return _Cursor([(part, cursor.extend(lines, part.own_ids[ids])) for part, cursor in self.cursors])


def part_folder(folder: Path, number: int) -> Path:
    return folder / f"part-{number}"
