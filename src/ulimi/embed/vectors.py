"""One language's word vectors."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ulimi.text import lower, normalise, same_language, strip_marks

Matrix = NDArray[np.float32]

GRAM_LENGTHS = range(3, 7)


@dataclass(frozen=True)
class Vectors:
    """`matrix` has a row for each word, commonest first, and then one for each letter n-gram in `grams`."""

    words: list[str]
    matrix: Matrix
    language: str | None = None
    grams: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def units(self) -> Matrix:
        """The words' vectors at length one."""
        return unit(self.matrix[: len(self)])

    def row(self, word: str) -> int | None:
        """The word as it is typed, else in lower case, else the commonest that differs only in marks."""
        word = normalise(word)
        for spelling in (word, lower(word, self.language)):
            if spelling in self._rows:
                return self._rows[spelling]
        return self._bare_rows.get(bare(word, self.language))

    def vector(self, word: str) -> Matrix | None:
        """A word outside the vocabulary is the mean of its known n-grams, if there are any."""
        if (row := self.row(word)) is not None:
            return self.matrix[row]
        for spelling in (lower(word, self.language), bare(word, self.language)):
            if rows := [self._gram_rows[gram] for gram in grams_of(spelling) if gram in self._gram_rows]:
                return self.matrix[rows].mean(axis=0)
        return None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _bare_rows(self) -> dict[str, int]:
        spellings = bare("\n".join(self.words), self.language).split("\n")
        return {word: row for row, word in reversed(list(enumerate(spellings)))}

    @cached_property
    def _gram_rows(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.grams, len(self))}


def bare(text: str, language: str | None = None) -> str:
    """In lower case, without tone marks or other diacritics."""
    return strip_marks(lower(text, language))


def differ(language: str | None, other: str | None) -> bool:
    """Whether both languages are known, and are not the same."""
    return bool(language and other and not same_language(language, other))


def grams_of(word: str, lengths: range = GRAM_LENGTHS) -> list[str]:
    """The word's letter n-grams, with its edges marked as fastText marks them."""
    edged = f"<{word}>"
    return [edged[at : at + length] for length in lengths for at in range(len(edged) - length + 1)]


def unit(matrix: Matrix) -> Matrix:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), np.float32(1e-12))
