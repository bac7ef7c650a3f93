"""Files as monolingual, parallel or labelled text."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Literal

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.store.files import checksum
from ulimi.text import Part, Paths, Table, columns
from ulimi.text.files import format_suffix, path_list
from ulimi.text.labelled import label_column, text_columns_of
from ulimi.text.lines import listed_lines, require_text, text_column
from ulimi.text.pairs import side_candidates, with_sides

Kind = Literal["monolingual", "parallel", "labelled"]


@dataclass(frozen=True)
class Reading:
    """How to read the files, where their names and headers do not say."""

    lang: str | None = None
    source: str | None = None
    target: str | None = None
    columns: Sequence[str] = ()
    label: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.parallel and (self.lang or self.columns or self.label):
            raise UlimiError(
                "--from and --to are for parallel text, and --lang, --text and --label for one language. "
                "Give only one kind."
            )

    @property
    def parallel(self) -> bool:
        return bool(self.source or self.target)

    def arguments(self) -> list[str]:
        """The same on a command line."""
        options = [("--lang", self.lang), ("--from", self.source), ("--to", self.target)]
        options += [("--text", name) for name in self.columns]
        options += [("--label", self.label), ("--encoding", self.encoding)]
        return [word for option, value in options if value for word in (option, value)]


@dataclass(frozen=True)
class Input:
    """A plain file, two that are parallel, a table, or text in memory (no paths)."""

    paths: tuple[Path, ...]
    sides: list[list[str]]
    languages: list[str | None]
    numbers: Sequence[int]
    table: Table | None = None
    text_columns: list[list[int]] = field(default_factory=list)  # For each side.
    labels: list[str] | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def kind(self) -> Kind:
        return (
            "labelled" if self.labels is not None else "parallel" if len(self.sides) == 2 else "monolingual"
        )

    @property
    def names(self) -> list[str]:
        """What to call each side in a message."""
        if len(self.paths) == len(self.sides):
            return list(map(str, self.paths))
        if self.table:
            return [f"{self.paths[0]} ({self.table.columns[side[0]]})" for side in self.text_columns]
        return ["source", "target"] if len(self.sides) == 2 else ["text in memory"]


def gather(
    files: Paths | None,
    lines: Iterable[str] | None,
    pairs: Iterable[tuple[str, str]] | None,
    reading: Reading,
) -> list[Input]:
    if sum(given is not None for given in (files, lines, pairs)) != 1:
        raise UlimiError("Give exactly one of: file names, lines=, pairs=.")
    if files is not None:
        return [_read(paths, reading) for paths in _grouped(path_list(files), reading)]
    if pairs is not None:
        both = text.Pairs.of(pairs)
        sides, languages = [both.source, both.target], [reading.source, reading.target]
    else:
        sides, languages = [listed_lines(lines or ())], [reading.lang]
    if not sides[0]:
        raise UlimiError("There is no text to read: the list is empty.")
    return [Input((), sides, languages, range(1, len(sides[0]) + 1))]


def read_references(paths: Paths, reading: Reading) -> list[Input]:
    """Files to compare with, each on its own. A table laid out otherwise gives all its text columns."""
    references = []
    for path in text.optional_paths(paths):
        try:
            references.append(_read((path,), reading))
        except UlimiError:
            if not text.is_table(path):
                raise
            table = text.read_table(path, encoding=reading.encoding)
            require_text(path, map("".join, table.rows))
            references += [_of_table(table, [[index]], [None]) for index in table.content_columns()]
    return references


def _grouped(paths: list[Path], reading: Reading) -> list[tuple[Path, ...]]:
    groups: list[tuple[Path, ...]] = []
    for path in paths:
        if groups and len(groups[-1]) == 1 and _are_parallel(groups[-1][0], path, reading, len(paths) == 2):
            groups[-1] += (path,)
        else:
            groups.append((path,))
    for group in groups:
        if reading.parallel and len(group) == 1 and not text.is_table(group[0]):
            text.read_pairs(group)  # Says that the file has no partner.
    return groups


def _are_parallel(first: Path, second: Path, reading: Reading, only_two: bool) -> bool:
    if reading.lang or text.is_table(first) or text.is_table(second):
        return False
    languages = text.language_of(first), text.language_of(second)
    if reading.parallel or (only_two and not all(languages)):
        return True
    if any(languages):
        return all(languages) and languages[0] != languages[1]
    return format_suffix(first) != format_suffix(second)


def _read(paths: tuple[Path, ...], reading: Reading) -> Input:
    if text.is_table(paths[0]):
        return _read_table(text.read_table(paths[0], encoding=reading.encoding), reading)
    if len(paths) == 1:
        lines = text.read_lines(paths[0], lang=reading.lang, encoding=reading.encoding)
        return Input(paths, [lines.lines], [lines.language], lines.numbers)
    try:
        pairs = text.read_pairs(
            paths, source=reading.source, target=reading.target, encoding=reading.encoding
        )
    except UlimiError as error:
        if reading.parallel or " lines but " not in str(error):
            raise
        raise UlimiError(f"{error} If they are not translations of each other, add --lang.") from None
    languages = [pairs.source_language, pairs.target_language]
    return Input(paths, [pairs.source, pairs.target], languages, pairs.parts[0].numbers)


def _read_table(table: Table, reading: Reading) -> Input:
    require_text(table.path, map("".join, [table.columns, *table.rows]))
    if reading.label or (not reading.parallel and table.first_of(columns.LABEL) is not None):
        label = label_column(table, reading.label)
        read = _of_table(table, [text_columns_of(table, reading.columns, label)], [reading.lang])
        return replace(read, labels=[text.normalise(row[label]) for row in table.rows])
    if reading.parallel or (not (reading.lang or reading.columns) and _looks_parallel(table)):
        asked = reading.source, reading.target
        table, indices = with_sides(table, asked, (None, None))
        languages = [columns.column_language(table.columns[index]) for index in indices]
        return _of_table(table, [[index] for index in indices], languages)
    if len(table.columns) == 1 and not reading.columns:
        table = table.with_doubtful_header()
    chosen = [table.index(name) for name in reading.columns] or [text_column(table, reading.lang)]
    return _of_table(table, [chosen], [reading.lang or columns.column_language(table.columns[chosen[0]])])


def _looks_parallel(table: Table) -> bool:
    """Two columns that could be the sides, unless they are a text and something about it."""
    if len(side_candidates(table)) < 2:
        return False
    has_target = table.first_of(columns.TARGET) is not None
    return has_target or table.first_of(columns.TEXT) is None


def _of_table(table: Table, sides: list[list[int]], languages: list[str | None]) -> Input:
    lines = [table.lines(*indices) for indices in sides]
    require_text(table.path, lines[0])
    return Input((table.path,), lines, languages, table.numbers, table, sides)


@dataclass(frozen=True)
class Corpus:
    """Inputs of one kind and the same languages, as one run of rows."""

    inputs: list[Input]
    sides: list[list[str]]
    languages: list[str | None]
    parts: list[Part]

    @classmethod
    def of(cls, inputs: list[Input]) -> "Corpus":
        first, parts, start = inputs[0], [], 0
        languages = list(first.languages)
        for read in inputs:
            both = zip(languages, read.languages, strict=False)
            if read.kind != first.kind or any(a and b and not text.same_language(a, b) for a, b in both):
                raise UlimiError(
                    f"{first.paths[0]} is {_described(first)}, but {read.paths[0]} is {_described(read)}. "
                    "Give one kind of text at a time, and parallel files two by two, source then target."
                )
            languages = [known or new for known, new in zip(languages, read.languages, strict=True)]
            parts += [Part(read.paths, range(start, start + len(read)), read.numbers)] if read.paths else []
            start += len(read)
        sides = [list(chain(*lines)) for lines in zip(*(read.sides for read in inputs), strict=True)]
        return cls(inputs, sides, languages, parts)

    @property
    def paths(self) -> list[Path]:
        return [path for read in self.inputs for path in read.paths]

    def fingerprint(self) -> str:
        """Of the files, which is quickest, or else of the text: a pipe cannot be read twice."""
        if self.paths and all(path.is_file() for path in self.paths):
            with ThreadPoolExecutor() as threads:
                return store.fingerprint(threads.map(checksum, self.paths))
        return store.fingerprint(*self.sides)

    def file_names(self, stem: str) -> list[str]:
        """A name for a plain file of each side."""
        suffixes = [language and text.language_code(language) for language in self.languages]
        if not all(suffixes) or len(set(suffixes)) < len(suffixes):
            suffixes = ["txt"] if len(suffixes) == 1 else ["src", "tgt"]
        return [f"{stem}.{suffix}" for suffix in suffixes]


def _described(read: Input) -> str:
    languages = f" ({'-'.join(map(str, read.languages))})" if all(read.languages) else ""
    return f"{read.kind} text{languages}"
