"""Words and characters: units that are looked up whole, and spelt out when they are not there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import regex

from ulimi.segment.base import GRAPHEME, SPACE, Segmenter, reserved_pieces


def word_pattern(symbols: Sequence[str]) -> "regex.Pattern[str]":
    """A word or a sign, with its marks and the space before it; a symbol stands alone."""
    alone = r"\s" + "".join(regex.escape(symbol) for symbol in (SPACE, *symbols))
    letters = rf"[\w--[{alone}]]+"
    sign = rf"[^{alone}][\p{{M}}--[{alone}]]*"
    apostrophe = rf"[['’]--[{alone}]]"
    return regex.compile(rf" ?(?:{letters}(?:{apostrophe}{letters})*|{sign})|.", regex.V1 | regex.DOTALL)


class LookupSegmenter(Segmenter):
    def _encode(self, texts: list[str]) -> list[list[int]]:
        cut = word_pattern(self.symbols).findall if self.method == "word" else list
        spell = cache(self._spell)
        return [[piece for unit in cut(text) for piece in spell(unit)] for text in texts]

    def _spell(self, unit: str) -> list[int]:
        """The unit whole if it is known; else by graphemes, then characters, then bytes."""
        if unit in self._ids_by_text:
            return [self._ids_by_text[unit]]
        if len(unit) == 1:
            return self._as_bytes(unit)
        graphemes = GRAPHEME.findall(unit)
        return [piece for part in (graphemes if len(graphemes) > 1 else unit) for piece in self._spell(part)]


def learn_characters(alphabet: Sequence[str], symbols: Sequence[str]) -> LookupSegmenter:
    return _segmenter("char", alphabet, symbols)


def learn_words(
    texts: Iterable[str], alphabet: Sequence[str], size: int | None, symbols: Sequence[str]
) -> LookupSegmenter:
    pattern = word_pattern(symbols)
    counts = Counter(word for text in texts for word in pattern.findall(text) if len(word) > 1)
    graphemes = sorted({part for word in counts for part in GRAPHEME.findall(word) if len(part) > 1})
    # With no size, words seen once are left out, so that a model has something to learn spelling from.
    words = [word for word, count in counts.items() if size is not None or count > 1]
    words.sort(key=lambda word: (-counts[word], word))
    units = list(dict.fromkeys([*alphabet, *graphemes, *words]))
    return _segmenter(
        "word", units if size is None else units[: size - len(reserved_pieces(symbols))], symbols
    )


def _segmenter(method: str, units: Sequence[str], symbols: Sequence[str]) -> LookupSegmenter:
    return LookupSegmenter(method, reserved_pieces(symbols) + [unit.replace(" ", SPACE) for unit in units])
