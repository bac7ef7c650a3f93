"""JSON Lines, and JSON that lists the same objects."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError
from ulimi.text import limits
from ulimi.text.files import line_at, read_text
from ulimi.text.table import Table

# Numbers keep their spelling, so the label 1.0 or the id 1e5 is not rewritten.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding)
    may_hold_surrogates = _SURROGATE_ESCAPE.search(text) is not None
    names: dict[str, str] = {}
    records: list[dict[str, str]] = []
    numbers = []
    for number, record in _records(path, text):
        if not isinstance(record, dict | str):
            raise UlimiError(
                f'{path}, line {number}: this is not an object. Write rows as {{"text": "..."}}.'
            )
        cells = _flattened(record) if isinstance(record, dict) else {"text": record}
        if may_hold_surrogates and _SURROGATE.search("".join([*cells, *cells.values()])):
            raise UlimiError(f"{path}, line {number}: a \\u escape is half of a character. Remove it.")
        if not cells.keys() <= names.keys():
            # The fullest row sets the order, so a key missing from the first cannot swap two sides.
            names = cells | names if len(cells) > len(names) else names | cells
        limits.check_shape(path, number, len(records), len(names))
        if cells:
            records.append(cells)
            numbers.append(number)
    rows = [[cells.get(name, "") for name in names] for cells in records]
    return Table.of(path, list(names), rows, numbers)


def _records(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it starts, however the values are laid out."""
    text = text.rstrip()
    position, end = len(text) - len(text.lstrip()), len(text)
    if text.startswith("[", position) and not text[position + 1 :].lstrip().startswith('"'):
        if not text.endswith("]"):
            raise UlimiError(
                f"{path}, line {line_at(text, end)}: the list is not closed. Is the file complete?"
            )
        position, end = position + 1, end - 1
    number, counted, first = 1, 0, position
    while (gap := _GAP.match(text, position)) and (start := gap.end()) < end:
        number += text.count("\n", counted, start)
        try:
            record, position = _DECODER.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "Nested too deeply"
            raise UlimiError(
                f"{path}, line {number}: this is not valid JSON ({cause}). Mend or remove the row."
            ) from None
        counted = start
        is_whole_file = start == first and position == len(text)
        for row in _listed_rows(record) if is_whole_file else [record]:
            yield number, row


def _listed_rows(document: Any) -> list[Any]:
    """The rows of a file that is one value, such as `{"data": [...]}`."""
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list) and value]
        return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else [document]
    return document if isinstance(document, list) else [document]


def _flattened(record: dict[str, Any]) -> dict[str, str]:
    """Cells by name. The keys of `translation` are columns, and those of other objects are `outer.inner`."""
    cells = {}
    for name, value in record.items():
        if isinstance(value, dict):
            for inner, cell in value.items():
                bare = name == "translation" and inner not in record
                cells[inner if bare else f"{name}.{inner}"] = _cell(cell)
        else:
            cells[name] = _cell(value)
    return cells


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def encode(path: Path, columns: list[str], rows: list[list[str]]) -> bytes:
    if len(set(columns)) < len(columns):
        raise UlimiError(f"Cannot write {path}: two columns have the same name. Rename one, or write CSV.")
    encoder = json.JSONEncoder(ensure_ascii=False)
    text = "".join(encoder.encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    # Some readers of JSON Lines break lines at these.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode()
