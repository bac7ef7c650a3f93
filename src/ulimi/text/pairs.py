"""Parallel text, from pairs of plain files and from tables."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.text.columns import LABEL, SOURCE, TARGET, column_language, known_language
from ulimi.text.files import StrPath, path_list
from ulimi.text.formats import is_table, read_table
from ulimi.text.languages import is_known_language, language_code, language_of, same_language
from ulimi.text.lines import read_lines, require_text
from ulimi.text.parts import Part, origin
from ulimi.text.table import Table
from ulimi.text.unicode import as_line

log = logging.getLogger(__name__)

# Something said of the source and of the target: a language or a column, where it is known.
_Sides = tuple[str | None, str | None]


@dataclass(frozen=True)
class Pairs:
    """Aligned lines in NFC. A side may be blank: deciding what to drop is the caller's job."""

    source: list[str]
    target: list[str]
    source_language: str | None = None
    target_language: str | None = None
    parts: list[Part] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        pairs: Iterable[tuple[str, str]],
        source_language: str | None = None,
        target_language: str | None = None,
    ) -> "Pairs":
        """Text in memory, normalised as if it had been read from files."""
        result = cls([], [], source_language, target_language)
        for number, pair in enumerate(pairs, 1):
            if (
                isinstance(pair, str | dict)
                or len(pair) != 2
                or not all(isinstance(side, str) for side in pair)
            ):
                raise UlimiError(f"Pair {number} is not two strings. Give each as (source, target).")
            result.source.append(as_line(pair[0]))
            result.target.append(as_line(pair[1]))
        return result

    def __len__(self) -> int:
        return len(self.source)

    def rows(self, rows: Sequence[int]) -> "Pairs":
        source, target = ([side[row] for row in rows] for side in (self.source, self.target))
        return Pairs(source, target, self.source_language, self.target_language)

    def spaced(self, most: int) -> "Pairs":
        """A sample that is spread evenly over the whole."""
        count = min(most, len(self))
        return self.rows([index * len(self) // count for index in range(count)])

    def reversed(self) -> "Pairs":
        return Pairs(self.target, self.source, self.target_language, self.source_language)

    def origin(self, row: int) -> tuple[str, int]:
        """The file (the source's, of two) and the line that a pair came from."""
        return origin(self.parts, row)


def read_pairs(
    paths: Sequence[StrPath] | StrPath,
    *,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
) -> Pairs:
    """Read plain files two by two, source then target, and tables that hold both sides.

    `source` and `target` are languages or column names.
    """
    inputs = grouped(path_list(paths), encoding)
    asked = (source, target)
    languages = (source and language_code(source), target and language_code(target))
    # Plain files have a direction and tables do not, so the files settle it first.
    for files in inputs:
        if len(files) == 2:
            languages = _agreed(languages, (language_of(files[0]), language_of(files[1])), asked, files)

    sources: list[str] = []
    targets: list[str] = []
    parts = []
    for files in inputs:
        if len(files) == 2:
            more_sources, more_targets, numbers = _read_aligned(files[0], files[1], encoding)
        else:
            table, (first, second) = with_sides(read_table(files[0], encoding=encoding), asked, languages)
            found = (column_language(table.columns[first]), column_language(table.columns[second]))
            languages = _agreed(languages, found, asked, files)
            more_sources, more_targets, numbers = table.lines(first), table.lines(second), table.numbers
        parts.append(Part(files, range(len(sources), len(sources) + len(numbers)), numbers))
        sources += more_sources
        targets += more_targets
    if all(len(files) == 2 for files in inputs):  # With no columns to name, any name is a language.
        languages = (languages[0] or source, languages[1] or target)
    return Pairs(sources, targets, *languages, parts)


def grouped(paths: list[Path], encoding: str | None) -> list[tuple[Path, ...]]:
    inputs: list[tuple[Path, ...]] = []
    remaining = iter(paths)
    for path in remaining:
        if is_table(path):
            inputs.append((path,))
            continue
        partner = next(remaining, None)
        if partner is None or is_table(partner):
            read_lines(path, encoding=encoding)  # A folder, a model or a wrong name has a better message.
            raise UlimiError(
                f"{path} has no partner. Plain files come two by two, source then target. "
                "If it holds both sides, give it the suffix of its format: .tsv, .csv, .jsonl or .tmx."
            )
        inputs.append((path, partner))
    return inputs


def _agreed(expected: _Sides, found: _Sides, asked: _Sides, files: tuple[Path, ...]) -> _Sides:
    """The languages known so far, with those of one more input."""
    for side in (0, 1):
        want, have, other = expected[side], found[side], expected[1 - side]
        if not want or not have or have == want:
            continue
        # `uig` matches `uig-Arab`, but not in a pair of just those two.
        if same_language(have, want) and have != other:
            continue
        swapped = same_language(have, other)
        if asked[side] and not swapped and not is_known_language(have):
            continue  # An unknown suffix may be no language at all, so the user's word stands.
        role, option = (("source", "--from"), ("target", "--to"))[side]
        reason = f"{option} is {asked[side]}" if asked[side] else f"the {role} of the other files is {want}"
        remedy = (
            "The sides look swapped: give the source first, then the target."
            if swapped
            else f"Give files of one language pair, or correct their names or {option}."
        )
        raise UlimiError(
            f"{files[min(side, len(files) - 1)]} has {have} as the {role}, but {reason}. {remedy}"
        )
    return expected[0] or found[0], expected[1] or found[1]


def _read_aligned(
    first: Path, second: Path, encoding: str | None
) -> tuple[list[str], list[str], Sequence[int]]:
    source, target = read_lines(first, encoding=encoding), read_lines(second, encoding=encoding)
    if first.samefile(second):
        raise UlimiError(f"{first} and {second} are the same file. Give the source, then its translation.")
    count = min(len(source), len(target))
    # Blank lines after the end of one file shift nothing.
    if any(map(str.strip, source.lines[count:] + target.lines[count:])):
        raise UlimiError(
            f"{first} has {len(source)} lines but {second} has {len(target)}. Each line of one must "
            "translate the same line of the other: find where they drift apart and mend it."
        )
    if source.lines == target.lines:
        log.warning("%s and %s hold the same text, so neither translates the other.", first, second)
    return source.lines[:count], target.lines[:count], source.numbers[:count]


def with_sides(table: Table, asked: _Sides, languages: _Sides) -> tuple[Table, tuple[int, int]]:
    """The table, and the positions of its source and target columns."""
    if not table.columns:
        require_text(table.path, [])
    names = (asked[0] or languages[0], asked[1] or languages[1])
    first, second = (table.find(name) if name else None for name in names)
    by_position = first is None and second is None and len(table.columns) == 2
    if first is None or second is None:
        candidates = side_candidates(table)
        in_languages = all(known_language(table.columns[index]) for index in candidates)
        for name, index in zip(asked, (first, second), strict=True):
            # A language may describe a column such as `source`; anything else had to name a column.
            if name and index is None and (in_languages or not language_code(name)):
                table.index(name)
        free = [index for index in candidates if index not in (first, second)]
        if len(free) != (first, second).count(None):
            raise UlimiError(
                f"{table.path} has the columns {table.names()}. "
                "Name the source and the target with --from COLUMN and --to COLUMN."
            )
        first = free.pop(0) if first is None else first
        second = free.pop(0) if second is None else second
    if first == second:
        raise UlimiError(
            f"{table.path}: the column {table.names([first])} is both the source and the target. "
            "Give --from and --to different columns."
        )
    if by_position:
        table = table.with_doubtful_header()
    for index in (first, second):
        if not any(row[index].strip() for row in table.rows):
            raise UlimiError(
                f"{table.path}: the column {table.names([index])} is empty. Check the file, --from and --to."
            )
    return table, (first, second)


def side_candidates(table: Table) -> list[int]:
    """The columns that could be the two sides, source first."""
    content = table.content_columns()
    coded = [index for index in content if column_language(table.columns[index])]
    known = [index for index in coded if known_language(table.columns[index])]
    if len(known) >= 2:
        return known
    source, target = table.first_of(SOURCE), table.first_of(TARGET)
    if source is not None and target is not None:
        return [source, target]
    if len(coded) >= 2:
        return coded
    # Beside a label, two columns are a headline and its article, not a translation.
    return content if table.first_of(LABEL) is None else []
