"""Lines as numbered words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import regex

from ulimi.lexicon.sequences import Sequences, number
from ulimi.text import words

# Stops and commas are in nearly every line, so they say nothing about it.
_TELLING_SIGNS = regex.compile(r"[[\p{P}\p{S}]--[.,'’\-]]", regex.V1)


@dataclass(frozen=True)
class Words:
    lines: Sequences
    vocabulary: list[str]

    @classmethod
    def of(cls, lines: Iterable[str], *, signs: bool = False) -> "Words":
        """With `signs`, question marks, brackets and the like count as words."""
        # Splitting at spaces first leaves the slow pattern only the distinct chunks.
        chunked, chunks = number(map(str.split, lines))
        parts, vocabulary = number(
            [chunk] if chunk.isalpha() else words(chunk) + (_TELLING_SIGNS.findall(chunk) if signs else [])
            for chunk in chunks
        )
        return cls(chunked.expand(parts), vocabulary)

    def respelt(self, respell: Callable[[str], str]) -> "Words":
        """Words that `respell` makes alike become one. It is called once, with a word on each line."""
        spellings = respell("\n".join(self.vocabulary)).split("\n")[: len(self.vocabulary)]
        merged, vocabulary = number([spellings])
        return Words(Sequences(merged.ids[self.lines.ids], self.lines.starts, merged.size), vocabulary)
