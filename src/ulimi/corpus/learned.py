"""The two scores that are learned from the corpus, computed in blocks of bounded size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus import doubt, language, translation
from ulimi.corpus.filters import LengthRatio
from ulimi.lexicon import Sequences, Words, spell, stems
from ulimi.lexicon.sequences import Ints
from ulimi.text import lower, strip_marks

Floats = NDArray[np.float64]

BLOCK_WORDS = 4_000_000  # The scores gain little from more, and memory grows with it.


def blocks(lines: int, words: int) -> list[slice]:
    """Interleaved, so that each block is a fair sample of the corpus."""
    count = min(words // BLOCK_WORDS, lines // translation.LEAST_PAIRS // 2) + 1
    return [slice(start, None, count) for start in range(count)]


@dataclass(frozen=True)
class Block:
    """Lines as words without case or marks, in one vocabulary for all sides."""

    sides: list[Sequences]
    common: list[Sequences]  # The same without names and numbers.
    spellings: Sequences
    numerals: NDArray[np.bool_]

    @classmethod
    def of(cls, sides: Sequence[Sequence[str]]) -> "Block":
        written = Words.of(chain(*sides), signs=True)
        plain = written.respelt(lambda text: strip_marks(lower(text)))
        numerals = np.array([word[:1].isdigit() for word in plain.vocabulary], np.bool_)
        is_common = np.array(
            [word[0].isalpha() and word == word.lower() for word in written.vocabulary], np.bool_
        )
        common = plain.lines.where(is_common[written.lines.ids])
        rows = np.arange(len(plain.lines)).reshape(len(sides), -1)
        split = [[lines.take(side) for side in rows] for lines in (plain.lines, common)]
        return cls(split[0], split[1], spell(plain.vocabulary), numerals)

    def foreignness(self) -> Floats:
        return language.foreignness(self.common, self.spellings)

    def translation_odds(self, ratio: LengthRatio, sizes: Ints) -> Floats:
        source, target = self.sides
        units = stems(self.spellings, source.counts + target.counts, keep_whole=self.numerals)
        numerals = np.zeros(units.size, np.bool_)
        numerals[units.ids[self.numerals[units.rows]]] = True
        features = translation.features(source.expand(units), target.expand(units), numerals, sizes, ratio)
        return doubt.log_odds(*features)
