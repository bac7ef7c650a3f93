"""`ulimi corpus split`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ulimi import store, text
from ulimi.corpus.inputs import Corpus, Reading, gather
from ulimi.corpus.keys import linked_rows
from ulimi.corpus.partition import DEV, TEST, TRAIN, Rows, assign, nested_order
from ulimi.corpus.report import REJECTED_FILE, Dropped, origins
from ulimi.errors import UlimiError
from ulimi.text import Paths, StrPath
from ulimi.text.files import format_suffix
from ulimi.text.keys import line_hashes
from ulimi.text.sentences import are_articles

log = logging.getLogger(__name__)

NAMES = {TRAIN: "train", DEV: "dev", TEST: "test"}
_EMPTY, _REPEAT = -1, -2


@dataclass(frozen=True)
class Splits:
    rows: dict[str, list[int]]  # The input rows in `train`, `dev`, `test`, and subsets such as `train-100`.
    dropped: Dropped

    def as_dict(self) -> dict[str, Any]:
        return {name: len(rows) for name, rows in self.rows.items()} | {"rejected": len(self.dropped.lines)}

    def summary(self) -> str:
        return "\n".join(f"{count:>9,}  {name}" for name, count in self.as_dict().items() if count)


def split(
    files: Paths | None = None,
    *,
    out: StrPath | None = None,
    lines: Iterable[str] | None = None,
    pairs: Iterable[tuple[str, str]] | None = None,
    dev: float = 0.1,
    test: float = 0.1,
    shuffle: bool = False,
    seed: int = 0,
    document: StrPath | None = None,
    subsets: Sequence[int] = (),
    lang: str | None = None,
    source: str | None = None,
    target: str | None = None,
    columns: Sequence[str] = (),
    label: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Splits:
    """Divide a corpus so that no text is in two splits. `dev` and `test` are shares, or counts from 1 up.

    `document` is a table's column, or a file that names the document of each line.
    """
    reading = Reading(lang, source, target, columns, label, encoding)
    corpus = Corpus.of(gather(files, lines, pairs, reading))
    documents = None if document is None else _documents(corpus, document, encoding)
    labels = _numbered([name for read in corpus.inputs for name in read.labels or [""] * len(read)])
    splits = _divide(corpus, labels, documents, dev, test, seed if shuffle else None)
    rows = {name: np.flatnonzero(splits == split) for split, name in NAMES.items()}
    rows |= _subsets(rows["train"], labels, subsets, seed)
    gone = np.flatnonzero(splits < 0)
    reasons = ["empty" if split == _EMPTY else "duplicate" for split in splits[gone]]
    dropped = Dropped(
        *origins(corpus.parts, gone), reasons, [[side[i] for i in gone] for side in corpus.sides]
    )
    result = Splits({name: chosen.tolist() for name, chosen in rows.items()}, dropped)
    if out is not None:
        settings = {"dev": dev, "test": test, "shuffle": shuffle, "seed": seed, "subsets": sorted(subsets)}
        data = {"text": corpus.fingerprint(), "documents": store.fingerprint(documents or ())}
        request = {"data": data, "reading": asdict(reading), "settings": settings}
        inputs = corpus.paths + ([Path(document)] if document and Path(document).is_file() else [])
        with store.build(out, kind="corpus", request=request, inputs=inputs, overwrite=overwrite) as job:
            if job.finished:
                log.info("%s already holds this text, split in the same way.", out)
            else:
                _write(job.folder, corpus, result)
                job.finish(settings=settings, details=result.as_dict())
    return result


def _numbered(names: Sequence[str]) -> Rows:
    """Each name as the first row that has it."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(name, row) for row, name in enumerate(names)], np.intp)


