"""Classifiers and word vectors in recipes and reports."""

from pathlib import Path

from ulimi import classify, embed
from ulimi.classify import metrics
from ulimi.classify.classifier import KIND
from ulimi.classify.settings import Asked
from ulimi.embed.settings import PRESETS, AlignSettings, VectorSettings
from ulimi.experiments.families.base import Kind, Task
from ulimi.experiments.recipe import Keys
from ulimi.experiments.results import Result, Trial, digest, training_log
from ulimi.nn.settings import Budget
from ulimi.settings import preset_values
from ulimi.stats import Difference

METRIC_NAMES = metrics.NAMES | {"true_probability": "probability of the right label"}

_SIGNATURES = {
    "f1_weighted": "each label's F1, weighted by its number of texts",
    "f1_macro": "the mean of the labels' F1",
    "accuracy": "the share of texts labelled rightly",
}
_CLASSIFIER_PATHS = "files dev exclude unlabelled parallel lexicon translator to_labelled vectors"


def _check_classifier(arguments: Keys) -> None:
    budget = Budget(arguments["minutes"], arguments["steps"], arguments["epochs"])
    Asked.of(arguments["arch"], arguments["preset"], arguments["settings"], budget, arguments["base"])


def _check_vectors(arguments: Keys) -> None:
    VectorSettings.of(preset_values(arguments["preset"], PRESETS), arguments["settings"])


def _check_alignment(arguments: Keys) -> None:
    AlignSettings.of(arguments["settings"])


def _measure_classifier(model: Path, trial: Trial) -> Result:
    scored = classify.evaluate(
        model,
        trial.on,
        columns=trial.columns,
        label=trial.label,
        encoding=trial.encoding,
        device=trial.device,
        threads=trial.threads,
    )
    answers = list(zip(scored.predictions, scored.true, strict=True))
    return Result(
        kind=KIND,
        model=digest(model),
        scores=scored.estimates,
        signatures=_SIGNATURES,
        baseline=f"always '{scored.majority}'",
        baseline_scores=scored.majority_scores,
        seen=scored.seen,
        unseen_scores={name: scored.unseen[name] for name in metrics.NAMES} if scored.unseen else {},
        languages=(None, None),
        sources=scored.texts,
        references=[scored.true],
        outputs=[prediction.label for prediction in scored.predictions],
        line_scores=[100 * prediction.probabilities.get(true, 0.0) for prediction, true in answers],
        line_metric="true_probability",
        outputs_are_labels=True,
        log=training_log(model),
    )


def _test_classifiers(ours: Result, theirs: Result) -> dict[str, Difference]:
    return metrics.paired_test(ours.references[0], ours.outputs, theirs.outputs)


KINDS = {
    "classify.train": Kind(classify.train, _CLASSIFIER_PATHS.split(), _check_classifier),
    "embed.train": Kind(embed.train, ("files", "exclude"), _check_vectors),
    "embed.align": Kind(embed.align, ("first", "second", "lexicon", "parallel"), _check_alignment),
}
TASKS = {KIND: Task(_measure_classifier, _test_classifiers, True)}
