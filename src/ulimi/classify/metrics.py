"""Accuracy and F1 in percent, as scikit-learn defines them, from counts that can be resampled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ulimi import stats
from ulimi.stats import Difference, Estimate, Floats


class ClassScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


def _ratio(part: Floats, whole: Floats) -> Floats:
    return 100 * part / np.maximum(whole, 1)


def _accuracy(sums: Floats) -> Floats:
    right, true, _ = np.split(sums, 3, axis=1)
    return _ratio(right.sum(axis=1), true.sum(axis=1))


def _f1_weighted(sums: Floats) -> Floats:
    right, true, said = np.split(sums, 3, axis=1)
    return (_ratio(2 * right, true + said) * true).sum(axis=1) / true.sum(axis=1)


def _f1_macro(sums: Floats) -> Floats:
    right, true, said = np.split(sums, 3, axis=1)
    return _ratio(2 * right, true + said).sum(axis=1) / np.count_nonzero(true + said, axis=1)


NAMES = {"f1_weighted": "Weighted F1", "f1_macro": "Macro F1", "accuracy": "Accuracy"}
METRICS = {"f1_weighted": _f1_weighted, "f1_macro": _f1_macro, "accuracy": _accuracy}


@dataclass(frozen=True)
class Scores:
    """Of the labels that are true or predicted at least once."""

    labels: list[str]
    counts: Floats  # (texts, 3 x labels): one-hot for a right answer, the true label and the predicted one.

    @classmethod
    def of(cls, true: Sequence[str], predicted: Sequence[str], labels: Sequence[str] = ()) -> Self:
        labels = sorted({*true, *predicted, *labels})
        numbers, one_hot = {label: at for at, label in enumerate(labels)}, np.eye(len(labels))
        wanted, said = (one_hot[[numbers[label] for label in side]] for side in (true, predicted))
        return cls(labels, np.hstack([wanted * said, wanted, said]))

    def figures(self) -> dict[str, float]:
        sums = self.counts.sum(axis=0, keepdims=True)
        return {name: float(metric(sums)[0]) for name, metric in METRICS.items()}

    def estimates(self) -> dict[str, Estimate]:
        return {name: stats.bootstrap(self.counts, metric) for name, metric in METRICS.items()}

    def classes(self) -> dict[str, ClassScores]:
        right, true, said = np.split(self.counts.sum(axis=0), 3)
        columns = _ratio(right, said), _ratio(right, true), _ratio(2 * right, true + said), true.astype(int)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return {label: ClassScores(*row) for label, row in zip(self.labels, rows, strict=True)}

    def confusion(self) -> list[list[int]]:
        """A row for each true label and a column for each predicted one."""
        _, true, said = np.split(self.counts, 3, axis=1)
        return (true.T @ said).astype(int).tolist()


def paired_test(true: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> dict[str, Difference]:
    """Each of our scores minus theirs."""
    first, second = Scores.of(true, ours, theirs).counts, Scores.of(true, theirs, ours).counts
    return {name: stats.paired_bootstrap(first, second, metric) for name, metric in METRICS.items()}
