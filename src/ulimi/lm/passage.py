"""Text as a language model reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ulimi import text
from ulimi.errors import UlimiError
from ulimi.jit import Array
from ulimi.ngram import Vocabulary
from ulimi.text.keys import line_hashes
from ulimi.text.languages import given_language
from ulimi.text.lines import not_one_string
from ulimi.text.sentences import are_articles


@dataclass(frozen=True)
class Passage:
    """Lines in NFC, with single spaces between their words. It is cut into words once, whatever the units."""

    lines: list[str]
    language: str | None = None

    @classmethod
    def of(cls, lines: Iterable[str], language: str | None = None, *, keep_blank: bool = False) -> Self:
        tidy = map(text.normalise, not_one_string(lines))
        return cls(list(tidy if keep_blank else filter(None, tidy)), language)

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, rows: Array) -> "Passage":
        part = Passage([self.lines[row] for row in rows.tolist()], self.language)
        if "hashes" in vars(self):
            vars(part)["hashes"] = self.hashes[rows]
        return part

    def by_sentence(self) -> "Passage":
        """Cut into sentences if most of it is whole articles on single lines."""
        if not are_articles(self.lines):
            return self
        sentences = (one for line in self.lines for one in text.split_sentences(line, self.language))
        return Passage.of(sentences, self.language)

    @cached_property
    def words(self) -> int:
        return sum(line.count(" ") for line in self.lines) + len(self.lines)

    @cached_property
    def hashes(self) -> Array:
        """Equal for lines that differ only in case or punctuation."""
        return line_hashes(self.lines)

    @cached_property
    def numbered(self) -> tuple[Vocabulary, Array]:
        """Its own vocabulary, and its words and line ends as ids of that."""
        vocabulary = Vocabulary()
        return vocabulary, vocabulary.add(self.lines)

    @cached_property
    def characters(self) -> Array:
        """Each line's code points, and one for its end: what bits per character divides by."""
        return np.fromiter(map(len, self.lines), np.int64, len(self.lines)) + 1


def read_passage(
    files: text.Paths,
    lines: Iterable[str] | None,
    *,
    columns: Sequence[str] = (),
    lang: str | None = None,
    encoding: str | None = None,
) -> Passage:
    """The text of files or of lines in memory, without its blank lines."""
    if lines is None:
        texts = [
            text.read_lines(path, columns=columns, lang=lang, encoding=encoding)
            for path in text.path_list(files)
        ]
        parts = [Passage.of(read.lines, read.language).by_sentence() for read in texts]
        language = next(filter(None, (part.language for part in parts)), None)
        return Passage([line for part in parts for line in part.lines], language)
    if files:
        raise UlimiError("Both files and text in memory were given. Give one or the other.")
    if passage := Passage.of(lines, given_language(lang)):
        return passage.by_sentence()
    raise UlimiError("There is no text in the lines given. Give at least one line with a word in it.")
