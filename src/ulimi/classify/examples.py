"""Labelled texts, and how they are read and divided."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ulimi import text
from ulimi.errors import UlimiError
from ulimi.text import Table
from ulimi.text.columns import LABEL
from ulimi.text.keys import line_hashes
from ulimi.text.labelled import text_columns_of

logger = logging.getLogger(__name__)


class Example(NamedTuple):
    text: str
    label: str
    translation: str = ""  # The same text in the second language.
    second: bool = False  # Whether `text` itself is in the second language.


def read_examples(
    tables: Sequence[Path],
    columns: Sequence[str],
    label: str | None,
    encoding: str | None,
    translation: str | None = None,
    usual: Sequence[str] = (),
) -> list[Example]:
    """The rows that have both a text and a label."""
    if not tables:
        return []
    read = text.read_labelled(
        tables, columns=columns, label=label, usual=usual, translation=translation, encoding=encoding
    )
    examples = list(
        map(Example, map(text.normalise, read.texts), read.labels, read.translations or [""] * len(read))
    )
    empty = [row for row, example in enumerate(examples) if not example.text]
    if len(empty) == len(examples):
        raise UlimiError(f"{tables[0]}: every text is empty. Name the right column with --text.")
    if empty:
        logger.warning(
            "%s, line %d: skipped a row with no text (%d in all).", *read.origin(empty[0]), len(empty)
        )
    return [example for example in examples if example.text]


def examples_of(rows: Iterable[tuple[str, str]]) -> list[Example]:
    """Rows in memory, as if they had been read from a table."""
    examples = []
    for number, row in enumerate(rows, 1):
        match tuple(row) if not isinstance(row, str | dict) else None:
            case (str() as line, str() | int() as label):
                examples.append(Example(text.normalise(line), text.normalise(str(label))))
            case _:
                raise UlimiError(f"Row {number} is not a text and a label. Give each as (text, label).")
    kept = [example for example in examples if example.text and example.label]
    if len(kept) < len(examples):
        logger.warning(f"Skipped {len(examples) - len(kept):,} rows with no text or no label.")
    return kept


def read_texts(
    path: Path | None, columns: Sequence[str], encoding: str | None, usual: Sequence[str] = ()
) -> tuple[list[str], Table | None]:
    """A file's lines, or a table and its texts as training joins them. Any labels are ignored."""
    if path is None or not text.is_table(path):
        return text.read_lines(path, encoding=encoding, allow_empty=True).lines, None
    table = text.read_table(path, encoding=encoding)
    if not table.columns:
        return [], None
    if len(table.columns) == 1 and not columns:
        table = table.with_doubtful_header()
    return table.lines(
        *text_columns_of(table, columns, None if columns else table.first_of(LABEL), usual)
    ), table


def folds(examples: Sequence[Example], count: int, seed: int) -> NDArray[np.intp]:
    """Each example's fold, with every label spread evenly and the copies of a text kept together.

    A label's only text is in fold -1, which is always trained on.
    """
    from ulimi.corpus.keys import first_rows

    firsts = first_rows(line_hashes(example.text for example in examples))
    labels = np.unique([example.label for example in examples], return_inverse=True)[1]
    distinct = np.random.default_rng(seed).permutation(np.unique(firsts))
    distinct = distinct[np.bincount(labels[distinct])[labels[distinct]] > 1]
    numbers = np.full(len(examples), -1)
    numbers[distinct[np.argsort(labels[distinct], kind="stable")]] = np.arange(len(distinct)) % count
    return numbers[firsts]


def dev_folds(examples: Sequence[Example], count: int, seed: int) -> NDArray[np.intp]:
    """`folds` of the second language's examples alone, if there are enough: it is the one that matters."""
    numbers = np.full(len(examples), -1)
    if second := [row for row, example in enumerate(examples) if example.second]:
        numbers[second] = folds([examples[row] for row in second], count, seed)
    if np.count_nonzero(numbers >= 0) < 2 * count:
        numbers = folds(examples, count, seed)
    if numbers.max() < 0:
        raise UlimiError("No label has two different texts, so none can be held out. Give more, or --dev.")
    return numbers
