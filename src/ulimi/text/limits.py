"""Sizes far above real use. Past them a file is refused before it can exhaust the machine."""

from pathlib import Path

from ulimi.errors import UlimiError

FILE_BYTES = 2 * 2**30
LINE_CHARACTERS = 10_000_000
COLUMNS = 1_000
CELLS = 100_000_000
# Unicode normalisation takes time quadratic in the length of a run of marks.
MARKS_IN_A_ROW = 1_000

# Text compresses about fourfold, and a workbook about tenfold.
_EXPANSION = 100
_ALWAYS_UNPACKED_BYTES = 32 * 2**20


def check_size(path: Path, size: int) -> None:
    if size > FILE_BYTES:
        raise UlimiError(f"{path} holds more than {FILE_BYTES // 2**30} GiB. Split it into smaller files.")


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    check_size(path, unpacked)
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, _EXPANSION * packed):
        raise UlimiError(
            f"{path} unpacks to more than {_EXPANSION} times its size, which real text does not. "
            "If you trust it, save it uncompressed, as plain text or CSV."
        )


def check_shape(path: Path, line: int, rows: int, columns: int) -> None:
    if columns > COLUMNS or rows * columns > CELLS:
        raise UlimiError(
            f"{path}, line {line}: the table has more than {COLUMNS:,} columns or {CELLS:,} cells. "
            "Keep only the columns that you need."
        )
