"""Table formats, chosen by a file's suffix. Each module has a `read` and an `encode`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ulimi.errors import UlimiError
from ulimi.text.files import StrPath, format_suffix, read_bytes, write_bytes
from ulimi.text.formats import delimited, jsonl, tmx, xlsx
from ulimi.text.table import Table


class _Format(NamedTuple):
    read: Callable[[Path, str | None], Table]
    encode: Callable[[Path, list[str], list[list[str]]], bytes]


_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".conll"], _Format(delimited.read, delimited.encode)),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], _Format(jsonl.read, jsonl.encode)),
    ".xlsx": _Format(xlsx.read, xlsx.encode),
    ".tmx": _Format(tmx.read, tmx.encode),
}
_SUFFIXES = ".csv, .tsv, .xlsx, .jsonl or .tmx"


def is_table(path: StrPath) -> bool:
    return format_suffix(path) in _FORMATS


def read_table(path: StrPath, *, encoding: str | None = None) -> Table:
    """Read CSV, TSV, xlsx, JSON Lines or TMX. An empty file gives a table with no columns."""
    file = Path(path)
    if not is_table(file):
        read_bytes(file)  # A folder, a model or a wrong name has a better message.
        raise UlimiError(f"{file} is not named as a table. Give a file that ends in {_SUFFIXES}.")
    return _FORMATS[format_suffix(file)].read(file, encoding)


def write_table(path: StrPath, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write the format that the suffix names, with every cell as text."""
    file = Path(path)
    if not is_table(file):
        raise UlimiError(f"Cannot tell which kind of table {file} should be. End its name in {_SUFFIXES}.")
    cells = [[str(cell) for cell in row] for row in rows]
    if any(len(row) != len(columns) for row in cells):
        raise ValueError(f"Every row needs one cell for each of {list(columns)}.")
    write_bytes(file, _FORMATS[format_suffix(file)].encode(file, list(columns), cells))
