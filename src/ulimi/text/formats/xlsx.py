"""Excel workbooks."""

import datetime
import io
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError
from ulimi.text import limits
from ulimi.text.columns import is_familiar
from ulimi.text.files import read_bytes
from ulimi.text.table import Table, extent, find_header, has_text, table_below_header

log = logging.getLogger(__name__)

# Excel's own limits.
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767

# Excel writes the characters that XML cannot carry as _x000D_.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_FORMULA = re.compile(rb"<f[ >]")

# A sheet's rows with text, and their row numbers.
_Sheet = tuple[list[list[str]], list[int]]


def read(path: Path, encoding: str | None) -> Table:
    data = read_bytes(path)
    try:
        sheets = _sheets(path, data) if data else {}
    except UlimiError:
        raise
    except Exception:  # openpyxl lets through whatever the zip and XML layers raise.
        raise UlimiError(
            f"{path} is damaged, has a password, or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from None
    if not sheets:
        return Table(path, [], [], [])
    title = max(sheets, key=lambda title: _likeness_to_data(sheets[title][0]))
    if len(sheets) > 1:
        others = ", ".join(f"'{other}'" for other in sheets if other != title)
        log.warning(
            "%s: read the sheet '%s' but not %s. To use one, save it on its own.", path, title, others
        )
    return table_below_header(path, *sheets[title])


def _likeness_to_data(rows: list[list[str]]) -> tuple[bool, bool]:
    header = rows[find_header(rows)]
    return any(map(is_familiar, header)), len(header) > 1


def _sheets(path: Path, data: bytes) -> dict[str, _Sheet]:
    """The visible sheets that have text, by title."""
    from zipfile import ZipFile

    from openpyxl import load_workbook

    with ZipFile(io.BytesIO(data)) as archive:
        limits.check_expansion(path, len(data), sum(member.file_size for member in archive.infolist()))
        has_formulas = any(
            _FORMULA.search(archive.read(name)) for name in archive.namelist() if "sheet" in name
        )
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        load = partial(load_workbook, read_only=True, keep_links=False)
        results = load(io.BytesIO(data), data_only=True)
        formulas = load(io.BytesIO(data)) if has_formulas else None
        return {
            sheet.title: cells
            for sheet in results.worksheets
            if sheet.sheet_state == "visible" and (cells := _cells(path, _values(sheet, formulas)))[0]
        }


def _values(sheet: Any, formulas: Any) -> Iterator[Sequence[object]]:
    """A sheet's rows. A formula with no saved result is text that a program such as pandas took for one."""
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    if formulas is None:
        yield from sheet.values
        return
    for cells, typed in zip(sheet.rows, _values(formulas[sheet.title], None), strict=True):
        # A formula whose result is the empty string has no value either, but it has the type of text.
        yield [
            text if cell.value is None and cell.data_type == "n" else cell.value
            for cell, text in zip(cells, typed, strict=True)
        ]


def _cells(path: Path, sheet: Iterator[Sequence[object]]) -> _Sheet:
    rows: list[list[str]] = []
    numbers, visited = [], 0
    for number, values in enumerate(islice(sheet, _SHEET_ROWS), 1):
        # One formatted cell in the last column makes a row of 16,384 empty ones.
        visited += len(values)
        limits.check_shape(path, number, visited, 1)
        if len(values) > limits.COLUMNS and not any(values[limits.COLUMNS :]):
            values = values[: limits.COLUMNS]
        row = [_as_text(value) for value in values]
        if has_text(row):
            rows.append(row[: extent(row)])
            numbers.append(number)
            limits.check_shape(path, number, len(rows), len(rows[-1]))
    return rows, numbers


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # The digits that Excel shows.
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
    return str(value)


def encode(path: Path, columns: list[str], rows: list[list[str]]) -> bytes:
    table = [
        [_NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell) for cell in row]
        for row in [columns, *rows]
    ]
    if len(table) > _SHEET_ROWS or any(len(cell) > _CELL_CHARACTERS for row in table for cell in row):
        raise UlimiError(
            f"Cannot write {path}: a sheet holds at most {_SHEET_ROWS:,} rows, and a cell "
            f"{_CELL_CHARACTERS:,} characters. Write CSV or JSON Lines instead."
        )
    try:
        return _workbook(table)
    except Exception as error:  # openpyxl writes temporary files, and lxml's failures are not an OSError.
        raise UlimiError(f"Cannot write {path}: {error}. Check that the temporary folder has room.") from None


def _workbook(table: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in table:
        cells = [WriteOnlyCell(sheet, text) for text in row]
        for cell in cells:
            cell.data_type = "s"  # Otherwise text that starts with = becomes a formula.
        sheet.append(cells)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
