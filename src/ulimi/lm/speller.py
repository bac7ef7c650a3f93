"""The price of a word outside the vocabulary: an n-gram model of words' bytes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ulimi import ngram
from ulimi.jit import Array
from ulimi.ngram import EOS, BackoffModel, Vocabulary
from ulimi.ngram.vocabulary import CONTROLS

ORDER = 6
MOST_WORDS = 30_000
BITS_IN_A_DIGIT = math.log2(10)


@dataclass(frozen=True)
class Speller:
    model: BackoffModel

    @classmethod
    def learn(cls, vocabulary: Vocabulary) -> Self:
        """From distinct words, which are mostly rare ones and so are like the unknown ones."""
        sample = np.arange(CONTROLS, len(vocabulary), 1 + len(vocabulary) // MOST_WORDS)
        return cls(
            ngram.estimate(ngram.count(_as_text(vocabulary.words(sample)), CONTROLS + 256, ORDER), ORDER)
        )

    def bits(self, words: Sequence[str]) -> Array:
        spelt = _as_text(words)
        ends = spelt == EOS
        return -BITS_IN_A_DIGIT * np.bincount(ends.cumsum() - ends, self.model.score(spelt), len(words))


def _as_text(words: Sequence[str]) -> Array:
    data = np.frombuffer("\n".join([*words, ""]).encode(), np.uint8).astype(np.int32)
    return np.where(data == ord("\n"), EOS, data + CONTROLS)
