"""Scoring a segmenter's cuts against words that people have divided into morphs."""

from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np

from ulimi import stats, text
from ulimi.errors import UlimiError
from ulimi.segment.base import Segmenter
from ulimi.stats import Floats, Interval

CUT = "-"


@dataclass(frozen=True)
class BoundaryScores:
    """In percent, over all the boundaries inside words."""

    boundary_precision: float
    boundary_recall: float
    boundary_f1: float
    boundary_f1_interval: Interval
    every_letter_f1: float  # of cutting everywhere
    words: int


@dataclass(frozen=True)
class Gold:
    """A boundary is the number of letters before it. A word's own hyphens are not letters."""

    words: list[str]
    boundaries: list[set[int]]

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> Self:
        table = text.read_table(path, encoding=encoding)
        words, boundaries = [], []
        columns = (map(text.normalise, table.lines(table.index(name))) for name in ("word", "surface"))
        for number, word, surface in zip(table.numbers, *columns, strict=True):
            if text.match_key(word.replace(CUT, "")) != text.match_key(surface.replace(CUT, "")):
                raise UlimiError(
                    f"{path}, line {number}: '{surface}' does not spell '{word}'. "
                    "The column `surface` is the word with a hyphen between its morphs."
                )
            if word:
                words.append(word)
                boundaries.append(_inside(list(map(len, surface.split(CUT)))))
        if not words:
            raise UlimiError(f"{path} holds no words. Give a table with the columns `word` and `surface`.")
        return cls(words, boundaries)

    def score(self, segmenter: Segmenter) -> BoundaryScores:
        # A letter is counted at its first byte, so one that is spelt in bytes is not cut.
        letters = [
            sum(byte & 0xC0 != 0x80 and byte not in b" -" for byte in one) for one in segmenter.spellings
        ]
        found = [_inside([letters[piece] for piece in row]) for row in segmenter.encode(self.words)]
        counts = np.array(
            [
                [len(ours & gold), len(ours), len(gold)]
                for ours, gold in zip(found, self.boundaries, strict=True)
            ]
        )
        right, proposed, wanted = counts.sum(0).tolist()
        places = sum(len(word.replace(CUT, "")[1:]) for word in self.words)
        f1 = stats.bootstrap(counts, _f1)
        return BoundaryScores(
            100 * right / max(proposed, 1),
            100 * right / max(wanted, 1),
            f1.score,
            f1.interval,
            200 * wanted / max(places + wanted, 1),
            len(self.words),
        )


def _inside(lengths: list[int]) -> set[int]:
    return set(accumulate(lengths)) - {0, sum(lengths)}


def _f1(sums: Floats) -> Floats:
    return 200 * sums[:, 0] / np.maximum(sums[:, 1] + sums[:, 2], 1)
