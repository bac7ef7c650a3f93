"""Texts in, a label and its probabilities for each out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Protocol, overload, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.text import StrPath, as_line

KIND = "classifier"
WEIGHTS_FILE = "weights.safetensors"
VOCABULARY_FILE = "vocabulary.json"
SEEN_FILE = "seen.safetensors"
TEXTS_AT_ONCE = 2000  # Bounds the memory that a large file's features take.


class Scorer(Protocol):
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, labels). A text's row does not depend on its neighbours."""

    def save(self, folder: Path) -> None: ...


@runtime_checkable
class Explainer(Protocol):
    def contributions(self, text: str, label: int) -> dict[str, float]: ...


@dataclass(frozen=True)
class Prediction:
    """A blank text has the label "" and no probabilities."""

    label: str
    probabilities: dict[str, float]  # From 0 to 1, the likeliest first.
    features: dict[str, float] = field(default_factory=dict)  # What spoke most for the label, if asked.


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    scorer: Scorer
    languages: Sequence[str] = ()
    columns: Sequence[str] = ()  # The text columns that training was given by name.

    @overload
    def predict(self, texts: str, explain: int = ...) -> Prediction: ...  # type: ignore[overload-overlap]

    @overload
    def predict(self, texts: Iterable[str], explain: int = ...) -> list[Prediction]: ...

    def predict(self, texts: str | Iterable[str], explain: int = 0) -> Prediction | list[Prediction]:
        """One prediction for each text, with the `explain` words or pairs of words that weighed most."""
        if isinstance(texts, str):
            return self.predict([texts], explain)[0]
        if explain and not isinstance(self.scorer, Explainer):
            raise UlimiError("Only a linear classifier can name its features. Leave out --explain.")
        remaining, predictions = map(as_line, texts), []
        while block := list(islice(remaining, TEXTS_AT_ONCE)):
            rows = softmax(self.scorer.logits(block))
            predictions += [self._prediction(*both, explain) for both in zip(block, rows, strict=True)]
        return predictions

    def _prediction(self, text: str, probabilities: NDArray[np.float64], explain: int) -> Prediction:
        if not text.strip():
            return Prediction("", {})
        order = np.argsort(-probabilities, kind="stable").tolist()
        features = {}
        if explain and isinstance(self.scorer, Explainer):
            parts = sorted(self.scorer.contributions(text, order[0]).items(), key=lambda part: -part[1])
            features = {name: weight for name, weight in parts[:explain] if weight > 0}
        ranked = {self.labels[label]: float(probabilities[label]) for label in order}
        return Prediction(self.labels[order[0]], ranked, features)


def softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)


def load(model: StrPath, *, device: str | None = None, threads: int | None = None) -> Classifier:
    """Open a classifier. `device` and `threads` are for a neural one, by default on the CPU."""
    folder = Path(model)
    manifest = store.read_manifest(folder, KIND)
    scorer: Scorer
    if manifest.settings["arch"] == "linear":
        from ulimi.classify.linear import LinearScorer

        scorer = LinearScorer.load(folder)
    elif "base" in manifest.details:
        from ulimi import pretrained

        pretrained.require_extra(model)
        from ulimi.classify.tuned import TunedScorer

        scorer = TunedScorer.load(folder, manifest, device, threads)
    else:
        from ulimi.classify.neural import NeuralScorer

        scorer = NeuralScorer.load(folder, manifest, device, threads)
    languages = [language for language in manifest.languages.values() if language]
    return Classifier(manifest.details["labels"], scorer, languages, manifest.details["columns"])
