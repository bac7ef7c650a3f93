"""Lines as numbered words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import regex

from ulimi.lexicon.sequences import Sequences, number
from ulimi.text import words

# Stops and commas are in nearly every line, so they say nothing about it.
_TELLING_SIGNS = regex.compile(r"[[\p{P}\p{S}]--[.,'’\-]]", regex.V1)
# Chinese has no spaces, and one character is the nearest thing to a word.
_HAN = regex.compile(r"\p{Han}")


@dataclass(frozen=True)
class Words:
    lines: Sequences
    vocabulary: list[str]

    @classmethod
    def of(cls, lines: Iterable[str], *, signs: bool = False) -> "Words":
        """With `signs`, question marks, brackets and the like count as words."""
        # Splitting at spaces first leaves the slow pattern only the distinct chunks.
        chunked, chunks = number(map(str.split, lines))
        parts, vocabulary = number(_parts(chunk, signs) for chunk in chunks)
        return cls(chunked.expand(parts), vocabulary)

    def respelt(self, respell: Callable[[str], str]) -> "Words":
        """Words that `respell` makes alike become one. It is called once, with a word on each line."""
        spellings = respell("\n".join(self.vocabulary)).split("\n")[: len(self.vocabulary)]
        merged, vocabulary = number([spellings])
        return Words(Sequences(merged.ids[self.lines.ids], self.lines.starts, merged.size), vocabulary)


def _parts(chunk: str, signs: bool) -> list[str]:
    if not chunk.isascii():
        chunk = _HAN.sub(r" \g<0> ", chunk)
    if chunk.isalpha():
        return [chunk]
    if chunk[-1] in ".," and chunk[:-1].isalpha():
        return [chunk[:-1]]
    return words(chunk) + (_TELLING_SIGNS.findall(chunk) if signs else [])
