"""Training the linear classifier: its features, its checks on dev, and the choices that they make."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ulimi.classify.calibration import Calibration, calibrate
from ulimi.classify.card import Fitted
from ulimi.classify.examples import Example, dev_folds
from ulimi.classify.features import Counting, Features, Floats
from ulimi.classify.learner import Learner, Rows
from ulimi.classify.linear import LinearScorer
from ulimi.classify.material import Material
from ulimi.classify.metrics import Scores
from ulimi.classify.settings import LinearSettings

logger = logging.getLogger(__name__)

WORD_SHARES = (0.5, 0.2)  # Whole words say less where most are rare, as in isiXhosa.
FEW_TEXTS = 500
ENOUGH_DEV = 5000  # Cross-validation stops once it has scored this many texts.
FEWEST_UNLABELLED = 5  # For each label.
MOST_UNLABELLED_WORDS = 1_500_000
LEAST_AGREEMENT = 0.5  # Texts on the labels' subjects reach 0.6 and more, and others stay under 0.4.
PASSAGE_SENTENCES = 10
MOST_PASSAGES = 1000
_COUNTING = {field.name for field in fields(Counting)}


@dataclass(frozen=True)
class Dev:
    """Each split is the rows to learn from and the features to check on: `examples`, in order."""

    splits: list[tuple[Rows, csr_array]]
    examples: Sequence[Example]

    def logits(self, learner: Learner, settings: LinearSettings) -> Floats:
        return np.concatenate([learner.learn(rows, settings).logits(held) for rows, held in self.splits])


def fit(
    material: Material, settings: LinearSettings, seed: int, second_language: Sequence[str] = ()
) -> Fitted:
    """`second_language` is sentences in that language, on any subject."""
    train, rounds = material.train, settings.rounds
    unlabelled = _usable(material.unlabelled, len(material.labels)) if rounds else []
    translated = [row for row, example in enumerate(train) if example.translation]
    owners = np.array([*range(len(train)), *translated])  # The example behind each labelled row.
    texts = [example.text for example in train] + [train[row].translation for row in translated] + unlabelled
    min_texts = settings.min_texts or (2 if len(texts) > FEW_TEXTS else 1)
    counting = Counting(material.language, **settings.model_dump(include=_COUNTING))
    features, matrix = Features.learn(texts, counting, min_texts)
    neutral = features.weigh(_passages(second_language)) if second_language and not unlabelled else None
    learner = Learner(matrix, np.array(material.numbers(train))[owners], features.widths, seed, neutral)

    everything = np.arange(len(owners))
    if material.dev:
        dev = Dev([(everything, features.weigh([example.text for example in material.dev]))], material.dev)
    else:
        dev = _cross_validation(train, owners, matrix, settings.folds, seed)
    truth = np.array(material.numbers(dev.examples))
    supervised = settings.model_copy(update={"min_texts": min_texts, "rounds": 0})
    sizes = np.bincount(material.numbers(train), minlength=len(material.labels))
    if second_language or translated:  # Dev cannot tell how far to lean in a language that it may lack.
        sizes = np.ones_like(sizes)
    calibrated = partial(calibrate, labels=truth, sizes=sizes)
    chosen, logits = _choose(learner, dev, calibrated, supervised)
    model = learner.learn(everything, chosen)
    if unlabelled:
        chosen = chosen.model_copy(update={"rounds": rounds})
        alone, model = model, learner.learn(everything, chosen)
        if learner.agreement(alone, model) < LEAST_AGREEMENT:
            logger.warning(
                "Did not use the unlabelled texts: their guessed labels kept changing. "
                "They help when they are of the same kind and subjects as the texts to be classified."
            )
            return fit(replace(material, unlabelled=[]), settings, seed, second_language)
        logits = dev.logits(learner, chosen)
    logger.info(f"Chosen for these texts: word_share={chosen.word_share} min_texts={min_texts}")

    factor, offsets, _ = calibrated(logits)
    scorer = LinearScorer(features, factor * model.weights, factor * model.bias + offsets)
    said = [material.labels[label] for label in (factor * logits + offsets).argmax(axis=1)]
    scores = Scores.of([example.label for example in dev.examples], said)
    origin = "given" if material.dev else "cross-validation"
    details = {"features": sum(features.widths), "unlabelled": len(unlabelled), "dev": origin}
    return Fitted(scorer, chosen, scores, dev.examples, train, details)


def _cross_validation(
    train: Sequence[Example], owners: Rows, matrix: csr_array, count: int, seed: int
) -> Dev:
    """A text's translation is held out with it."""
    folds = dev_folds(train, count, seed)
    splits, examples = [], list[Example]()
    for fold in range(folds.max() + 1):
        if len(examples) < ENOUGH_DEV:
            rows = np.flatnonzero(folds == fold)
            splits.append((np.flatnonzero(folds[owners] != fold), matrix[rows]))
            examples += [train[row] for row in rows.tolist()]
    return Dev(splits, examples)


def _choose(
    learner: Learner, dev: Dev, calibrated: Callable[[Floats], Calibration], settings: LinearSettings
) -> tuple[LinearSettings, Floats]:
    """The settings to train with, and their logits on dev."""
    shares = WORD_SHARES if settings.word_share is None else [settings.word_share]
    candidates = [settings.model_copy(update={"word_share": share}) for share in shares]
    tried = [(candidate, dev.logits(learner, candidate)) for candidate in candidates]
    # Likelihood tells two close models apart with far fewer texts than F1 can.
    return min(tried, key=lambda one: calibrated(one[1]).loss)


def _passages(sentences: Sequence[str]) -> list[str]:
    starts = range(0, len(sentences), max(PASSAGE_SENTENCES, len(sentences) // MOST_PASSAGES))
    return [" ".join(sentences[at : at + PASSAGE_SENTENCES]) for at in starts]


def _usable(unlabelled: Sequence[str], labels: int) -> list[str]:
    if 0 < len(unlabelled) < FEWEST_UNLABELLED * labels:
        logger.warning(f"Did not use the unlabelled texts: {len(unlabelled)} are too few to learn from.")
        return []
    step = 1 + sum(line.count(" ") + 1 for line in unlabelled) // MOST_UNLABELLED_WORDS
    if step > 1:
        logger.info(f"Learning from one in {step} of the {len(unlabelled):,} unlabelled texts.")
    return list(unlabelled[::step])
