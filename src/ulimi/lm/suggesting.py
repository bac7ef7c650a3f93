"""Whole words from a model of smaller units, by beam search over what the units spell."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from ulimi import text
from ulimi.jit import Array
from ulimi.lm.predictor import Cursor
from ulimi.lm.units import Units

BEAM = 16
MOST_UNITS = 60  # after those typed
_SPACE = ord(" ")
_WORD_GOES_ON = regex.compile(r"[\w'’-]|\ufffd")  # Half a character decodes as U+FFFD.
_TRAILING_SIGNS = regex.compile(r"[^\w'’]+$")
_WORD_START = regex.compile(r"[\p{L}\p{N}'’]")


@dataclass(frozen=True)
class Suggestion:
    word: str
    probability: float  # given the letters typed


class Suggester:
    def __init__(self, units: Units) -> None:
        self.letters, self.bounds = units.spellings
        self.lengths = np.diff(self.bounds)
        self.first = np.append(self.letters, 0)[self.bounds[:-1]] * (self.lengths > 0)

    def suggest(self, cursor: Cursor, typed: str, count: int) -> list[Suggestion]:
        """The likeliest words that begin with `typed`, each summed over the ways to spell it."""
        wanted, beam = f" {typed}".encode(), max(BEAM, 3 * count)
        spelt, chances, reached = [b""], np.ones(1), 0.0
        words: dict[str, float] = defaultdict(float)
        for _ in range(len(wanted) + MOST_UNITS):
            following = chances[:, None] * cursor.probabilities()
            for row, start in enumerate(spelt):
                if len(start) < len(wanted):
                    following[row] *= self._agreeing(wanted[len(start) :])
                    reached += following[row] @ (self.lengths >= len(wanted) - len(start))
                    continue
                if word := _as_word(start, typed):
                    words[word] += following[row] @ self._ends_word
                following[row] *= self._goes_on
            # A beginning less likely than the last word to be offered cannot overtake it.
            scale = sorted(words.values())[-count] if len(words) >= count else 0.0
            best = np.flatnonzero(following.ravel() > scale)
            best = best[np.argsort(-following.ravel()[best], kind="stable")[:beam]]
            if not len(best):
                break
            rows, ids = np.divmod(best, following.shape[1])
            spelt = [spelt[row] + self._spelling(unit) for row, unit in zip(rows, ids, strict=True)]
            chances, cursor = following[rows, ids], cursor.extend(rows, ids)
        ranked = sorted(words.items(), key=lambda item: -item[1])[:count]
        return [Suggestion(word, float(chance / reached)) for word, chance in ranked if chance]

    def _spelling(self, unit: int) -> bytes:
        return self.letters[self.bounds[unit] : self.bounds[unit + 1]].tobytes()

    def _agreeing(self, rest: bytes) -> Array:
        """Which units begin with `rest`, or are a beginning of it."""
        agrees = self.first == rest[0]
        open_units = np.flatnonzero(agrees)
        for place, byte in enumerate(rest[1:], 1):
            open_units = open_units[self.lengths[open_units] > place]
            same = self.letters[self.bounds[open_units] + place] == byte
            agrees[open_units[~same]], open_units = False, open_units[same]
        return agrees

    @cached_property
    def _goes_on(self) -> Array:
        goes_on = np.zeros(len(self.lengths), bool)
        for unit in np.flatnonzero((self.lengths > 0) & (self.first != _SPACE)).tolist():
            goes_on[unit] = bool(_WORD_GOES_ON.match(self._spelling(unit).decode(errors="replace")))
        return goes_on

    @cached_property
    def _ends_word(self) -> Array:
        """Every other unit, with the line's end and `<unk>`."""
        return (~self._goes_on).astype(float)


def _as_word(spelt: bytes, typed: str) -> str:
    """Nothing for punctuation, half a character, or a mark with no letter under it."""
    letters = spelt.decode(errors="replace")
    word = text.normalise(_TRAILING_SIGNS.sub("", letters))
    whole = "\ufffd" not in letters and len(word) >= len(typed)
    return word if whole and (typed or _WORD_START.match(word)) and not word.endswith("-") else ""
