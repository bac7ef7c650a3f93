"""Choosing an n-gram model's units, order, discounts and mixture weights on held-out text."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ulimi.climbing import descend
from ulimi.jit import Array
from ulimi.lm.material import Fold
from ulimi.lm.ngram_parts import part_texts
from ulimi.lm.ngram_settings import NgramSettings
from ulimi.lm.passage import Passage
from ulimi.lm.unit_learning import UnitPlan
from ulimi.ngram.tuning import Evidence
from ulimi.stats import fit_weights

logger = logging.getLogger(__name__)

MERGES = (30, 100, 300, 1000, 3000, 10_000)
WORDS_FOR_MERGES = 50_000  # Below this letters usually win, so the search starts from them.
# Context stops helping at about this many letters.
REACH_IN_LETTERS, HIGHEST_TRIED = 20, 12
# Twice the n-grams must save this share of the bits.
PRICE_OF_DOUBLING = 0.002
# A donor must help the held-out lines by this many standard errors.
DONOR_SURENESS = 2.0
_LEAST_WEIGHT = 1e-4


@dataclass(frozen=True)
class Choice:
    """The lists have the target's model first, then each donor's. No discounts means KenLM's."""

    plan: UnitPlan
    order: int
    discounts: Sequence[Array | None] = (None,)
    weights: Sequence[float] = (1.0,)
    bpc: float | None = None
    cost: float = field(default=math.inf, repr=False)


@dataclass(frozen=True)
class Chooser:
    folds: Sequence[Fold]
    settings: NgramSettings
    tunes: bool
    vocabulary: Sequence[str]
    most_tokens_by_order: float  # Orders times tokens of the held-out trials that the final model can afford.

    def best(self, plan: UnitPlan, donors: Sequence[Passage] = (), near: Choice | None = None) -> Choice:
        """The best along a ladder of vocabulary sizes, if the size is free."""
        ladder = [plan]
        if plan.method in ("bpe", "unigram") and plan.size is None:
            letters = [replace(plan, method="char")] * (self.settings.units is None)
            ladder = [*letters, *(replace(plan, merges=merges) for merges in MERGES)]
        start = min(2, len(ladder) - 1) * (self.folds[0].train.words >= WORDS_FOR_MERGES)
        tried = cache(lambda one: self._try(one, donors))
        return tried(descend(ladder, ladder.index(near.plan) if near else start, lambda one: tried(one).cost))

    def _try(self, plan: UnitPlan, donors: Sequence[Passage]) -> Choice:
        gathered, line_starts, spelling, highest, at = [], [], 0.0, self.settings.order, 0
        for train, dev in self.folds:
            units = plan.learn([train, *donors], self.vocabulary)
            parts = part_texts(units, train, donors, self.settings.pool, plan.is_fixed(self.vocabulary))
            target, held = parts[0].ids, units.encode(dev)
            if highest is None:
                letters = train.characters.sum() / len(target)
                reach = min(
                    math.ceil(REACH_IN_LETTERS / letters) + 1, self.most_tokens_by_order / len(target)
                )
                highest = int(np.clip(reach, 3, HIGHEST_TRIED))
            gathered.append([part.evidence(highest, held.ids) for part in parts])
            spelling += float(units.spelling_bits(dev, held).sum())
            line_starts.append(at + held.line_starts)
            at += len(held.ids)
        assert highest is not None
        models = [Evidence.joined(folds) for folds in zip(*gathered, strict=True)]
        own_words = plan.method == "word" and not plan.is_fixed(self.vocabulary)
        characters = sum(int(fold.dev.characters.sum()) for fold in self.folds)

        @cache
        def at_order(order: int) -> Choice:
            discounts, weights, mixed = self._fit(models, order, np.concatenate(line_starts), own_words)
            bpc = float(spelling - np.log2(mixed).sum()) / characters
            stored = sum(
                model.sizes[:order].sum() for model, weight in zip(models, weights, strict=True) if weight
            )
            return Choice(
                plan, order, discounts, weights, bpc, bpc * (1 + PRICE_OF_DOUBLING * math.log2(stored))
            )

        orders = [self.settings.order] if self.settings.order else range(1, highest + 1)
        choice = at_order(descend(orders, len(orders) * 3 // 4, lambda order: at_order(order).cost))
        name = f"{plan.method} with {plan.merges:,} merges" if plan.merges else units.method
        logger.info(
            f"Held-out bits per character {choice.bpc:.4f}: {name}, order "
            f"{choice.order}{', with donors' * bool(donors)}"
        )
        return choice

    def _fit(
        self, models: Sequence[Evidence], order: int, line_starts: Array, own_words: bool
    ) -> tuple[list[Array | None], list[float], Array]:
        """Discounts, weights and the mixture's probabilities.

        A donor that does not clearly help gets no weight.
        """
        discounts = [model.tune(order) if self.tunes else None for model in models]
        each = np.array(
            [model.probabilities(order, one) for model, one in zip(models, discounts, strict=True)]
        )
        used = list(range(len(models)))

        def nats(chosen: list[int]) -> Array:
            return np.add.reduceat(np.log(fit_weights(each[chosen]) @ each[chosen]), line_starts)

        # A part that alone knows some words must stay, or they would have no probability.
        for donor in () if own_words else used[:0:-1]:
            others = [index for index in used if index != donor]
            gains = nats(used) - nats(others)
            if gains.mean() <= DONOR_SURENESS * gains.std() / math.sqrt(len(gains)):
                used = others
        weights = np.zeros(len(models))
        weights[used] = fit_weights(each[used])
        # In a mixture a model can be bolder, since the others cover for it.
        for index in used * 2 * (self.tunes and len(used) > 1):
            others = (weights @ each - weights[index] * each[index]) / weights[index]
            discounts[index] = models[index].tune(order, discounts[index], others)
            each[index] = models[index].probabilities(order, discounts[index])
            weights[used] = fit_weights(each[used])
        if own_words:
            weights = (weights + _LEAST_WEIGHT) / (weights + _LEAST_WEIGHT).sum()
        return discounts, weights.tolist(), weights @ each
