"""Cutting a line into parts of the size that a model learned from."""

from collections.abc import Callable, Iterator

import regex

from ulimi.text import split_sentences

# From the best place to cut to the last resort. Each keeps the end of a clause with its words.
_BREAKS = [regex.compile(pattern) for pattern in (r"[;:؛.!?]\s", r"[,،)]\s", r"\s", r"\X")]


def chunks(line: str, language: str | None, fits: Callable[[str], bool]) -> Iterator[str]:
    """The line's sentences, with any that does not fit cut further. No text is lost."""
    for sentence in split_sentences(line, language):
        yield from _halved(sentence, fits)


def _halved(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    cut = None if fits(text) else _near_middle(text)
    if cut is None:
        yield text
    else:
        yield from _halved(text[:cut].strip(), fits)
        yield from _halved(text[cut:].strip(), fits)


def _near_middle(text: str) -> int | None:
    for pattern in _BREAKS:
        # A cut near either end would leave a scrap, and make the work quadratic.
        cuts = [found.end() for found in pattern.finditer(text) if 0.15 < found.end() / len(text) < 0.85]
        if cuts:
            return min(cuts, key=lambda cut: abs(2 * cut - len(text)))
    return None
