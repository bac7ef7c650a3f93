"""Monolingual text becomes a model's targets, so it must be spelt as the real targets are.

Yoruba news, for one, leaves out most tone marks. A model that trained on it as it is would too.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import regex

from ulimi import text

logger = logging.getLogger(__name__)

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LETTER = regex.compile(r"\p{L}")
SAMPLE_LINES = 3000
MARKS_APART = 0.1  # Marks a word, in the words that both texts use.
FOREIGN_LETTERS = 0.2  # A sentence with more is in another script.
UNMARKED_WORDS = 0.1  # A sentence with more words whose marks are unknown would teach leaving them off.


def like(real: Sequence[str], lines: Sequence[str], name: str) -> list[str]:
    """`lines` with the marks that `real` gives their words, and without those that cannot be mended."""
    lines = _in_script(real, lines, name)
    spellings = _Spellings(real)
    theirs, ours = spellings.marks_a_word(lines[:SAMPLE_LINES])
    if abs(theirs - ours) < MARKS_APART:
        return lines
    kept = list(filter(None, (spellings.respelt(line, adding=theirs < ours) for line in lines)))
    logger.warning(
        f"{name} is spelt unlike the pairs: it has {theirs:.2f} marks a word where they have {ours:.2f}. "
        f"{len(kept):,} of its {len(lines):,} sentences were respelt as they are, and any others left out."
    )
    return kept


def _in_script(real: Sequence[str], lines: Sequence[str], name: str) -> list[str]:
    known = set(text.strip_marks("".join(set("".join(real))).lower()))
    letters = filter(_LETTER.match, set("".join(lines)))
    foreign = "".join(letter for letter in letters if not known.issuperset(text.strip_marks(letter.lower())))
    removed = dict.fromkeys(map(ord, foreign))
    kept = [line for line in lines if len(line.translate(removed)) >= (1 - FOREIGN_LETTERS) * len(line)]
    if len(kept) < len(lines):
        logger.warning(
            f"Left out {len(lines) - len(kept):,} sentences of {name}, in letters that the pairs lack."
        )
    return kept


class _Spellings:
    """Each bare word's commonest spelling, after the word before it where that has been seen."""

    def __init__(self, real: Sequence[str]) -> None:
        self.bare = cache(text.strip_marks)
        words = _WORD.findall(" ".join(real).lower())
        self.counts = Counter(words)
        self.usual = {self.bare(word): word for word, _ in reversed(self.counts.most_common())}
        plain = all(self.bare(word) == word for word in self.counts)
        common = [] if plain else reversed(Counter(pairwise(words)).most_common())
        self.after = {(self.bare(before), self.bare(word)): word for (before, word), _ in common}

    def marks_a_word(self, lines: Sequence[str]) -> tuple[float, float]:
        """As `lines` have them, and as the real text has them on the same words."""
        marks, uses = Counter[str](), Counter[str]()
        for word, count in self.counts.items():
            marks[self.bare(word)] += count * text.count_marks(word)
            uses[self.bare(word)] += count
        shared = [word for word in _WORD.findall(" ".join(lines).lower()) if self.bare(word) in uses]
        expected = sum(marks[self.bare(word)] / uses[self.bare(word)] for word in shared)
        return sum(map(text.count_marks, shared)) / max(len(shared), 1), expected / max(len(shared), 1)

    def respelt(self, line: str, adding: bool) -> str | None:
        before, unknown = "", 0

        def respell(found: regex.Match[str]) -> str:
            nonlocal before, unknown
            word, bare = found[0], self.bare(found[0].lower())
            spelt, before = self.after.get((before, bare)) or self.usual.get(bare), bare
            if spelt is None:
                unknown += adding and word.islower()  # Names keep their own spelling.
                return word if adding else self.bare(word)
            if word.islower():
                return spelt
            return spelt.upper() if word.isupper() and len(bare) > 1 else spelt.capitalize()

        line, words = _WORD.subn(respell, line)
        return text.normalise(line) if unknown <= UNMARKED_WORDS * words else None
