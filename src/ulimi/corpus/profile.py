"""What one side of a corpus is made of."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ulimi.lexicon import Words
from ulimi.text import count_marks, strip_marks

RARE_SHARE = 1e-5
MOST_RARE = 20
EXPECTED_MARKS = 6  # With fewer, a line may lack them by chance.


@dataclass(frozen=True)
class Profile:
    name: str
    language: str | None
    lines: int
    words: int  # Runs of anything but white space.
    characters: int
    types: int  # Distinct words, without case or punctuation.
    type_token_ratio: float
    words_a_line: dict[str, int]
    scripts: dict[str, float]  # Percent of the letters.
    rare_characters: dict[str, int]
    marks_a_word: float

    @classmethod
    def of(cls, name: str, language: str | None, lines: Sequence[str], words: Words) -> "Profile":
        characters = _character_counts(lines)
        total = sum(characters.values())
        lengths = np.array([len(line.split()) for line in lines])
        quantiles = np.quantile(lengths, [0, 0.5, 0.95, 1], method="nearest").tolist()
        scripts: Counter[str] = Counter()
        for character, count in characters.items():
            if unicodedata.category(character) in ("Lu", "Ll", "Lo"):
                scripts[unicodedata.name(character, "other").split()[0].title()] += count
        rare = [
            c
            for c, count in characters.items()
            if count <= max(1, RARE_SHARE * total) and not " " <= c <= "~"
        ]
        running = max(len(words.lines.ids), 1)
        return cls(
            name,
            language,
            len(lines),
            int(lengths.sum()),
            total,
            len(words.vocabulary),
            round(len(words.vocabulary) / running, 4),
            dict(zip(("least", "median", "p95", "most"), quantiles, strict=True)),
            {script: round(100 * count / scripts.total(), 2) for script, count in scripts.most_common()},
            {character: characters[character] for character in sorted(rare, key=characters.__getitem__)},
            round(float(_marks(words) @ words.lines.counts) / running, 3),
        )

    def summary(self) -> str:
        lengths = self.words_a_line
        scripts = ", ".join(f"{script} {share:.4g}%" for script, share in self.scripts.items() if share)
        language = f" ({self.language})" if self.language else ""
        report = [
            self.name.removesuffix(language) + language,
            f"  {self.lines:,} lines, {self.words:,} words, {self.characters:,} characters",
            f"  {self.types:,} distinct words; type-token ratio {self.type_token_ratio:.3f}",
            f"  Words a line: {lengths['least']} to {lengths['most']:,}, median {lengths['median']}, "
            f"95% within {lengths['p95']}",
            f"  Script: {scripts or 'none'}; {self.marks_a_word:.2f} marks a word",
        ]
        if rare := list(self.rare_characters):
            more = f" and {len(rare) - MOST_RARE} more" if len(rare) > MOST_RARE else ""
            report.append(f"  Rare characters: {' '.join(map(_visible, rare[:MOST_RARE]))}{more}")
        return "\n".join(report)


def _character_counts(lines: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for start in range(0, len(lines), 10_000):
        joined = "".join(lines[start : start + 10_000]).encode("utf-32-le", "surrogatepass")
        points, seen = np.unique(np.frombuffer(joined, np.uint32), return_counts=True)
        counts.update(dict(zip(map(chr, points.tolist()), seen.tolist(), strict=True)))
    return counts


def _visible(character: str) -> str:
    return character if unicodedata.category(character)[0] in "LNPS" else f"U+{ord(character):04X}"


def _marks(words: Words) -> NDArray[np.int64]:
    """How many tone marks and other diacritics each distinct word has."""
    return np.array(list(map(count_marks, words.vocabulary)), np.int64)


def undermarked_rows(words: Words) -> NDArray[np.intp]:
    """Lines with under half the marks that the same words bear in the best-marked lines."""
    lines, plain = words.lines, words.respelt(strip_marks).lines
    marks = _marks(words)[lines.ids]
    if not marks.any():
        return np.array([], np.intp)
    written = lines.sums(marks)
    density = written / np.maximum(lines.lengths, 1)
    best = (density >= np.quantile(density[written > 0], 0.8))[lines.rows]
    seen = np.bincount(plain.ids[best], minlength=plain.size)
    usual = np.bincount(plain.ids[best], marks[best], plain.size) / np.maximum(seen, 1)
    expected = lines.sums(usual[plain.ids])
    return np.flatnonzero((expected >= EXPECTED_MARKS) & (written < expected / 2))
