"""Drawing lines from a model."""

import numpy as np
import regex

from ulimi import text
from ulimi.lm.predictor import Cursor
from ulimi.lm.units import Units
from ulimi.ngram import EOS

_LINES_AT_ONCE = 64
_MOST_UNITS_IN_A_WORD = 30
_BARE_MARKS = regex.compile(r"(?<!\S)\p{M}+")


def sample(
    start: Cursor,
    units: Units,
    prompt: str,
    count: int,
    words: int,
    temperature: float,
    top: int | None,
    seed: int,
) -> list[str]:
    """`count` lines that go on from `prompt`, which `start` has read, by at most `words` words."""
    letters, bounds = units.spellings
    random, lines = np.random.default_rng(seed), []
    allowed = np.diff(bounds) > 0  # `<unk>` spells nothing.
    allowed[EOS] = True
    for first in range(0, count, _LINES_AT_ONCE):
        spelt = [bytearray() for _ in range(min(_LINES_AT_ONCE, count - first))]
        cursor, rows, going = start, np.zeros(len(spelt), int), np.arange(len(spelt))
        for _ in range(words * _MOST_UNITS_IN_A_WORD):
            chances = cursor.probabilities()[rows].astype(float) * allowed
            if top and top < chances.shape[1]:
                chances *= chances >= np.partition(chances, -top)[:, -top, None]
            sums = ((chances / chances.max(1, keepdims=True)) ** (1 / temperature)).cumsum(1)
            ids = (sums <= random.random((len(sums), 1)) * sums[:, -1:]).sum(1)
            for line, unit in zip(going, ids, strict=True):
                spelt[line] += letters[bounds[unit] : bounds[unit + 1]].tobytes()
            goes_on = (ids != EOS) & np.array([spelt[line].count(b" ") <= words for line in going])
            if not goes_on.any():
                break
            cursor, going, rows = (
                cursor.extend(rows[goes_on], ids[goes_on]),
                going[goes_on],
                np.arange(goes_on.sum()),
            )
        lines += [b" ".join(line.split(b" ")[: words + 1]).decode(errors="ignore") for line in spelt]
    return [text.normalise(_BARE_MARKS.sub("", _printable(prompt + line))) for line in lines]


def _printable(line: str) -> str:
    """Bytes have a small chance each, and a control character could upset a terminal."""
    return regex.sub(r"\p{Cc}", "", line)
