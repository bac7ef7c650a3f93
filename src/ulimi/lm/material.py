"""The text that a language model learns from, and the parts of it that are held out to make choices on."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ulimi.errors import UlimiError
from ulimi.jit import Array
from ulimi.lm.passage import Passage

logger = logging.getLogger(__name__)

FOLDS = 5
STRETCHES = 10  # Held-out lines come in runs, so that they are from other articles than the training lines.


class Fold(NamedTuple):
    train: Passage
    dev: Passage


@dataclass(frozen=True)
class Material:
    train: Passage
    dev: Passage | None = None
    donors: Sequence[Passage] = ()  # already respelt
    vocabulary: Sequence[str] = field(default=(), repr=False)  # fixed by the user

    def folds(self, words: int, seed: int, share: float = 1 / FOLDS) -> list[Fold]:
        """Enough for about `words` held-out words: dev if there is one, and else as many folds as that takes.

        There are none if the text is one line, however often repeated.
        """
        if self.dev:
            return [Fold(self.train, sample(self.dev, words))]
        share = min(share, words / self.train.words)
        start = np.random.default_rng(seed).integers(int(1 / share))
        places = (_places(len(self.train)) / share).astype(int)
        folds = []
        for number in range(min(FOLDS, math.ceil(words / (share * self.train.words) - 1e-6))):
            held = places == (start + number) % int(1 / share)
            dev = self.train.rows(np.flatnonzero(held))
            folds.append(Fold(without(self.train, dev.hashes), dev))
        return [fold for fold in folds if fold.train and fold.dev]


def sample(passage: Passage, words: int) -> Passage:
    """About `words` of it, in a few runs of lines from all over."""
    if passage.words <= words:
        return passage
    return passage.rows(np.flatnonzero(_places(len(passage)) < words / passage.words))


def without(passage: Passage, hashes: Array) -> Passage:
    return passage.rows(np.flatnonzero(~np.isin(passage.hashes, hashes))) if len(hashes) else passage


def kept_apart(passage: Passage, others: Passage, name: str) -> Passage:
    """`passage` without the lines of dev and of the excluded files, however they are cased or punctuated."""
    kept = without(passage, others.hashes)
    if not kept:
        raise UlimiError(f"Every line of {name} is also in --dev or --exclude. Keep those apart from it.")
    if len(kept) < len(passage):
        logger.info(f"Left out {len(passage) - len(kept):,} lines of {name} that are in --dev or --exclude.")
    return kept


def _places(lines: int) -> Array:
    """How far through its stretch each line is, from 0 to 1."""
    stretches = min(STRETCHES, max(lines // (2 * FOLDS), 1))
    return np.arange(lines) * stretches % lines / lines
