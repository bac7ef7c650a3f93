"""What is wrong with a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import is_normalized

import numpy as np

from ulimi.corpus.cleaning import Screening
from ulimi.corpus.inputs import Input
from ulimi.corpus.keys import first_rows
from ulimi.corpus.measures import Measures
from ulimi.corpus.profile import undermarked_rows
from ulimi.corpus.report import REASONS
from ulimi.lexicon import Words
from ulimi.text import looks_tokenised

EXAMPLES = 5
PLACEHOLDER_USES = 20

_REPAIRS = {
    "entities": "HTML entities",
    "markup": "markup or script",
    "mojibake": "mojibake (text decoded in the wrong encoding)",
    "white_space": "stray white space or control characters",
    "numbering": "list numbering",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    file: str
    count: int
    message: str
    lines: list[int]  # The first few.
    mendable: bool = True  # By `corpus clean`.

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.lines)) + ", ..." * (self.count > len(self.lines))
        places = f" (line{'s' * (self.count > 1)} {listed})" if self.lines else ""
        return f"{self.file}: {self.message}{places}"


def _finding(
    kind: str,
    read: Input,
    rows: Sequence[int] | np.ndarray,
    what: str,
    side: int | None = None,
    mendable: bool = True,
) -> Iterator[Finding]:
    if len(rows):
        unit = "pairs" if side is None and len(read.sides) == 2 else "lines"
        file = (
            read.names[side] if side is not None else str(read.paths[0]) if read.paths else "text in memory"
        )
        message = f"{len(rows):,} of {len(read):,} {unit} {what}"
        yield Finding(
            kind, file, len(rows), message, [read.numbers[row] for row in rows[:EXAMPLES]], mendable
        )


def cleaning_findings(read: Input, screening: Screening) -> Iterator[Finding]:
    """What `corpus clean` would repair or drop."""
    for first, last in screening.verdicts.stretches:
        first, last = screening.rows[[first, last]]
        span = f"lines {read.numbers[first]}-{read.numbers[last]}"
        message = f"{span} are misaligned: the sides are out of step, or do not match"
        yield Finding("misaligned", read.names[0], int(last - first + 1), message, [])
    for reason, dropped in screening.verdicts.dropped.items():
        if reason == "length_ratio":
            yield from _uneven(read, screening, dropped)
        else:
            yield from _finding(reason, read, np.unique(screening.rows[dropped]), REASONS[reason])
    for name, changed in screening.repairs.items():
        yield from _finding(name, read, sorted(changed), f"hold {_REPAIRS[name]}")
    articles = np.flatnonzero(np.bincount(screening.rows) > 1)
    yield from _finding("articles", read, articles, "are whole paragraphs or articles")


def _uneven(read: Input, screening: Screening, dropped: np.ndarray) -> Iterator[Finding]:
    assert screening.verdicts.ratio
    target_short = screening.verdicts.ratio.of(*(side.sizes[dropped] for side in screening.measures)) < 1
    for side, short in enumerate((~target_short, target_short)):
        rows = np.unique(screening.rows[dropped[short]])
        if len(rows) > 0.02 * len(read) + 3 * np.count_nonzero(~short) + 2:
            yield from _finding(
                "truncated", read, rows, "look truncated: far too short for the other side", side
            )
        else:
            yield from _finding("length_ratio", read, rows, "are far too short for the other side", side)


def placeholder_findings(read: Input, measures: Sequence[Measures]) -> Iterator[Finding]:
    """One line opposite many different ones stands in for text that was lost."""
    for side in range(2 if read.kind == "parallel" else 0):
        ours, theirs = measures[side], measures[1 - side]
        firsts = first_rows(ours.keys)
        unique_opposite = (np.bincount(first_rows(theirs.keys), minlength=len(read)) == 1) & (
            theirs.words > 5
        )
        uses = np.bincount(firsts, unique_opposite & (ours.words > 0) & (theirs.sizes > 2 * ours.sizes))
        for first in np.flatnonzero(uses >= PLACEHOLDER_USES):
            what = f"are the placeholder '{read.sides[side][first].strip()[:60]}', opposite different texts"
            yield from _finding("placeholder", read, np.flatnonzero(firsts == first), what, side)


def writing_findings(read: Input, side: int, words: Words) -> Iterator[Finding]:
    lines = read.sides[side]
    if looks_tokenised(lines):
        message = "the text is tokenised, wholly or in part: spaces stand before its punctuation"
        yield Finding("tokenised", read.names[side], len(lines), message, [])
    bare = undermarked_rows(words)
    if len(bare) > 0.01 * len(lines):
        what = (
            "lack most of the tone marks or accents that other lines put on the same words: marking is uneven"
        )
        yield from _finding("tone_marks", read, bare, what, side, mendable=False)
    lost = [row for row, line in enumerate(lines) if "\ufffd" in line]
    yield from _finding("lost_characters", read, lost, "hold U+FFFD, where a character was lost", side, False)


def normal_form_findings(name: str, stored: Sequence[str]) -> Iterator[Finding]:
    """`stored` is the text before the reader composed it."""
    rows = [row for row, line in enumerate(stored) if not is_normalized("NFC", line)]
    if rows:
        mixed = not all(is_normalized("NFD", line) for line in stored)
        form = "mixed normal forms, so one word has several spellings" if mixed else "the normal form is NFD"
        message = f"{len(rows):,} of {len(stored):,} lines are not NFC: {form}"
        yield Finding("normal_forms", name, len(rows), message, [row + 1 for row in rows[:EXAMPLES]])


def label_findings(read: Input, measures: Measures) -> Iterator[Finding]:
    if read.labels is None or read.table is None:
        return
    labels = read.labels
    conflicts = [row for row, first in enumerate(first_rows(measures.keys)) if labels[row] != labels[first]]
    yield from _finding("label_conflict", read, conflicts, "repeat an earlier text under another label")
    unlabelled = [row for row, label in enumerate(labels) if not label]
    yield from _finding("unlabelled", read, unlabelled, "have no label", mendable=False)
    for index, name in enumerate(read.table.columns):
        cells = [row[index].lower() for row in read.table.rows]
        telling = [row for row, label in enumerate(labels) if len(label) > 2 and label.lower() in cells[row]]
        is_label = all(cells[row].strip() == labels[row].lower() for row in telling)
        if not is_label and index not in read.text_columns[0] and len(telling) > 0.2 * len(read):
            what = f"have their label within the column '{name}', which must not be trained on"
            yield from _finding("label_giveaway", read, telling, what, mendable=False)


def leak_findings(
    read: Input, measures: Sequence[Measures], other: Input, other_measures: Sequence[Measures]
) -> Iterator[Finding]:
    for side, ours in enumerate(measures):
        for name, theirs in zip(other.names, other_measures, strict=True):
            rows = np.flatnonzero(np.isin(ours.keys, theirs.keys) & (ours.words > 0))
            matched = np.count_nonzero(np.isin(theirs.keys, ours.keys[rows]))
            what = f"leak: they overlap with {matched:,} of the {len(other):,} lines of {name}"
            yield from _finding("leak", read, rows, what, side)
