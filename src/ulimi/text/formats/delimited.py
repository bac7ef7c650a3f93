"""CSV and TSV: which character parts the cells, and whether `"` is quoting or text."""

import csv
import io
import logging
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ulimi.errors import UlimiError
from ulimi.text import limits
from ulimi.text.columns import is_familiar
from ulimi.text.files import format_suffix, read_text
from ulimi.text.table import SAMPLE_ROWS, Table, extent, find_header, has_text, table_below_header

log = logging.getLogger(__name__)

_SAMPLE_CHARACTERS = 500_000
_NO_DELIMITER = "\0"  # No text that was read holds it.
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_QUOTED_NAME = re.compile(r'"[^"]*(?<![.,?!])"')


class _Records(NamedTuple):
    """Rows with text, and the line on which each starts."""

    rows: list[list[str]]
    numbers: list[int]

    def misfits(self) -> list[int]:
        """Positions of the rows below the header that are too short or too long for it."""
        start = find_header(self.rows)
        least, most = extent(self.rows[start]), len(self.rows[start])
        return [
            index
            for index, row in enumerate(self.rows)
            if len(row) != most and index > start and (len(row) < least or extent(row) > most)
        ]


def read(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding)
    # The csv module's limit is process-wide, and by default lower than a long article.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    delimiter = _delimiter(text[:_SAMPLE_CHARACTERS], _usual_delimiter(path))
    records = _records(path, text, delimiter)
    if records.rows:
        _check_widths(path, records)
        _report_swallowed_rows(path, text, delimiter, records)
    return table_below_header(path, *records)


def _usual_delimiter(path: Path) -> str:
    return "," if format_suffix(path) == ".csv" else "\t"


def _delimiter(sample: str, usual: str) -> str:
    """The character that gives a familiar header, or else the most rows of one width."""
    if usual == "\t" and usual in sample:
        return usual

    def fit(delimiter: str) -> tuple[bool, bool, int]:
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
        rows = list(islice(filter(has_text, reader), SAMPLE_ROWS))
        if not rows:
            return False, False, 0
        if delimiter == _NO_DELIMITER:
            return is_familiar(rows[find_header(rows)][0]), False, 0
        start = find_header(rows)
        width = len(rows[start])
        agreeing = Counter(map(len, rows))[width]
        if width == 1 or (start and agreeing < (len(rows) - start) * 0.8):
            return False, False, -1
        return any(map(is_familiar, rows[start][: limits.COLUMNS])), True, agreeing

    return max([usual, _NO_DELIMITER, ",", ";", "\t", "|"], key=fit)


def _records(path: Path, text: str, delimiter: str) -> _Records:
    if '"' not in text:
        return _literal(text, delimiter)
    if "\t" in (delimiter, _usual_delimiter(path)):
        return _literal_unless_quoted(path, text, delimiter)
    try:
        return _quoted(path, text, delimiter)
    except UlimiError:
        literal = _literal(text, delimiter)
        if literal.misfits() or _shows_quoting(literal.rows):
            raise
        log.warning("%s: its quotation marks do not pair up, so they were all read as text.", path)
        return literal


def _literal_unless_quoted(path: Path, text: str, delimiter: str) -> _Records:
    """In TSV a `"` is text, unless the file bears the marks of quoting or is only regular with it."""
    literal = _literal(text, delimiter)
    if _shows_quoting(literal.rows):
        return _quoted(path, text, delimiter)
    if misfits := literal.misfits():
        with suppress(UlimiError):
            quoted = _quoted(path, text, delimiter)
            if quoted.rows and len(quoted.misfits()) < len(misfits):
                return quoted
    return literal


def _literal(text: str, delimiter: str) -> _Records:
    lines = text.split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if line.replace(delimiter, "").strip()]
    return _Records([lines[number - 1].split(delimiter) for number in numbers], numbers)


def _quoted(path: Path, text: str, delimiter: str) -> _Records:
    # People who type a space after each comma do so in the header too.
    spaced = re.match(rf"[^\n]*{re.escape(delimiter)} ", text[:1000].lstrip()) is not None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    records, number = _Records([], []), 1
    try:
        for row in reader:
            if has_text(row):
                records.rows.append(row)
                records.numbers.append(number)
            number = reader.line_num + 1
    except csv.Error as error:
        raise UlimiError(
            f"{path}, line {number}: a cell opens with a quotation mark but is not closed ({error}). "
            'Put the whole cell in quotes, and write each " inside it as "".'
        ) from None
    return records


def _shows_quoting(rows: list[list[str]]) -> bool:
    """Whether cells that were split literally bear the marks of a program that quotes them."""
    if rows and all(map(_QUOTED_NAME.fullmatch, rows[0])):
        return True
    with_quotes = [cell for row in rows for cell in row if '"' in cell]
    if not with_quotes or not all(map(_QUOTED_CELL.fullmatch, with_quotes)):
        return False
    return any('""' in cell for cell in with_quotes) or rows[find_header(rows)][0].startswith('"')


def _report_swallowed_rows(path: Path, text: str, delimiter: str, records: _Records) -> None:
    """Two stray quotation marks make valid CSV, in which the rows between them are one cell."""
    if delimiter == _NO_DELIMITER or '"' not in text:
        return
    width = len(records.rows[find_header(records.rows)])
    lines = text.split("\n")
    for row, number in zip(*records, strict=True):
        breaks = "".join(row).count("\n")
        if breaks and all(line.count(delimiter) == width - 1 for line in lines[number - 1 : number + breaks]):
            log.warning(
                "%s, lines %d to %d: these look like rows, but quotation marks join them into one. "
                'If a " there is text, put its cell in quotes and write it as "".',
                *(path, number, number + breaks),
            )


def _check_widths(path: Path, records: _Records) -> None:
    misfits = records.misfits()
    width = len(records.rows[find_header(records.rows)])
    for index in misfits:
        row = records.rows[index]
        if len(row) > width or any("\n" in cell for cell in row):
            raise UlimiError(
                f"{path}, line {records.numbers[index]}: the row has {len(row)} cells, not {width}. "
                "Look for a stray quotation mark, and put quotes around any cell that holds the separator."
            )
    if misfits:
        log.warning(
            "%s, line %d: the row is short, so its last cells were read as empty (%d such rows).",
            *(path, records.numbers[misfits[0]], len(misfits)),
        )


def encode(path: Path, columns: list[str], rows: list[list[str]]) -> bytes:
    delimiter = _usual_delimiter(path)
    table = [columns, *rows]
    # TSV goes unquoted, as line-based tools expect, whenever that reads back the same.
    if delimiter == "\t" and len(columns) > 1 and not _shows_quoting(table):
        text = "".join("\t".join(row) + "\n" for row in table)
        if text.count("\t") + text.count("\n") + text.count("\r") == len(table) * len(columns):
            return text.encode()
    output = io.StringIO()
    # A quoted header tells a reader that the file uses quoting.
    quoting: Literal[0, 1] = csv.QUOTE_MINIMAL if delimiter == "," and len(columns) > 1 else csv.QUOTE_ALL
    csv.writer(output, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(
        [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in row] for row in table
    )
    # Without a byte-order mark, Excel reads CSV in a legacy encoding and spoils every tone mark.
    return output.getvalue().encode("utf-8-sig" if delimiter == "," else "utf-8")
