"""The interface between kinds of model and everything done with them. It speaks of ids, never of text."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ulimi.jit import Array


class Cursor(Protocol):
    """Some lines that are part-way written. It never changes, so it can be extended in several ways."""

    def probabilities(self) -> Array:
        """(lines, units), of the next unit."""

    def extend(self, lines: Array, ids: Array) -> "Cursor":
        """These lines, each followed by one of `ids`."""


class Predictor(ABC):
    order = 0  # Of the longest n-grams that it stores.
    uses_context = False

    @abstractmethod
    def log10(self, ids: Array, context: bool) -> Array:
        """The log10 probability of each id of a text. With `context`, after the lines before it too."""

    @abstractmethod
    def begin(self, history: Array) -> Cursor:
        """One line that begins with these ids."""

    @abstractmethod
    def save(self, folder: Path) -> dict[str, Any]:
        """Write its files, and return what `load_predictor` needs beside them."""

    def longest(self, ids: Array) -> Array:
        """The order of the longest stored n-gram that ends at each id."""
        return np.zeros(len(ids), np.int32)
