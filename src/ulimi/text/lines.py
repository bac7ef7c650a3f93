"""Any file as lines of text in one language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.text.columns import TEXT, known_language
from ulimi.text.files import STANDARD_INPUT, StrPath, format_suffix, read_decoded, write_bytes
from ulimi.text.formats import conllu, is_table, read_table
from ulimi.text.languages import given_language, language_code, language_of
from ulimi.text.table import Table
from ulimi.text.unicode import as_line, composed, without_inner_breaks

_BLOCK_LINES = 256  # Their text stays in the processor's cache.


@dataclass(frozen=True)
class Lines:
    """Lines in NFC, blank ones included, each with its line number in the file."""

    lines: list[str]
    numbers: Sequence[int]
    language: str | None
    path: Path

    def __len__(self) -> int:
        return len(self.lines)


def read_lines(
    path: StrPath | None,
    *,
    columns: Sequence[str] = (),
    lang: str | None = None,
    encoding: str | None = None,
    allow_empty: bool = False,
) -> Lines:
    """Read a file, or standard input for None.

    A table gives its `columns` joined by a space, else the column that `lang` names, else one with a usual
    name, else its only one.
    """
    file = STANDARD_INPUT if path is None else Path(path)
    if is_table(file):
        result = _table_lines(read_table(file, encoding=encoding), columns, lang)
    else:
        result = _plain_lines(file, lang, encoding)
    if not allow_empty:
        require_text(file, result.lines)
    return result


def not_one_string(lines: Iterable[str]) -> Iterable[str]:
    """A string would pass for a list of one-letter lines."""
    if isinstance(lines, str):
        raise UlimiError("lines= takes a list of lines, not one string. Write lines=[text].")
    return lines


def listed_lines(lines: Iterable[str]) -> list[str]:
    """Text in memory, as a reader would have returned it."""
    return list(map(as_line, not_one_string(lines)))


def query_lines(
    file: StrPath | None, lines: Iterable[str] | None, columns: Sequence[str], encoding: str | None
) -> list[str]:
    """What a command answers line for line: a file, text in memory, or else standard input."""
    if lines is None:
        return read_lines(file, columns=columns, encoding=encoding, allow_empty=True).lines
    if file is not None:
        raise UlimiError("Both a file and lines= were given. Give one of them.")
    return listed_lines(lines)


def require_text(path: Path, lines: Iterable[str]) -> None:
    if not any(map(str.strip, lines)):
        raise UlimiError(f"{path} is empty: there is no text to read. Check that it is the right file.")


def _plain_lines(path: Path, lang: str | None, encoding: str | None) -> Lines:
    lines = without_inner_breaks(read_decoded(path, encoding)).split("\n")
    lines = [line.replace("\ufeff", "") if "\ufeff" in line else line for line in lines]
    if not lines[-1]:
        lines.pop()
    numbers: Sequence[int] = list(range(1, len(lines) + 1))
    if format_suffix(path) == ".conllu":
        lines, numbers = conllu.sentences(path, lines)
    return Lines(composed(lines, path, numbers), numbers, _language(path, lang), path)


def _table_lines(table: Table, columns: Sequence[str], lang: str | None) -> Lines:
    if not table.columns:
        return Lines([], [], lang, table.path)
    if columns:
        indices = [table.index(name) for name in columns]
    else:
        indices = [text_column(table, lang)]
        if len(table.columns) == 1 and not (lang and table.find(lang) == 0):
            table = table.with_doubtful_header()
    language = _language(table.path, lang or known_language(table.columns[indices[0]]))
    return Lines(table.lines(*indices), table.numbers, language, table.path)


def _language(path: Path, lang: str | None) -> str | None:
    return given_language(lang) or language_of(path)


def text_column(table: Table, lang: str | None) -> int:
    index = table.first_of([lang, *TEXT] if lang else TEXT)
    if index is not None:
        return index
    content = table.content_columns()
    if len(content) != 1:
        raise UlimiError(f"{table.path} has the columns {table.names()}. Name the text with --text COLUMN.")
    if lang and language_code(lang) and known_language(table.columns[content[0]]):
        return table.index(lang)  # The only column is in another language, so this raises.
    return content[0]


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    """Write UTF-8 with LF ends, as gzip if the name ends in `.gz`. Breaks inside a line become spaces."""
    remaining, blocks = iter(lines), []
    while block := list(islice(remaining, _BLOCK_LINES)):
        text = "\n".join([*block, ""])
        if text.count("\n") > len(block):
            text = "".join(line.replace("\n", " ") + "\n" for line in block)
        blocks.append(without_inner_breaks(text).encode())
    write_bytes(Path(path), b"".join(blocks))
