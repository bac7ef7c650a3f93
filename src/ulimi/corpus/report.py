"""What cleaning kept, repaired and dropped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ulimi.text import Part, StrPath, write_lines
from ulimi.text.table import inert

REJECTED_FILE = "rejected.tsv"

# Each completes "These lines ...".
REASONS = {
    "empty": "are empty",
    "excluded": "are in an excluded file",
    "too_short": "have fewer words than min_words",
    "too_long": "have more words than max_words, and cannot be used by sentence",
    "not_letters": "are mostly signs or digits",
    "repetitive": "say the same thing over and over",
    "untranslated": "are the same on both sides",
    "length_ratio": "have one side far too short for the other",
    "duplicate": "are duplicates of earlier ones",
    "wrong_language": "are in another language",
    "not_translation": "do not translate each other",
}


class Rejection(NamedTuple):
    file: str
    line: int
    reason: str
    texts: tuple[str, ...]  # One for each side, as it was read.


class Stretch(NamedTuple):
    """Lines whose sides have slipped out of step."""

    file: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.file}, lines {self.first}-{self.last}"


def origins(parts: Sequence[Part], rows: NDArray[np.intp]) -> tuple[list[str], list[int]]:
    """The files and lines of rows that are in ascending order."""
    if not parts:
        return ["text in memory"] * len(rows), (rows + 1).tolist()
    files: list[str] = []
    lines: list[int] = []
    for part in parts:
        start, stop = np.searchsorted(rows, [part.rows.start, part.rows.stop])
        files += [str(part.paths[0])] * (stop - start)
        lines += map(part.numbers.__getitem__, (rows[start:stop] - part.rows.start).tolist())
    return files, lines


@dataclass(frozen=True)
class Dropped:
    """Rejected rows in order, by column: there can be millions."""

    files: list[str]
    lines: list[int]
    reasons: list[str]
    sides: list[list[str]]

    def write(self, path: StrPath) -> None:
        header = ["file", "line", "reason", *(["text"] if len(self.sides) == 1 else ["source", "target"])]
        columns = [map(cache(_inert), self.files), map(str, self.lines), self.reasons]
        columns += [map(_inert, side) for side in self.sides]
        write_lines(path, map("\t".join, chain([header], zip(*columns, strict=True))))


def _inert(cell: str) -> str:
    """A spreadsheet would also read on from an opening quote."""
    cell = cell.replace("\t", " ")
    if cell[:1].isalnum():
        return cell
    return '"{}"'.format(cell.replace('"', '""')) if cell.lstrip().startswith('"') else inert(cell)


@dataclass(frozen=True)
class Cleaned:
    sides: list[list[str]]  # The kept text, repaired: one list for monolingual text, two for pairs.
    rows: NDArray[np.intp]  # The input row of each kept line. An article's sentences share one.
    read: int
    dropped: Dropped
    repairs: dict[str, int]
    stretches: list[Stretch]
    notes: list[str]

    @property
    def source(self) -> list[str]:
        return self.sides[0]

    @property
    def target(self) -> list[str]:
        return self.sides[-1]

    @property
    def lines(self) -> list[str]:
        return self.sides[0]

    @cached_property
    def rejected(self) -> list[Rejection]:
        dropped = self.dropped
        return list(
            map(Rejection, dropped.files, dropped.lines, dropped.reasons, zip(*dropped.sides, strict=True))
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(Counter(self.dropped.reasons).most_common())

    def write_rejected(self, path: StrPath) -> None:
        self.dropped.write(path)

    def as_dict(self) -> dict[str, Any]:
        return {
            "read": self.read,
            "kept": len(self.rows),
            "rejected": len(self.dropped.reasons),
            "reasons": self.counts,
            "repairs": self.repairs,
            "stretches": [stretch._asdict() for stretch in self.stretches],
            "notes": self.notes,
        }

    def summary(self) -> str:
        kept, unit = len(self.rows), "pairs" if len(self.sides) == 2 else "lines"
        report = [f"Kept {kept:,} of {kept + len(self.dropped.reasons):,} {unit}."]
        report += [f"{count:>9,} {REASONS[reason]} ({reason})" for reason, count in self.counts.items()]
        if self.repairs:
            repairs = (f"{name.replace('_', ' ')} in {count:,}" for name, count in self.repairs.items())
            report.append(f"Repaired {', '.join(repairs)}.")
        if self.stretches:
            report.append(f"Misaligned: {longest(self.stretches)}.")
        return "\n".join(report + self.notes)


def longest(stretches: Sequence[Stretch], shown: int = 3) -> str:
    named = "; ".join(map(str, sorted(stretches, key=lambda stretch: stretch.first - stretch.last)[:shown]))
    return named + (f"; and {len(stretches) - shown:,} shorter stretches" if len(stretches) > shown else "")
