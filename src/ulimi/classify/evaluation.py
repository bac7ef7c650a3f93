"""`ulimi classify eval`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ulimi import store, text
from ulimi.classify.classifier import KIND, SEEN_FILE, Prediction, load
from ulimi.classify.examples import examples_of, read_examples
from ulimi.classify.labels import listed, spellings
from ulimi.classify.metrics import NAMES, Scores
from ulimi.errors import UlimiError
from ulimi.stats import Estimate
from ulimi.text import StrPath
from ulimi.text.keys import line_hashes

Figures = dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    texts: list[str]
    true: list[str]
    predictions: list[Prediction]
    scores: Scores
    estimates: dict[str, Estimate]
    majority: str  # The commonest label in training,
    majority_scores: Figures  # and what always giving it scores.
    seen: int  # Texts that the model trained on,
    unseen: Figures | None  # and its scores on the others, if there are both.
    unknown_labels: list[str]  # The test set has them and the model does not.
    absent_labels: list[str]  # The reverse.
    shared: Figures | None  # If there are either: on the texts of shared labels, choosing among those alone.

    def as_dict(self) -> dict[str, Any]:
        return {
            **{name: estimate.score for name, estimate in self.estimates.items()},
            **{f"{name}_interval": estimate.interval for name, estimate in self.estimates.items()},
            "texts": len(self.texts),
            "classes": {label: own._asdict() for label, own in self.scores.classes().items()},
            "labels": self.scores.labels,
            "confusion": self.scores.confusion(),
            "majority": {"label": self.majority, **self.majority_scores},
            **{
                key: getattr(self, key)
                for key in ("seen", "unseen", "unknown_labels", "absent_labels", "shared")
            },
        }

    def summary(self) -> str:
        lines = [
            f"{NAMES[name]:<12} {one.score:5.1f}  (95%: {one.interval.low:.1f} to {one.interval.high:.1f})"
            f"   always '{self.majority}': {self.majority_scores[name]:.1f}"
            for name, one in self.estimates.items()
        ]
        width = max(map(len, self.scores.labels))
        numbers = "".join(f"{number:>6}" for number in range(1, len(self.scores.labels) + 1))
        lines += ["", f"{'':{width + 4}}precision recall     F1  texts   predicted as:{numbers}"]
        rows = zip(self.scores.classes().items(), self.scores.confusion(), strict=True)
        for number, ((label, own), counts) in enumerate(rows, 1):
            figures = f"{own.precision:9.1f}{own.recall:7.1f}{own.f1:7.1f}{own.support:7}"
            lines.append(
                f"{number:>2} {label:{width}} {figures}{'':16}{''.join(f'{count:6}' for count in counts)}"
            )
        lines += ["", f"The model trained on {self.seen:,} of the {len(self.texts):,} texts."]
        if self.unseen:
            lines.append(f"On the others: {_in_words(self.unseen)}.")
        if self.unknown_labels:
            lines.append(
                f"The model has no label {listed(self.unknown_labels)}, so those texts count as wrong."
            )
        if self.absent_labels:
            lines.append(f"No text here has the model's label {listed(self.absent_labels)}.")
        if self.shared:
            lines.append(f"On the {self.shared['texts']:,} texts of shared labels: {_in_words(self.shared)}.")
        return "\n".join(lines)


def evaluate(
    model: StrPath,
    tables: StrPath | Sequence[StrPath] = (),
    *,
    rows: Iterable[tuple[str, str]] | None = None,
    columns: Sequence[str] = (),
    label: str | None = None,
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score a classifier on labelled tables, or on `rows` of (text, label)."""
    classifier = load(model, device=device, threads=threads)
    details = store.read_manifest(model, KIND, verify=()).details
    if rows is None:
        examples = read_examples(text.path_list(tables), columns, label, encoding, usual=classifier.columns)
    else:
        examples = examples_of(rows)
    names = spellings((example.label for example in examples), preferred=classifier.labels)
    texts, true = [example.text for example in examples], [names[example.label] for example in examples]
    common = set(true) & set(classifier.labels)
    if not common:
        raise UlimiError(
            f"The test set has the labels {listed(sorted(set(true)))}, but the model has "
            f"{listed(classifier.labels)}. Name the right column with --label, or give both the same names."
        )
    predictions = classifier.predict(texts)
    said = [prediction.label for prediction in predictions]
    seen = np.isin(line_hashes(texts), safetensors.numpy.load(Path(model, SEEN_FILE).read_bytes())["texts"])

    def figures(rows: Sequence[int], answers: Sequence[str]) -> Figures:
        scores = Scores.of([true[row] for row in rows], [answers[row] for row in rows])
        return scores.figures() | {"texts": len(rows)}

    unknown, absent = sorted(set(true) - common), sorted(set(classifier.labels) - common)
    among_shared = [next(name for name in one.probabilities if name in common) for one in predictions]
    shared_rows = [row for row, name in enumerate(true) if name in common]
    scores = Scores.of(true, said)
    return Evaluation(
        texts=texts,
        true=true,
        predictions=predictions,
        scores=scores,
        estimates=scores.estimates(),
        majority=details["majority"],
        majority_scores=Scores.of(true, [details["majority"]] * len(true)).figures(),
        seen=int(seen.sum()),
        unseen=figures(np.flatnonzero(~seen).tolist(), said) if 0 < seen.sum() < len(seen) else None,
        unknown_labels=unknown,
        absent_labels=absent,
        shared=figures(shared_rows, among_shared) if unknown or absent else None,
    )


def _in_words(figures: Figures) -> str:
    return ", ".join(f"{shown} {figures[name]:.1f}" for name, shown in NAMES.items())
