"""What a model makes of some lines.

Anything beyond each line's log10 probability is worked out when asked for.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ulimi.jit import Array
from ulimi.lm.passage import Passage
from ulimi.lm.speller import BITS_IN_A_DIGIT
from ulimi.lm.units import Encoded, Units
from ulimi.ngram import EOS
from ulimi.ngram.arpa_writer import number_lines


class Detail(NamedTuple):
    passage: Passage
    encoded: Encoded
    unit_log10: Array


@dataclass(frozen=True)
class Scores:
    """Iterating gives a dictionary for each line, as `ulimi lm score --json` prints it."""

    units: Units
    known: Array  # Whether training met each unit.
    detail: Callable[[], Detail]  # A large file's is worked out only if it is asked for,
    totals: Array | None = None  # and its `log10` is given.

    def __len__(self) -> int:
        return len(self.log10)

    @property
    def passage(self) -> Passage:
        return self.detail().passage

    @property
    def encoded(self) -> Encoded:
        return self.detail().encoded

    @property
    def unit_log10(self) -> Array:
        return self.detail().unit_log10

    @cached_property
    def log10(self) -> Array:
        """Of each line with its end, as KenLM gives it: a word outside the vocabulary is just `<unk>`."""
        return self.by_line(self.unit_log10) if self.totals is None else self.totals

    @cached_property
    def unit_bits(self) -> Array:
        """With the spelling of words outside the vocabulary, if the model can spell."""
        return self.units.spelling_bits(self.passage, self.encoded) - BITS_IN_A_DIGIT * self.unit_log10

    @cached_property
    def unknown_words(self) -> Array:
        """For each word and line end, whether it needs a unit that training never met."""
        return self.by_word(~self.known[self.encoded.ids]) > 0

    def log10_lines(self) -> str:
        """`log10` as `ulimi lm score` prints it."""
        return number_lines(self.log10)

    def by_line(self, values: Array) -> Array:
        return np.add.reduceat(values, self.encoded.line_starts, dtype=float)

    def by_word(self, values: Array) -> Array:
        return np.add.reduceat(values, self.encoded.word_starts, dtype=float)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        ids = self.encoded.ids
        tokens = zip(self.units.names(ids), _rounded(self.unit_log10), strict=True)
        words = zip(_rounded(self.by_word(self.unit_bits)), self.unknown_words.tolist(), strict=True)
        totals = (
            _rounded(self.log10),
            _rounded(self.by_line(self.unit_bits)),
            self.passage.characters.tolist(),
        )
        lengths = np.diff(np.flatnonzero(ids == EOS), prepend=-1).tolist()
        for line, length, log10, bits, characters in zip(self.passage.lines, lengths, *totals, strict=True):
            spelt = line.split()
            priced = zip(spelt, list(islice(words, len(spelt) + 1)), strict=False)
            yield {
                "text": line,
                "log10": log10,
                "bpc": round(bits / characters, 4) if self.units.spells else None,
                "words": [
                    {"word": word, "bits": cost, "unknown": unknown} for word, (cost, unknown) in priced
                ],
                "tokens": [{"token": name, "log10": score} for name, score in islice(tokens, length)],
            }


def _rounded(values: Array) -> list[float]:
    return values.astype(float).round(6).tolist()