def _documents(corpus: Corpus, document: StrPath, encoding: str | None) -> list[str]:
    tables = [read.table for read in corpus.inputs if read.table]
    if len(tables) == len(corpus.inputs) and (
        tables[0].find(str(document)) is not None or not Path(document).is_file()
    ):
        names = [name for table in tables for name in table.column(str(document))]
    else:
        names = text.read_lines(document, encoding=encoding).lines
    if len(names) != len(corpus.sides[0]):
        raise UlimiError(
            f"{document} has {len(names):,} lines but the text has {len(corpus.sides[0]):,}. "
            "Give --document a file that names the document of every line."
        )
    return list(map(text.normalise, names))


def _divide(
    corpus: Corpus, labels: Rows, documents: list[str] | None, dev: float, test: float, seed: int | None
) -> Rows:
    rows = np.flatnonzero([all(map(str.strip, texts)) for texts in zip(*corpus.sides, strict=True)])
    sizes = {"dev": _count("dev", dev, len(rows)), "test": _count("test", test, len(rows))}
    if sum(sizes.values()) >= len(rows):
        remedy = "Lower --dev or --test."
        if are_articles(corpus.sides[0]):
            remedy = "First cut the articles into sentences, with `ulimi corpus clean`."
        raise UlimiError(
            f"A dev set of {sizes['dev']:,} and a test set of {sizes['test']:,} leave nothing of "
            f"{len(rows):,} lines to train on. {remedy}"
        )
    keys = [line_hashes(side[row] for row in rows) for side in corpus.sides]
    # A line that names no document is one on its own.
    groups = _numbered([documents[row] or f" {row}" for row in rows]) if documents else linked_rows(*keys)
    chosen = assign(groups, labels[rows], **sizes, seed=seed)
    # Documents share boilerplate, and joining them by it would leave one. The held-out copy goes instead.
    for split in (DEV, TEST) if documents else ():
        earlier = (chosen >= 0) & (chosen < split)
        for side in keys:
            chosen[(chosen == split) & np.isin(side, side[earlier])] = _REPEAT
    for split in (DEV, TEST):
        if sizes[NAMES[split]] and split not in chosen:
            raise UlimiError(
                f"There are too few distinct {'documents' if documents else 'lines'} for {NAMES[split]}. "
                f"Add text, or give --{NAMES[split]} 0."
            )
    splits = np.full(len(labels), _EMPTY)
    splits[rows] = chosen
    return splits


def _count(name: str, size: float, total: int) -> int:
    if not (0 <= size < 1 or (size >= 1 and float(size).is_integer())):
        raise UlimiError(
            f"Cannot use --{name} {size}. Give a share below 1, such as 0.1, or a number of lines."
        )
    return max(round(size * total), 1) if 0 < size < 1 else int(size)


def _subsets(train: Rows, labels: Rows, sizes: Sequence[int], seed: int) -> dict[str, Rows]:
    for size in sizes:
        if not 0 < size <= len(train):
            raise UlimiError(
                f"Cannot take a subset of {size:,} from {len(train):,} training lines. Change --subset."
            )
    order = train[nested_order(labels[train], seed)]
    return {f"train-{size}": np.sort(order[:size]) for size in sorted(sizes)}


def _write(folder: Path, corpus: Corpus, result: Splits) -> None:
    tables = [read.table for read in corpus.inputs if read.table]
    as_table = len(tables) == len(corpus.inputs) and all(
        table.columns == tables[0].columns for table in tables
    )
    if not as_table and corpus.inputs[0].labels is not None:
        raise UlimiError(
            "The tables have different columns, so they cannot be joined. Split each on its own."
        )
    cells = [row for table in tables for row in table.rows]
    for name, rows in result.rows.items():
        if rows and as_table:
            path = folder / f"{name}{format_suffix(tables[0].path)}"
            text.write_table(path, tables[0].columns, (cells[row] for row in rows))
        elif rows:
            for file, side in zip(corpus.file_names(name), corpus.sides, strict=True):
                text.write_lines(folder / file, (side[row] for row in rows))
    if result.dropped.lines:
        result.dropped.write(folder / REJECTED_FILE)
