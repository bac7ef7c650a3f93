"""Choosing one translation from a beam."""

from collections.abc import Callable, Sequence

import regex

from ulimi.mt import slots
from ulimi.mt.engine import Hypothesis

# Three or more turns of the same few words, or four of the same few letters.
_LOOP = regex.compile(r"(?<!\S)(\S+(?: \S+){0,5}?)(?:,? \1(?!\w)){2,}|(\p{L}{1,12}?)\2{3,}", regex.IGNORECASE)


def choose(
    hypotheses: list[Hypothesis],
    source: str,
    contents: dict[str, str],
    spell: Callable[[Sequence[int]], str],
    length_penalty: float,
) -> str:
    """The likeliest hypothesis that places every slot and does not loop, or else the likeliest, mended."""
    ranked = sorted(hypotheses, key=lambda found: -found[1] / (len(found[0]) + 1) ** length_penalty)
    may_repeat = _LOOP.search(source)
    for ids, _ in ranked:
        text = spell(ids)
        if sorted(slots.SLOT.findall(text)) == sorted(contents) and (may_repeat or not _LOOP.search(text)):
            return slots.restore(text, contents)
    text = spell(ranked[0][0])
    if not may_repeat:
        text = _LOOP.sub(lambda loop: loop[1] or loop[2], text)
    return slots.restore(text, contents)
