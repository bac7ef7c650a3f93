"""A classifier's figures for each label, as rows: on a test set, and on dev as training went on."""

from collections.abc import Iterator, Sequence
from typing import Any

from ulimi.classify.metrics import Scores
from ulimi.experiments.results import System, labelled

Row = dict[str, Any]

CHECKS_SHOWN = 5


def first_seeds(systems: Sequence[System]) -> list[System]:
    """The classifiers, with the first of the runs that differ only in their seed standing for them all."""
    firsts: dict[str, System] = {}
    for system in systems:
        if system.result.outputs_are_labels:
            others = {key: value for key, value in system.point.items() if key != "seed"}
            firsts.setdefault(labelled(system.name, others), system)
    return list(firsts.values())


def class_scores(systems: Sequence[System]) -> Iterator[Row]:
    for system, scores in _scored(systems):
        for label, own in scores.classes().items():
            yield {"system": system.label, "label": label, **own._asdict()}


def confusion(systems: Sequence[System]) -> Iterator[Row]:
    for system, scores in _scored(systems):
        for label, counts in zip(scores.labels, scores.confusion(), strict=True):
            for predicted, count in zip(scores.labels, counts, strict=True):
                yield {"system": system.label, "label": label, "predicted": predicted, "texts": count}


def by_epoch(curves: Sequence[Row], systems: Sequence[System]) -> Iterator[Row]:
    """Each label's precision, recall and F1 at a few evenly spaced checks, the last among them."""
    for system in first_seeds(systems):
        own = [row for row in curves if row["system"] == system.label and "label" in row]
        steps = list(dict.fromkeys(row["step"] for row in own))
        places = {-(-len(steps) * part // CHECKS_SHOWN) - 1 for part in range(1, CHECKS_SHOWN + 1)}
        shown = {step for place, step in enumerate(steps) if place in places}
        yield from (row for row in own if row["step"] in shown)


def _scored(systems: Sequence[System]) -> Iterator[tuple[System, Scores]]:
    for system in systems:
        if system.result.outputs_are_labels:
            yield system, Scores.of(system.result.references[0], system.result.outputs)
