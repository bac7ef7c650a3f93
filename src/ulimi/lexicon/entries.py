"""Word pairs: from a lexicon file, or the surest of those that parallel text teaches."""

from pathlib import Path

from ulimi import text
from ulimi.errors import UlimiError
from ulimi.lexicon.dictionary import Lexicon
from ulimi.text import Pairs, StrPath

Entry = tuple[str, str]

LEAST_PROBABILITY = 0.1  # Two words that meet once, by chance, stay under this.


def read_entries(
    path: StrPath, source: str | None = None, target: str | None = None, encoding: str | None = None
) -> Pairs:
    """A table of two languages, or lines of a word and its translation, as in the MUSE dictionaries."""
    if text.is_table(path):
        return text.read_pairs(path, source=source, target=target, encoding=encoding)
    read, entries = text.read_lines(path, encoding=encoding), []
    for number, line in zip(read.numbers, map(str.strip, read.lines), strict=True):
        sides = [side for side in line.split("\t" if "\t" in line else None) if side]
        if len(sides) == 2:
            entries.append((sides[0], sides[1]))
        elif sides:
            raise UlimiError(
                f"{Path(path)}, line {number}: this is not a word and its translation. "
                "Put a tab between the two, or give a table whose name ends in .tsv or .csv."
            )
    return Pairs.of(entries)


def mutual_entries(pairs: Pairs) -> list[Entry]:
    """The words that are each other's likeliest translation, in lower case."""
    forward, backward = _likeliest(Lexicon(pairs)), _likeliest(Lexicon(pairs.reversed()))
    return [(word, other) for word, other in forward.items() if backward.get(other) == word]


def _likeliest(lexicon: Lexicon) -> dict[str, str]:
    return {
        word: other
        for word in lexicon.words
        for other, probability in lexicon.translations(word, 1)
        if probability >= LEAST_PROBABILITY
    }
