"""Training the linear classifier: its features, its checks on dev, and the choices that they make."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.sparse import csr_array

from ulimi.classify import features
from ulimi.classify.calibration import calibrate
from ulimi.classify.card import Fitted
from ulimi.classify.examples import Example, dev_folds
from ulimi.classify.features import Block, Counting, Floats
from ulimi.classify.learner import Learner, Rows
from ulimi.classify.linear import LinearScorer
from ulimi.classify.material import Material
from ulimi.classify.metrics import Scores
from ulimi.classify.settings import LinearSettings
from ulimi.errors import UlimiError

logger = logging.getLogger(__name__)

WORD_SHARES = (0.5, 0.2)  # Whole words say less where most are rare, as in isiXhosa.
FEW_TEXTS = 500
ENOUGH_DEV = 5000  # Cross-validation stops once it has scored this many texts.
FEWEST_UNLABELLED = 5  # For each label.
MOST_UNLABELLED_WORDS = 1_500_000
LEAST_AGREEMENT = 0.5  # Texts on the labels' subjects reach 0.65 and more, and others stay under 0.4.
PASSAGE_SENTENCES = 10
MOST_PASSAGES = 1000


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
    enough = settings.rounds and len(material.unlabelled) >= FEWEST_UNLABELLED * len(material.labels)
    train, unlabelled = material.train, _affordable(material.unlabelled) if enough else []
    translated = [row for row, example in enumerate(train) if example.translation]
    owners = np.array([*range(len(train)), *translated])  # The example behind each labelled row.
    texts = [example.text for example in train] + [train[row].translation for row in translated] + unlabelled
    min_texts = settings.min_texts or (2 if len(texts) > FEW_TEXTS else 1)
    counting = Counting(
        material.language, **settings.model_dump(include={one.name for one in fields(Counting)})
    )
    tallies = counting.tally(texts)
    blocks = [Block.learn(tally, min_texts) for tally in tallies.blocks]
    matrix, widths = features.weigh(blocks, tallies), [len(block.rarity) for block in blocks]
    if not sum(widths):
        raise UlimiError(f"No word occurs in {min_texts} or more texts. Check --text and min_texts.")
    neutral = None
    if second_language and not unlabelled:
        neutral = features.weigh(blocks, counting.tally(_passages(second_language)))
    learner = Learner(matrix, np.array(material.numbers(train))[owners], widths, seed, neutral)

    everything = np.arange(len(owners))
    if material.dev:
        held = features.weigh(blocks, counting.tally([example.text for example in material.dev]))
        dev = Dev([(everything, held)], material.dev)
    else:
        dev = _cross_validation(train, owners, matrix, settings.folds, seed)
    truth = np.array(material.numbers(dev.examples))
    rounds = settings.rounds if unlabelled else 0
    settings, logits = _choose(
        learner, dev, truth, settings.model_copy(update={"min_texts": min_texts, "rounds": 0})
    )
    model = learner.learn(everything, settings)
    if rounds:
        alone, settings = model, settings.model_copy(update={"rounds": rounds})
        model = learner.learn(everything, settings)
        if learner.agreement(alone, model) < LEAST_AGREEMENT:
            logger.warning(
                "Did not use the unlabelled texts: their guessed labels kept changing. "
                "They help when they are of the same kind and subjects as the texts to be classified."
            )
            return fit(material, settings.model_copy(update={"rounds": 0}), seed, second_language)
        logits = dev.logits(learner, settings)
    logger.info(f"Chosen for these texts: word_share={settings.word_share} min_texts={min_texts}")

    factor = calibrate(logits, truth).factor
    scorer = LinearScorer(counting, blocks, factor * model.weights, factor * model.bias)
    scores = Scores.of(
        [example.label for example in dev.examples], [material.labels[at] for at in logits.argmax(axis=1)]
    )
    origin = "given" if material.dev else "cross-validation"
    details = {"features": sum(widths), "unlabelled": len(unlabelled), "dev": origin}
    return Fitted(scorer, settings, scores, dev.examples, train, details)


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
    learner: Learner, dev: Dev, truth: Rows, settings: LinearSettings
) -> tuple[LinearSettings, Floats]:
    """The settings to train with, and their logits on dev."""
    shares = WORD_SHARES if settings.word_share is None else [settings.word_share]
    candidates = [settings.model_copy(update={"word_share": share}) for share in shares]
    tried = [(candidate, dev.logits(learner, candidate)) for candidate in candidates]
    # Likelihood tells two close models apart with far fewer texts than F1 can.
    return min(tried, key=lambda one: calibrate(one[1], truth).loss)


def _passages(sentences: Sequence[str]) -> list[str]:
    starts = range(0, len(sentences), max(PASSAGE_SENTENCES, len(sentences) // MOST_PASSAGES))
    return [" ".join(sentences[at : at + PASSAGE_SENTENCES]) for at in starts]


def _affordable(unlabelled: Sequence[str]) -> list[str]:
    step = 1 + sum(line.count(" ") + 1 for line in unlabelled) // MOST_UNLABELLED_WORDS
    if step > 1:
        logger.info(f"Learning from one in {step} of the {len(unlabelled):,} unlabelled texts.")
    return list(unlabelled[::step])
