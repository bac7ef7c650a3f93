"""Which file and line each row came from, when several files are read as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Part:
    """One input: a table, or two plain files. `numbers` has the line in the file of each of its `rows`."""

    paths: tuple[Path, ...]
    rows: range
    numbers: Sequence[int]


def origin(parts: Sequence[Part], row: int) -> tuple[str, int]:
    for part in parts:
        if row in part.rows:
            return str(part.paths[0]), part.numbers[row - part.rows.start]
    return "text in memory", row + 1
