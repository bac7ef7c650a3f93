"""A table, and how its header is found among the rows of a file."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ulimi.errors import UlimiError, unknown_name
from ulimi.text import limits
from ulimi.text.columns import column_language, is_bookkeeping, is_familiar, name_key
from ulimi.text.languages import same_language
from ulimi.text.unicode import as_line, composed

log = logging.getLogger(__name__)

# The header is looked for in this many rows with text, and judged against the same rows.
SAMPLE_ROWS = 50
_TITLE_ROWS = 8


@dataclass(frozen=True)
class Table:
    """Cells in NFC, with their line breaks. Rows are as wide as `columns`; `numbers` are their lines."""

    path: Path
    columns: list[str]
    rows: list[list[str]]
    numbers: Sequence[int]
    # None where names cannot be mistaken for data, as in JSON Lines and TMX.
    header_number: int | None = None

    @classmethod
    def of(
        cls,
        path: Path,
        columns: Sequence[str],
        rows: list[list[str]],
        numbers: Sequence[int],
        header_number: int | None = None,
    ) -> "Table":
        """Take over `rows`, filling out short ones and normalising the cells."""
        width = len(columns)
        limits.check_shape(path, header_number or 1, len(rows), width)
        for row in rows:
            if len(row) != width:
                row[:] = (row + [""] * width)[:width]
        for index in range(width):
            cells = composed([row[index].replace("\ufeff", "") for row in rows], path, numbers)
            for row, cell in zip(rows, cells, strict=True):
                row[index] = cell
        names = composed(columns, path, [header_number or 1] * width)
        return cls(path, [as_line(name).strip() for name in names], rows, numbers, header_number)

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str) -> int | None:
        """The position of the column with this name, in any case, or else in this language."""
        name = as_line(name)
        language = column_language(name) or name
        for matches in (
            lambda column: column == name,
            lambda column: name_key(column) == name_key(name),
            lambda column: same_language(column_language(column), language),
        ):
            found = [index for index, column in enumerate(self.columns) if matches(column)]
            if len(found) > 1:
                raise UlimiError(
                    f"{self.path}: '{name}' could mean any of the columns {self.names(found)}. "
                    "Give one's exact name, or rename the others."
                )
            if found:
                return found[0]
        return None

    def index(self, name: str) -> int:
        """Like `find`, but a miss is an error that suggests the nearest name."""
        index = self.find(name)
        if index is None:
            raise UlimiError(f"{self.path}: {unknown_name('column', name, map(_shortened, self.columns))}")
        return index

    def column(self, name: str) -> list[str]:
        index = self.index(name)
        return [row[index] for row in self.rows]

    def first_of(self, names: Iterable[str]) -> int | None:
        return next((index for name in names if (index := self.find(name)) is not None), None)

    def content_columns(self) -> list[int]:
        """Positions of the columns that could be text: not addresses, row numbers or unnamed."""
        return [index for index, name in enumerate(self.columns) if not is_bookkeeping(name)]

    def lines(self, *indices: int) -> list[str]:
        """For each row, these columns' cells as one line."""
        if len(indices) == 1:
            return [as_line(row[indices[0]]) for row in self.rows]
        return [as_line(" ".join(row[index] for index in indices if row[index])) for row in self.rows]

    def names(self, indices: Iterable[int] | None = None) -> str:
        """Column names, for a message."""
        chosen = self.columns if indices is None else [self.columns[index] for index in indices]
        return ", ".join(f"'{_shortened(name)}'" for name in chosen)

    def with_doubtful_header(self) -> "Table":
        """For columns chosen by position, where the file may have no header: keep a first row of text."""
        if self.header_number is None or any(is_familiar(name) for name in self.columns):
            return self
        place = f"{self.path}, line {self.header_number}"
        if not any(len(name.split()) > 3 or name.endswith(tuple(".?!؟۔。")) for name in self.columns):
            log.warning("%s: took %s as the header. If it is text, add a header above.", place, self.names())
            return self
        log.warning("%s: there seems to be no header, so this row was read as text.", place)
        positions = [str(index + 1) for index in range(len(self.columns))]
        return Table(self.path, positions, [self.columns, *self.rows], [self.header_number, *self.numbers])


def _shortened(name: str) -> str:
    return name if len(name) <= 40 else name[:39] + "…"


def has_text(row: Sequence[str]) -> bool:
    return bool("".join(row).strip())


def extent(row: Sequence[str]) -> int:
    """The row's width without the empty cells at its end."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index].strip()), 0)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The header's position among rows with text. What lies above it is a title or a note."""
    extents = [extent(row) for row in rows[:SAMPLE_ROWS]]
    counts = Counter(extents)
    usual = max(counts, key=lambda width: (width > 1, counts[width], width))
    if counts[1] > 2 * counts[usual] + 2:  # One column, in which the wider rows are faults.
        usual = 1
    first_full = next(index for index, width in enumerate(extents) if width >= usual)

    def likeness(index: int) -> tuple[int, bool]:
        familiar = sum(map(is_familiar, rows[index][: limits.COLUMNS]))
        # Lower down, one familiar name beside other cells is chance: a label such as `English`.
        is_chance = familiar == 1 and index > first_full and usual > 1
        return 0 if is_chance else familiar, extents[index] >= usual

    return max(range(min(len(extents), first_full + _TITLE_ROWS)), key=likeness)


def table_below_header(path: Path, rows: list[list[str]], numbers: list[int]) -> Table:
    """The table in a file's rows with text. Any row left out is reported."""
    if not rows:
        return Table(path, [], [], [])
    start = find_header(rows)
    header = rows[start]
    if start:
        log.warning("%s: skipped the title above the header on line %d.", path, numbers[start])
    kept = [index for index in range(start + 1, len(rows)) if rows[index] != header]
    if len(kept) < len(rows) - start - 1:
        repeat = numbers[rows.index(header, start + 1)]
        log.warning("%s, line %d: skipped a repeat of the header.", path, repeat)
    body = [rows[index] for index in kept]
    named = extent(header)
    width = max([named, *(extent(row) for row in body if len(row) > named)])
    columns = (header + [""] * width)[:width]
    return Table.of(path, columns, body, [numbers[index] for index in kept], numbers[start])


def inert(cell: str) -> str:
    """A spreadsheet would run a cell such as `=1+1`. After an apostrophe it is text."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
