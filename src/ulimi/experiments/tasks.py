"""How each kind of model is scored, and tested against another."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ulimi import mt, store, text
from ulimi.errors import UlimiError
from ulimi.experiments.results import Result, Trial, digest, training_log
from ulimi.mt import metrics
from ulimi.stats import Difference, Estimate

# As a reader knows them. A metric that is not here is shown by its key.
METRIC_NAMES = {"chrf": "chrF++", "bleu": "BLEU"}


class Task(NamedTuple):
    measure: Callable[[Path, Trial], Result]
    paired_test: Callable[[Result, Result], dict[str, Difference]]  # The first minus the second.
    higher_is_better: bool


def task_of(model: Path) -> Task:
    kind = store.read_manifest(model, verify=()).kind
    if kind not in TASKS:
        raise UlimiError(f"{model} is of kind '{kind}', which has no score. Give a {' or a '.join(TASKS)}.")
    return TASKS[kind]


def merit(result: Result) -> float:
    """The main score, signed so that more is better."""
    score = result.scores[result.metric].score
    return score if TASKS[result.kind].higher_is_better else -score


def _measure_translator(model: Path, trial: Trial) -> Result:
    manifest = store.read_manifest(model, verify=())
    source, target = manifest.languages["source"], manifest.languages["target"]
    pairs = text.read_pairs(
        trial.on, source=trial.source or source, target=trial.target or target, encoding=trial.encoding
    )
    search, device, threads = mt.Search(trial.beam), trial.device, trial.threads
    if not trial.references:
        both = zip(pairs.source, pairs.target, strict=True)
        scored = mt.evaluate(model, pairs=both, search=search, device=device, threads=threads)
    elif len(trial.on) == 2 and not text.is_table(trial.on[0]):
        targets = [trial.on[1], *trial.references]
        scored = mt.evaluate(
            model,
            trial.on[0],
            targets,
            search=search,
            encoding=trial.encoding,
            device=device,
            threads=threads,
        )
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


TASKS: dict[str, Task] = {"translator": Task(_measure_translator, _test_translators, True)}
