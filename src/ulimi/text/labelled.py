"""Tables as texts with labels."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from ulimi.errors import UlimiError
from ulimi.text.columns import LABEL, TEXT
from ulimi.text.files import Paths, path_list
from ulimi.text.formats import read_table
from ulimi.text.lines import require_text
from ulimi.text.parts import Part, origin
from ulimi.text.table import Table
from ulimi.text.unicode import normalise

log = logging.getLogger(__name__)

_HEADINGS = ("headline", "title")


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    labels: list[str]
    parts: list[Part] = field(default_factory=list)
    translations: list[str] = field(default_factory=list)  # Empty unless their column was named.

    def __len__(self) -> int:
        return len(self.texts)

    def origin(self, row: int) -> tuple[str, int]:
        """The file and the line that a row came from."""
        return origin(self.parts, row)


def read_labelled(
    paths: Paths,
    *,
    columns: Sequence[str] = (),
    label: str | None = None,
    usual: Sequence[str] = (),
    translation: str | None = None,
    encoding: str | None = None,
) -> Labelled:
    """Read tables. The text is `columns` joined by a space; by default, the headline and the body.

    A table that has all of the `usual` columns gives those by default.
    """
    result = Labelled([], [])
    for path in path_list(paths):
        table = read_table(path, encoding=encoding)
        require_text(path, map("".join, table.rows))
        label_index = label_column(table, label)
        texts = table.lines(*text_columns_of(table, columns, label_index, usual))
        labels = [normalise(row[label_index]) for row in table.rows]
        kept = [row for row, name in enumerate(labels) if name]
        if not kept:
            raise UlimiError(
                f"{path}: the column {table.names([label_index])} is empty. Name another with --label."
            )
        if len(kept) < len(table):
            first = table.numbers[labels.index("")]
            log.warning(
                "%s, line %d: skipped a row with no label (%d in all).", path, first, labels.count("")
            )
        rows = range(len(result), len(result) + len(kept))
        result.parts.append(Part((path,), rows, [table.numbers[row] for row in kept]))
        result.texts.extend(texts[row] for row in kept)
        result.labels.extend(labels[row] for row in kept)
        if translation:
            translations = table.lines(table.index(translation))
            result.translations.extend(translations[row] for row in kept)
    return result


def label_column(table: Table, label: str | None) -> int:
    index = table.index(label) if label else table.first_of(LABEL)
    if index is None:
        raise UlimiError(
            f"{table.path} has the columns {table.names()}. Name the label with --label COLUMN, "
            "or add a header row such as 'text' and 'label'."
        )
    return index


def text_columns_of(
    table: Table, columns: Sequence[str], label_index: int | None, usual: Sequence[str] = ()
) -> list[int]:
    if not columns and all(table.find(name) is not None for name in usual):
        columns = usual
    if columns:
        indices = [table.index(name) for name in columns]
        if label_index is not None and label_index in indices:
            raise UlimiError(
                f"{table.path}: the column {table.names([label_index])} is both the text and the label. "
                "Give --text and --label different columns."
            )
        return indices
    named = [table.first_of(_HEADINGS), table.first_of(name for name in TEXT if name not in _HEADINGS)]
    if indices := [index for index in named if index is not None and index != label_index]:
        return indices
    others = [index for index in table.content_columns() if index != label_index]
    if len(others) != 1:
        raise UlimiError(f"{table.path} has the columns {table.names()}. Name the text with --text COLUMN.")
    return others
