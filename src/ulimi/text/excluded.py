"""What `--exclude` keeps out of training."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.text.columns import LABEL
from ulimi.text.files import Paths, optional_paths
from ulimi.text.formats import is_table, read_table
from ulimi.text.labelled import text_columns_of
from ulimi.text.languages import language_of
from ulimi.text.lines import read_lines, require_text
from ulimi.text.sentences import are_articles, split_sentences
from ulimi.text.unicode import match_key


def read_excluded(
    paths: Paths, *, columns: Sequence[str] = (), label: str | None = None, encoding: str | None = None
) -> list[str]:
    """The files' text, in every form that training might hold it.

    A table need not be laid out as the training data is. It gives each column but the label, and the columns
    that make a row's text joined. Articles count both whole and by sentence.
    """
    excluded: list[str] = []
    for path in optional_paths(paths):
        if is_table(path):
            texts = _table_texts(path, columns, label, encoding)
        else:
            texts = [read_lines(path, encoding=encoding).lines]
        for lines in texts:
            excluded += lines
            if are_articles(lines):
                excluded += [one for line in lines for one in split_sentences(line, language_of(path))]
    return excluded


def without_excluded(lines: Iterable[str], excluded: Iterable[str]) -> list[str]:
    """The lines that match none of `excluded`, whatever their case and punctuation."""
    keys = set(map(match_key, excluded))
    return [line for line in lines if not keys or match_key(line) not in keys]


def _table_texts(
    path: Path, columns: Sequence[str], label: str | None, encoding: str | None
) -> list[list[str]]:
    table = read_table(path, encoding=encoding)
    require_text(path, map("".join, [table.columns, *table.rows]))
    label_index = table.first_of([label] if label else LABEL)
    if len(table.columns) <= 2 and label_index is None and not columns:
        table = table.with_doubtful_header()
    chosen = [[index] for index in table.content_columns() if index != label_index]
    with suppress(UlimiError):
        joined = text_columns_of(table, columns, label_index)
        chosen += [joined] * (joined not in chosen)
    texts = [table.lines(*indices) for indices in chosen]
    require_text(path, map("".join, texts))
    return texts
