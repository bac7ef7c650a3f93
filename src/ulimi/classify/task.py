"""Classification as a task for the training loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from ulimi.classify.metrics import Scores
from ulimi.classify.network import Batch, Ids
from ulimi.classify.neural import Reader, logits_of

CHECKED_TRAINING_TEXTS = 128
LEAD_SHARE = 0.3  # Of the crops, which begin at the text's beginning.


class Encoded(NamedTuple):
    texts: Sequence[Ids]
    labels: Ids


@dataclass
class ClassificationTask:
    train: Encoded
    translations: Sequence[Ids]  # Empty for one language.
    dev: Encoded
    labels: list[str]
    batch_texts: int
    crop: int | None = None  # Training reads a random stretch of this many words, or all of them.
    word_dropout: float = 0.0
    checked_training_texts: int = CHECKED_TRAINING_TEXTS
    # Each check's scores, by its figures, so that a slow model need not read dev again at the end.
    checked: dict[tuple[float, ...], Scores] = field(default_factory=dict)
    metric: str = "f1_weighted"
    higher_is_better: bool = True

    @property
    def steps_in_an_epoch(self) -> int:
        return math.ceil(len(self.train.labels) / self.batch_texts)

    def batches(self, random: np.random.Generator) -> list[Batch]:
        batches = []
        for rows in np.array_split(random.permutation(len(self.train.labels)), self.steps_in_an_epoch):
            # Both versions are cropped equally far along, so that they still say much the same.
            places = random.random(len(rows)) * (random.random(len(rows)) > LEAD_SHARE)
            texts, translations = (
                [
                    self._noisy(side[row], place, random)
                    for row, place in zip(rows, places, strict=True)
                    if side
                ]
                for side in (self.train.texts, self.translations)
            )
            batches.append(Batch(texts, translations, self.train.labels[rows]))
        return batches

    def _noisy(self, ids: Ids, place: float, random: np.random.Generator) -> Ids:
        kept, crop = ids[random.random(len(ids)) >= self.word_dropout], self.crop or len(ids)
        start = int(place * max(0, len(kept) - crop))
        return kept[start : start + crop] if len(kept) else ids

    def evaluate(self, model: Reader) -> dict[str, float]:
        """Dev's figures, each label's too, and accuracy on a sample of the training texts."""
        scores, loss = self.score(model, self.dev)
        step = math.ceil(len(self.train.labels) / self.checked_training_texts)
        trained = self.score(model, Encoded(self.train.texts[::step], self.train.labels[::step]))[0]
        figures = scores.figures() | {
            "cross_entropy": loss,
            "training_accuracy": trained.figures()["accuracy"],
        }
        for label, own in scores.classes().items():
            figures |= {
                f"precision:{label}": own.precision,
                f"recall:{label}": own.recall,
                f"f1:{label}": own.f1,
            }
        figures = {name: round(value, 4) for name, value in figures.items()}
        self.checked[tuple(figures.values())] = scores
        return figures

    def score(self, model: Reader, encoded: Encoded) -> tuple[Scores, float]:
        logits = logits_of(model, encoded.texts)
        loss = -log_softmax(logits, axis=1)[np.arange(len(logits)), encoded.labels].mean()
        true, said = (
            [self.labels[label] for label in side] for side in (encoded.labels, logits.argmax(axis=1))
        )
        return Scores.of(true, said, self.labels), float(loss)
