"""`ulimi corpus clean`."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ulimi import store, text
from ulimi.corpus.cleaning import screen
from ulimi.corpus.inputs import Corpus, Input, Reading, gather
from ulimi.corpus.repair import repair
from ulimi.corpus.report import REJECTED_FILE, Cleaned
from ulimi.corpus.settings import PRESETS, CleanSettings
from ulimi.settings import Overrides, preset_values
from ulimi.text import Paths, StrPath
from ulimi.text.excluded import read_excluded
from ulimi.text.files import format_suffix

log = logging.getLogger(__name__)


def clean(
    files: Paths | None = None,
    *,
    out: StrPath | None = None,
    lines: Iterable[str] | None = None,
    pairs: Iterable[tuple[str, str]] | None = None,
    exclude: Paths = (),
    preset: str | None = None,
    settings: Overrides | None = None,
    lang: str | None = None,
    source: str | None = None,
    target: str | None = None,
    columns: Sequence[str] = (),
    label: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Cleaned:
    """Repair and filter a corpus. `out` gets the kept text, under the inputs' names, and `rejected.tsv`."""
    asked = preset_values(preset, PRESETS), settings
    CleanSettings.of(*asked)  # A misspelt setting should not wait for the reading.
    reading = Reading(lang, source, target, columns, label, encoding)
    corpus = Corpus.of(gather(files, lines, pairs, reading))
    chosen = settings_for(corpus.inputs, *asked)
    excluded = read_excluded(exclude, columns=columns, label=label, encoding=encoding)

    def cleaned() -> Cleaned:
        return screen(corpus.sides, corpus.languages, excluded, chosen).report(corpus.parts)

    if out is None:
        return cleaned()
    request = {
        "data": {"text": corpus.fingerprint(), "exclude": store.fingerprint(excluded)},
        "files": list(map(str, _output_names(corpus))),
        "reading": asdict(reading),
        "settings": chosen.model_dump(),
    }
    inputs = corpus.paths + text.optional_paths(exclude)
    with store.build(out, kind="corpus", request=request, inputs=inputs, overwrite=overwrite) as job:
        result = cleaned()
        if job.finished:
            log.info("%s already holds this text, cleaned in the same way.", out)
        else:
            _write(job.folder, corpus, result, chosen)
            job.finish(settings=chosen.model_dump(), details=result.as_dict())
    return result


def settings_for(inputs: Sequence[Input], *layers: Overrides | None) -> CleanSettings:
    """A row with a label, or with its text in several columns, is a document: long, and to stay whole."""
    if inputs[0].labels is None and all(len(side) == 1 for read in inputs for side in read.text_columns):
        return CleanSettings.of(*layers)
    return CleanSettings.of({"max_words": 0, "max_repeated_share": 0.8}, *layers, {"split_articles": False})


def _output_names(corpus: Corpus) -> list[Path]:
    """The inputs' names. If two are alike, each input's files go in a folder named after their own."""
    if not corpus.paths:
        return [Path(name) for name in corpus.file_names("text")]
    names = [Path(path.name + ".txt" * (format_suffix(path) == ".conllu")) for path in corpus.paths]
    for folders in (
        [""] * len(names),
        [path.absolute().parent.name for path in corpus.paths],
        [str(number + 1) for number in range(len(names))],
    ):
        placed = [folder / name for folder, name in zip(folders, names, strict=True)]
        # Some file systems ignore case.
        uses = Counter(str(name).casefold() for name in [*placed, REJECTED_FILE])
        if max(uses.values()) == 1:
            break
    return placed


def _write(folder: Path, corpus: Corpus, result: Cleaned, settings: CleanSettings) -> None:
    names = iter(_output_names(corpus))
    first_row = 0
    for read in corpus.inputs:
        kept = slice(*np.searchsorted(result.rows, [first_row, first_row + len(read)]))
        sides = [side[kept] for side in result.sides]
        if read.table:
            rows = [list(read.table.rows[row]) for row in (result.rows[kept] - first_row).tolist()]
            for indices, side, language in zip(read.text_columns, sides, read.languages, strict=True):
                for index in indices:
                    cells = side
                    if len(indices) > 1:
                        cells = repair(
                            [[text.as_line(row[index]) for row in rows]], settings, [language]
                        ).sides[0]
                    for row, cell in zip(rows, cells, strict=True):
                        row[index] = cell
            text.write_table(folder / next(names), read.table.columns, rows)
        else:
            for side in sides:
                text.write_lines(folder / next(names), side)
        first_row += len(read)
    result.write_rejected(folder / REJECTED_FILE)
