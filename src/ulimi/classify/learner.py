"""The linear classifier's weights: a support vector machine and naive Bayes, summed into one matrix."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from ulimi.classify.features import Floats
from ulimi.classify.settings import LinearSettings

Rows = NDArray[np.intp]

MOST_TRUSTED = 0.8  # The share of the unlabelled texts that the last round learns from.
BAYES_SMOOTHING = 0.03
TINY = 1e-6


class Model(NamedTuple):
    weights: Floats  # (features, labels)
    bias: Floats

    def logits(self, matrix: csr_array) -> Floats:
        return matrix @ self.weights + self.bias

    def neutral_on(self, matrix: csr_array) -> "Model":
        """The nearest model that favours no label on these texts' mean.

        Translations lack most of a language's everyday words, and without this the few that they have
        tip every real text towards one label.
        """
        mean = np.asarray(matrix.mean(axis=0), np.float32)
        lean = mean @ self.weights + self.bias
        return Model(self.weights - np.outer(mean, lean - lean.mean()) / max(mean @ mean, TINY), self.bias)


@dataclass(frozen=True)
class Learner:
    """`matrix` has every text's features: first the rows that have `labels`, then the unlabelled ones."""

    matrix: csr_array
    labels: Rows
    widths: list[int]  # Of the words, the pairs and the n-grams.
    seed: int
    neutral: csr_array | None = None  # Texts in a second language, on any subject.

    def learn(self, rows: Rows, settings: LinearSettings) -> Model:
        """Each round adds more unlabelled texts, under the labels that the last model was surest of."""
        model, unlabelled = self._fit(rows, self.labels[rows], settings), len(self.labels)
        for done in range(1, settings.rounds + 1):
            logits = model.logits(self.matrix[unlabelled:])
            sure, guesses = _surest(logits, MOST_TRUSTED * done / settings.rounds)
            model = self._fit(
                np.append(rows, unlabelled + sure), np.append(self.labels[rows], guesses), settings
            )
        return model if self.neutral is None else model.neutral_on(self.neutral)

    def agreement(self, first: Model, last: Model) -> float:
        """How far two models' guesses for the unlabelled texts agree, from 0 for chance to 1."""
        unlabelled = self.matrix[len(self.labels) :]
        before, after = (_standardised(model.logits(unlabelled)).argmax(axis=1) for model in (first, last))
        chance = 1 / len(first.bias)
        return (float(np.mean(before == after)) - chance) / (1 - chance)

    def _fit(self, rows: Rows, labels: Rows, settings: LinearSettings) -> Model:
        shape = self.matrix.shape[1], self.labels.max() + 1
        model = Model(np.zeros(shape, np.float32), np.full(shape[1], -1, np.float32))
        present, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(present) == 1:  # A fold of a tiny table.
            model.bias[present] = 1
            return model
        balance = (sizes.mean() / sizes)[labels]  # Every label weighs the same.
        matrix, share = self.matrix[rows], settings.word_share or 0.0
        plain = np.repeat(np.sqrt([share / 2, share / 2, 1 - share], dtype=np.float32), self.widths)
        focused = plain * _leaning(matrix, labels, balance) ** settings.focus
        focused /= max(np.linalg.norm(matrix.data * focused[matrix.indices]) / np.sqrt(len(rows)), TINY)

        machine = LinearSVC(C=settings.cost, dual=True, tol=0.1, random_state=self.seed % 2**32)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(_scaled(matrix, focused), labels, sample_weight=balance)
        # For two labels it has one row, which speaks for the second.
        spread = np.eye(len(present)) if len(present) > 2 else np.array([[-1, 1]])
        weights = (machine.coef_ * focused).T @ spread
        if settings.bayes:
            votes = _bayes(_scaled(matrix, plain), labels, balance) * plain[:, None]
            weights += settings.bayes * votes * (matrix @ weights).std() / max((matrix @ votes).std(), TINY)
        model.weights[:, present], model.bias[present] = weights, machine.intercept_ @ spread
        return model


def _scaled(matrix: csr_array, scales: Floats) -> csr_array:
    return csr_array((matrix.data * scales[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)


def _bayes(matrix: csr_array, labels: Rows, balance: NDArray[np.float64]) -> Floats:
    """(features, labels), by complement naive Bayes (Rennie et al. 2003). An unseen feature has no vote."""
    votes = ComplementNB(alpha=BAYES_SMOOTHING).fit(matrix, labels, sample_weight=balance).feature_log_prob_
    return ((votes - votes.mean(axis=0)) * (matrix.sum(axis=0) > 0)).T


def _leaning(matrix: csr_array, labels: Rows, balance: NDArray[np.float64]) -> Floats:
    """For each feature, one minus its entropy over the labels: near 0 if they all have it alike."""
    members = (np.eye(labels.max() + 1)[labels] * balance[:, None]).astype(np.float32)
    holds = csr_array((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    holders = holds.T @ members + 0.5
    shares = holders / holders.sum(axis=1, keepdims=True)
    entropy = -(shares * np.log(shares)).sum(axis=1) / np.log(shares.shape[1], dtype=np.float32)
    return np.maximum(1 - entropy, 1e-3)


def _standardised(logits: Floats) -> Floats:
    """Without this, a label that starts ahead would swallow the rest."""
    return (logits - logits.mean(axis=0)) / np.maximum(logits.std(axis=0), TINY)


def _surest(logits: Floats, share: float) -> tuple[Rows, Rows]:
    """That share of each label's texts with the widest margins, and their labels."""
    standard = _standardised(logits)
    guesses, ordered = standard.argmax(axis=1), np.sort(standard, axis=1)
    order = np.argsort(ordered[:, -2] - ordered[:, -1], kind="stable")
    members = [order[guesses[order] == label] for label in range(logits.shape[1])]
    sure = np.concatenate([rows[: int(share * len(rows))] for rows in members])
    return sure, guesses[sure]
