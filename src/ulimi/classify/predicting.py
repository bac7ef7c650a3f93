"""`ulimi classify predict`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ulimi import store, text
from ulimi.classify.classifier import Prediction, load
from ulimi.classify.examples import read_texts
from ulimi.errors import UlimiError
from ulimi.text import StrPath, Table
from ulimi.text.files import format_suffix
from ulimi.text.table import inert

_NUMBER = re.compile(r"\s*[-+]?\d+(?:[.,]\d+)*\s*")
_SPREADSHEET_TEXT = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class Predictions:
    """One prediction for each line, or for each row of `table`."""

    predictions: list[Prediction]
    texts: list[str]
    table: Table | None
    labels: list[str]
    every_label: bool
    explained: bool

    def as_dicts(self) -> Iterator[dict[str, Any]]:
        for number, prediction in enumerate(self.predictions):
            result: dict[str, Any] = {"label": prediction.label, "probabilities": prediction.probabilities}
            if self.explained:
                result["features"] = prediction.features
            if self.table is not None:
                result["row"] = dict(zip(self.table.columns, self.table.rows[number], strict=True))
            yield result

    def as_lines(self) -> Iterator[str]:
        """Separated by tabs: the answers alone for lines, and the whole table for a table."""
        rows = (
            [self._header(), *self._rows()] if self.table is not None else map(self._answer, self.predictions)
        )
        for row in rows:
            yield "\t".join(_inert(text.as_line(cell).replace("\t", " ")) for cell in row) if any(row) else ""

    def write(self, path: Path) -> None:
        rows = [self._header(), *self._rows()]
        if format_suffix(path) in _SPREADSHEET_TEXT:
            rows = [list(map(_inert, row)) for row in rows]
        text.write_table(path, rows[0], rows[1:])

    def _header(self) -> list[str]:
        header = list(self.table.columns) if self.table is not None else ["text"]
        each = [f"p({label})" for label in self.labels if self.every_label]
        for name in ["predicted", "probability", *each, *["features"] * self.explained]:
            while name in header:  # The table is an earlier run's result.
                name += "_new"
            header.append(name)
        return header

    def _rows(self) -> Iterator[list[str]]:
        given = self.table.rows if self.table is not None else [[line] for line in self.texts]
        return ([*row, *self._answer(one)] for row, one in zip(given, self.predictions, strict=True))

    def _answer(self, prediction: Prediction) -> list[str]:
        shown = [prediction.label, *(self.labels if self.every_label else ())]
        figures = [f"{prediction.probabilities[label]:.4f}" if prediction.label else "" for label in shown]
        return [prediction.label, *figures, *[", ".join(prediction.features)] * self.explained]


def _inert(cell: str) -> str:
    return cell if _NUMBER.fullmatch(cell) else inert(cell)


def predict(
    model: StrPath,
    file: StrPath | None = None,
    *,
    out: StrPath | None = None,
    columns: Sequence[str] = (),
    every_label: bool = False,
    explain: int = 0,
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
) -> Predictions:
    """Label lines, a table's rows or standard input. `out` gets the table with the answers added."""
    path = None if file is None else Path(file)
    if out is not None:
        if path and path.exists() and Path(out).exists() and path.samefile(out):
            raise UlimiError(f"{out} is the input, which must stay as it is. Choose another --out.")
        store.check_export(out, model, overwrite)
    classifier = load(model, device=device, threads=threads)
    texts, table = read_texts(path, columns, encoding, usual=classifier.columns)
    result = Predictions(
        classifier.predict(texts, explain), texts, table, classifier.labels, every_label, explain > 0
    )
    if out is not None:
        result.write(Path(out))
    return result
