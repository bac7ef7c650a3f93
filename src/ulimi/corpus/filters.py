"""The filters that look at one line or pair. Each scores first, and a setting then decides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus.measures import WINDOW, Measures
from ulimi.text import words

Mask = NDArray[np.bool_]
Scores = NDArray[np.floating]

FREE_DIGITS = 16  # A date, a sum or a telephone number is text. A row of a table is not.
FREE_SIGNS = 5  # So is `No...?!`
LETTERS_IN_A_WORD = 25  # No language averages more, unless it is written without spaces.

LENGTH_SLACK = 10  # Letters added to both sides, since a short line may well double in translation.
RATIO_SPREADS = 4.5
RATIO_SPREADS_IF_LOPSIDED = 2.5
RATIO_LIMITS = (2.0, 3.0)
PAIRS_TO_FIT_RATIO = 200


def letter_share(line: Measures) -> Scores:
    text = line.letters + np.minimum(line.digits, FREE_DIGITS)
    other = line.sizes + line.signs - text
    return np.where((other <= FREE_SIGNS) & (text > 0), 1, text / np.maximum(text + other, 1))


def repeated_share(line: Measures) -> Scores:
    return line.repeats / np.maximum(line.letters - WINDOW + 1, 2 * WINDOW)


def most_words(line: Measures) -> NDArray[np.integer]:
    """Words, or what they would be at the least in a script that has no spaces."""
    return np.maximum(line.words, line.letters // LETTERS_IN_A_WORD)


def word_count(line: Measures) -> NDArray[np.integer]:
    """Words, taking four letters for one if the corpus is written without spaces."""
    unspaced = line.letters.sum() > 0.6 * LETTERS_IN_A_WORD * line.words.sum()
    return np.maximum(line.words, line.letters // 4) if unspaced else line.words


@dataclass(frozen=True)
class LengthRatio:
    """A target's usual length over its source's, and by what factors a pair may differ from that."""

    usual: float
    shorter: float
    longer: float

    @classmethod
    def fit(cls, source: Measures, target: Measures, rows: Mask) -> "LengthRatio":
        total = source.sizes + target.sizes
        if rows.any():
            rows = rows & (total >= np.quantile(total[rows], 0.25))
        ratios = np.log((target.sizes[rows] + 1) / (source.sizes[rows] + 1))
        if len(ratios) < PAIRS_TO_FIT_RATIO / 10:
            # Too few to know the languages by, unless their scripts differ greatly in density.
            centre = float(np.median(ratios)) if len(ratios) > 2 else 0.0
            return cls(float(np.exp(centre)), RATIO_LIMITS[1], RATIO_LIMITS[1])
        centre = _mode(ratios)
        if rows.sum() < PAIRS_TO_FIT_RATIO:
            return cls(float(np.exp(centre)), RATIO_LIMITS[1], RATIO_LIMITS[1])
        # Faults mostly lie on one side, so the narrower side shows how good pairs vary.
        tails = centre - ratios[ratios <= centre], ratios[ratios >= centre] - centre
        spread = 1.48 * min(float(np.median(tail)) for tail in tails)
        far = [np.count_nonzero(tail > RATIO_SPREADS * spread) / len(ratios) for tail in tails]
        usual_limit = float(np.clip(np.exp(RATIO_SPREADS * spread), *RATIO_LIMITS))
        # Many pairs far out on one side only were cut short, and so were those less far out.
        tight_limit = float(np.clip(np.exp(RATIO_SPREADS_IF_LOPSIDED * spread), 1.4, usual_limit))
        shorter, longer = (tight_limit if far[i] > 0.05 + 5 * far[1 - i] else usual_limit for i in (0, 1))
        return cls(float(np.exp(centre)), shorter, longer)

    def of(self, source_sizes: NDArray[np.integer], target_sizes: NDArray[np.integer]) -> Scores:
        """Each target's length over the length that its source leads one to expect."""
        # Both in the letters of the script that needs more of them.
        source, target = source_sizes * max(self.usual, 1), target_sizes / min(self.usual, 1)
        return (target + LENGTH_SLACK) / (source + LENGTH_SLACK)

    def rejects(self, source_sizes: NDArray[np.integer], target_sizes: NDArray[np.integer]) -> Mask:
        ratios = self.of(source_sizes, target_sizes)
        return (ratios < 1 / self.shorter) | (ratios > self.longer)


def _mode(values: Scores) -> float:
    """The half-sample mode: unlike the median, it stays put when a third of the values are faults."""
    values = np.sort(values)
    for _ in range(2):
        half = len(values) // 2
        start = int(np.argmin(values[half:] - values[: len(values) - half]))
        values = values[start : start + half + 1]
    return float(np.median(values))


def untranslated(source: Sequence[str], target: Sequence[str], same: Mask) -> Mask:
    """Of the pairs whose sides are the `same`, those that are more than a name, a number or an address."""
    found = np.zeros(len(same), np.bool_)
    if same.any() and not _closely_related(source, target, np.flatnonzero(~same)):
        for row in np.flatnonzero(same).tolist():
            spelt = [word for word in source[row].split() if any(map(str.isalpha, word))]
            common = sum(word == word.lower() for word in spelt)
            unspaced = not source[row].isascii() and len(source[row]) > LETTERS_IN_A_WORD * len(spelt) > 0
            found[row] = common >= 2 or len(spelt) >= 5 or unspaced
    return found


def _closely_related(source: Sequence[str], target: Sequence[str], rows: NDArray[np.intp]) -> bool:
    """Whether translations share most of their words, so that a line may rightly stay as it is."""
    shares = []
    for row in rows[:: len(rows) // 300 + 1]:
        left, right = set(words(source[row])), set(words(target[row]))
        shares.append(2 * len(left & right) / max(len(left) + len(right), 1))
    return len(shares) >= 20 and float(np.median(shares)) > 0.5
