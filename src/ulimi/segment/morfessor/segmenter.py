"""Morphs as a segmenter's pieces."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

from ulimi.segment.base import GRAPHEME, NEVER_LEARNED, SPACE, reserved_pieces
from ulimi.segment.lookup import LookupSegmenter, word_pattern
from ulimi.segment.morfessor import text_model
from ulimi.segment.morfessor.baseline import learn_morphs
from ulimi.segment.morfessor.letters import LONGEST_WORD
from ulimi.segment.morfessor.text_model import MODEL_FILE, Analysis
from ulimi.segment.morfessor.viterbi import Viterbi
from ulimi.text import StrPath

DAMPENINGS = {
    "types": lambda count: 1,
    "log": lambda count: round(math.log2(count + 1)),
    "tokens": lambda count: count,
}


class MorphSegmenter(LookupSegmenter):
    """A word seen in training keeps its analysis, and any other gets its likeliest morphs."""

    def __init__(self, pieces: Sequence[str], analyses: list[Analysis]) -> None:
        super().__init__("morfessor", pieces)
        self.analyses = analyses

    @classmethod
    def of(
        cls,
        analyses: list[Analysis],
        alphabet: Iterable[str] = (),
        size: int | None = None,
        symbols: Sequence[str] = (),
    ) -> Self:
        """Past `size` pieces the rarest morphs are left out, and words that used them are cut again."""
        uses: Counter[str] = Counter()
        for weight, morphs in analyses:
            for morph in morphs:
                uses[morph] += weight
            if morphs[0] not in symbols:
                uses[f" {morphs[0]}"] += weight
        # On a tie a morph comes before its form with a space, which is of no use without it.
        ranked = sorted(uses, key=lambda morph: (-uses[morph], morph[0] == " ", morph))
        letters = sorted({" ", *alphabet, *"".join(uses)}.difference(symbols))
        graphemes = sorted(
            {part for morph in uses if not morph.isascii() for part in GRAPHEME.findall(morph.strip())}
        )
        units = [
            unit for unit in dict.fromkeys([*letters, *graphemes, *ranked]) if not NEVER_LEARNED.search(unit)
        ]
        pieces = dict.fromkeys([*reserved_pieces(symbols), *(unit.replace(" ", SPACE) for unit in units)])
        return cls(list(pieces)[:size], analyses)

    @classmethod
    def load(cls, folder: Path, pieces: Sequence[str]) -> Self:
        lines = (folder / MODEL_FILE).read_bytes().decode().splitlines()
        return cls(pieces, text_model.parse(lines, folder / MODEL_FILE))

    def save(self, folder: StrPath) -> None:
        super().save(folder)
        Path(folder, MODEL_FILE).write_bytes("\n".join([*text_model.lines_of(self.analyses), ""]).encode())

    def _encode(self, texts: list[str]) -> list[list[int]]:
        rows = list(map(word_pattern(self.symbols).findall, texts))
        units = list({unit for row in rows for unit in row})
        unseen = list({unit.removeprefix(" ") for unit in units} - self._seen.keys())
        cuts = dict(zip(unseen, self._viterbi.cut(unseen), strict=True))
        known, spell = self._ids_by_text, cache(self._spell)

        def pieces(unit: str) -> list[int]:
            word = unit.removeprefix(" ")
            morphs = self._seen.get(word) or cuts[word]
            if word != unit:
                morphs = (
                    [f" {morphs[0]}", *morphs[1:]] if word and f" {morphs[0]}" in known else [" ", *morphs]
                )
            return [piece for morph in morphs for piece in spell(morph)]

        ids = dict(zip(units, map(pieces, units), strict=True))
        return [[piece for unit in row for piece in ids[unit]] for row in rows]

    @cached_property
    def _seen(self) -> dict[str, list[str]]:
        known = self._ids_by_text.__contains__
        return {"".join(morphs): morphs for _, morphs in self.analyses if all(map(known, morphs))}

    @cached_property
    def _viterbi(self) -> Viterbi:
        counts: Counter[str] = Counter()
        for weight, morphs in self.analyses:
            for morph in filter(self._ids_by_text.__contains__, morphs):
                counts[morph] += weight
        return Viterbi(counts, sum(weight for weight, _ in self.analyses))


def analyse(
    texts: Iterable[str], symbols: Sequence[str], counts: str, corpus_weight: float, seed: int
) -> list[Analysis]:
    """Words and signs are taken apart first, so a hyphen always stands alone."""
    pattern, found = word_pattern(symbols), Counter[str]()
    for chunk, count in Counter(chunk for text in texts for chunk in text.split()).items():
        for word in pattern.findall(chunk):
            found[word] += count
    words = sorted(word for word in found if len(word) <= LONGEST_WORD) or ["."]
    weights = [DAMPENINGS[counts](found[word] or 1) for word in words]
    return list(map(Analysis, weights, learn_morphs(words, weights, corpus_weight, seed).morphs))


def between_graphemes(analysis: Analysis) -> Analysis:
    """Another tool's analysis, without its cuts between a letter and its mark."""
    word = "".join(analysis.morphs)
    if word.isascii():
        return analysis
    allowed = set(accumulate(map(len, GRAPHEME.findall(word))))
    cuts = [0, *filter(allowed.__contains__, accumulate(map(len, analysis.morphs)))]
    return Analysis(analysis.weight, [word[start:end] for start, end in pairwise(cuts)])
