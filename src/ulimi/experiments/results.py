"""One model's result on one test set, in the form that reports take from every kind of model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.stats import Estimate
from ulimi.store.files import checksum

RESULT_FILE = "result.json"


@dataclass(frozen=True)
class Trial:
    """What to score a model on, and how."""

    on: Sequence[Path]
    references: Sequence[Path] = ()
    source: str | None = None
    target: str | None = None
    encoding: str | None = None
    beam: int = 5
    device: str | None = None
    threads: int | None = None
    columns: Sequence[str] = ()
    label: str | None = None
    context: bool = False
    adapt: bool = False


class Result(BaseModel):
    kind: str  # Of the model.
    model: str  # Its `digest`.
    scores: dict[str, Estimate]  # The first one ranks models.
    signatures: dict[str, str]
    baseline: str  # A trivial system, such as copying the source.
    baseline_scores: dict[str, float]
    seen: int  # Test lines that the model trained on,
    unseen_scores: dict[str, float]  # and its scores on the others, if there are both.
    languages: tuple[str | None, str | None]
    sources: list[str]
    references: list[list[str]]  # A language model has neither references nor outputs.
    outputs: list[str]
    line_scores: list[float]
    log: list[dict[str, Any]]  # Of its training.
    statistics: dict[str, list[list[float]]] = {}  # Each line's, for metrics that outputs do not determine.
    line_metric: str | None = None  # What `line_scores` are, if not the first score.
    outputs_are_labels: bool = False

    @property
    def test_set(self) -> str:
        return store.fingerprint([self.kind], self.sources, *self.references)

    @property
    def metric(self) -> str:
        return next(iter(self.scores))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / RESULT_FILE).read_bytes())


@dataclass(frozen=True)
class System:
    """A result, with the names that a report shows it under."""

    name: str
    test: str
    result: Result
    point: dict[str, Any] = field(default_factory=dict)  # Its place in a recipe's grid.

    @property
    def label(self) -> str:
        return labelled(self.name, self.point)


def labelled(name: str, point: dict[str, Any]) -> str:
    values = ", ".join(f"{key} {value}" for key, value in point.items())
    return f"{name}: {values}" if name and values else name or values


def training_log(model: Path) -> list[dict[str, Any]]:
    log = model / store.LOG_FILE
    return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


def digest(path: Path) -> str:
    """Stands for what is in a file or in a folder that Ulimi wrote, wherever it lies."""
    if (path / store.MANIFEST_FILE).is_file():  # It holds every other file's checksum.
        return store.fingerprint([checksum(path / store.MANIFEST_FILE)])
    if path.is_dir():
        raise UlimiError(f"{path} is a folder, and not a finished model. Name a model, or the files in it.")
    if not path.is_file():
        raise UlimiError(f"There is no file {path}. Check its name and folder.")
    return store.fingerprint([path.name, checksum(path)])  # The name gives its language and format.
