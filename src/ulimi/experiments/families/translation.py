"""Translators in recipes and reports."""

from pathlib import Path
from typing import Any

from ulimi import mt, store, text
from ulimi.errors import UlimiError
from ulimi.experiments.families.base import Kind, Task
from ulimi.experiments.recipe import Keys
from ulimi.experiments.results import Result, Trial, digest, training_log
from ulimi.mt import metrics
from ulimi.mt.directions import directions_of
from ulimi.stats import Difference, Estimate

METRIC_NAMES = {"chrf": "chrF++", "bleu": "BLEU"}
_PATHS = ("files", "dev", "exclude", "mono", "mono_source", "init", "backward")


def _check_translator(arguments: Keys) -> None:
    # These import PyTorch, which other recipes should not wait for.
    from ulimi.mt.plan import Asked, check_rounds
    from ulimi.nn.settings import Budget

    budget = Budget(arguments["minutes"], arguments["steps"], arguments["epochs"])
    Asked.of(
        arguments["arch"],
        arguments["preset"],
        arguments["settings"],
        arguments["clean"],
        budget,
        arguments["base"],
        arguments["like"],
    )
    check_rounds(*(arguments[name] for name in ("mono", "mono_source", "rounds", "mono_limit", "backward")))


def _measure_translator(model: Path, trial: Trial) -> Result:
    manifest = store.read_manifest(model, verify=())
    # A side with several languages is a list, and the files then say which is meant.
    source, target = (one if isinstance(one, str) else None for one in manifest.languages.values())
    pairs = text.read_pairs(
        trial.on, source=trial.source or source, target=trial.target or target, encoding=trial.encoding
    )
    how: dict[str, Any] = {"search": mt.Search(trial.beam), "device": trial.device, "threads": trial.threads}
    if len(directions_of(manifest)) > 1:
        how |= {"from_": pairs.source_language, "to": pairs.target_language}
    if not trial.references:
        both = zip(pairs.source, pairs.target, strict=True)
        scored = mt.evaluate(model, pairs=both, **how)
    elif len(trial.on) == 2 and not text.is_table(trial.on[0]):
        targets = [trial.on[1], *trial.references]
        scored = mt.evaluate(model, trial.on[0], targets, encoding=trial.encoding, **how)
    else:
        raise UlimiError("With further references, `on` must be two plain files: a source and a reference.")
    return Result(
        kind=manifest.kind,
        model=digest(model),
        scores={
            "chrf": Estimate(scored.chrf, scored.chrf_interval),
            "bleu": Estimate(scored.bleu, scored.bleu_interval),
        },
        signatures={"chrf": scored.chrf_signature, "bleu": scored.bleu_signature},
        baseline="copying the source",
        baseline_scores={"chrf": scored.copy_chrf, "bleu": scored.copy_bleu},
        seen=scored.seen,
        unseen_scores={"chrf": scored.unseen.chrf, "bleu": scored.unseen.bleu} if scored.unseen else {},
        languages=(pairs.source_language, pairs.target_language),
        sources=scored.sources,
        references=scored.references,
        outputs=scored.translations,
        line_scores=metrics.line_chrf(scored.translations, scored.references),
        log=training_log(model),
    )


def _test_translators(ours: Result, theirs: Result) -> dict[str, Difference]:
    test = metrics.score_lines(ours.outputs, ours.references, against=theirs.outputs).comparison
    assert test is not None
    return {
        "chrf": Difference(test.chrf_difference, test.chrf_interval, test.chrf_p_value),
        "bleu": Difference(test.bleu_difference, test.bleu_interval, test.bleu_p_value),
    }


KINDS = {"mt.train": Kind(mt.train, _PATHS, _check_translator)}
TASKS = {"translator": Task(_measure_translator, _test_translators, True)}
