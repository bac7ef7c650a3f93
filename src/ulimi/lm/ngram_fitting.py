"""From text to an n-gram model, or to a mixture of the target's with its donors'."""

import logging
from dataclasses import replace
from typing import Any

from ulimi import ngram
from ulimi.errors import UlimiError
from ulimi.lm.fitted import Fitted
from ulimi.lm.material import Material, sample
from ulimi.lm.mixture import Mixture, Part
from ulimi.lm.model import LanguageModel
from ulimi.lm.ngram_choice import Choice, Chooser
from ulimi.lm.ngram_parts import part_texts
from ulimi.lm.ngram_settings import NgramSettings
from ulimi.lm.ngrams import Ngrams
from ulimi.lm.unit_learning import UnitPlan, known_units

logger = logging.getLogger(__name__)

HELD_OUT_WORDS = 30_000
TRIAL_WORDS = 1_500_000  # The best units and order change little beyond this, and trials would take minutes.
MOST_TOKENS_BY_ORDER = 2e8  # Keeps a chosen order's model within a few gigabytes.
ORDER_WITHOUT_TRIALS = 5


def fit(material: Material, settings: NgramSettings, plan: UnitPlan) -> Fitted:
    choice, alone = _choose(material, settings, plan)
    helps = any(choice.weights[1:])
    donors = material.donors if len(choice.weights) > 1 else ()
    units = choice.plan.learn([material.train, *donors], material.vocabulary)
    texts = part_texts(units, material.train, donors, settings.pool, plan.is_fixed(material.vocabulary))
    used_texts = {index: text for index, text in enumerate(texts) if choice.weights[index]}
    models = {
        index: ngram.estimate(
            text.count(choice.order), choice.order, discounts=choice.discounts[index], prune=settings.prune
        )
        for index, text in used_texts.items()
    }
    parts = [
        Part(Ngrams(models[index], plan.threads), choice.weights[index], text.own_ids)
        for index, text in used_texts.items()
    ]
    known = known_units(units, [text.ids for text in used_texts.values()], material.vocabulary)
    model = LanguageModel(
        units, Mixture(parts) if helps else parts[0].predictor, known, material.train.hashes
    )

    used = {"units": units.method, "vocabulary": len(units), "order": choice.order}
    used["discounts"] = "estimated" if choice.discounts[0] is None else "tuned"
    logger.info(f"Using {' '.join(f'{name}={value}' for name, value in used.items())}")
    scores: dict[str, Any] = {"dev_bpc": choice.bpc}
    if material.dev and not material.donors:
        scores["dev_bpc"] = model.evaluate_passage(material.dev).bpc
    if material.donors and alone.bpc and choice.bpc:
        scores |= {"dev_bpc_alone": alone.bpc, "donor_gain": 100 * (1 - choice.bpc / alone.bpc)}
    details = {
        "ngrams": [
            sum(len(one.levels[order].words) for one in models.values()) for order in range(choice.order)
        ],
        "discounts": [None if one is None else one.round(4).tolist() for one in choice.discounts],
    }
    weights = list(choice.weights[1:]) or [0.0] * len(material.donors)
    return Fitted(model, settings.model_dump() | used, scores, details, weights)


def _choose(material: Material, settings: NgramSettings, plan: UnitPlan) -> tuple[Choice, Choice]:
    """The best model, and the best without donors. They are the same if no donor helps."""
    free = settings.order is None or bool(material.donors)
    tunes = settings.discounts == "tuned" or (settings.discounts == "auto" and free)
    sized = plan.method not in ("bpe", "unigram") or plan.size is not None
    if settings.order and sized and not tunes and not material.donors:
        return Choice(plan, settings.order), Choice(plan, settings.order)

    trial = replace(material, train=sample(material.train, TRIAL_WORDS))
    folds = trial.folds(HELD_OUT_WORDS, plan.seed)
    if not folds:
        if material.donors:
            raise UlimiError("One line is too little to weigh a donor on. Give more lines, or a --dev file.")
        logger.info("There is too little text to hold any out, so nothing is tuned.")
        untried = replace(plan, method="char") if settings.units is None and not sized else plan
        return Choice(untried, settings.order or ORDER_WITHOUT_TRIALS), Choice(untried, 0)
    affordable = MOST_TOKENS_BY_ORDER * trial.train.words / material.train.words
    chooser = Chooser(folds, settings, tunes, material.vocabulary, affordable)
    alone = chooser.best(plan)
    if not material.donors:
        return alone, alone
    helped = chooser.best(plan, [sample(donor, TRIAL_WORDS) for donor in material.donors], alone)
    assert helped.bpc is not None and alone.bpc is not None
    return helped if any(helped.weights[1:]) and helped.bpc < alone.bpc else alone, alone
