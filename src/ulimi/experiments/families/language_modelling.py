"""Language models in recipes and reports."""

from pathlib import Path

import numpy as np

from ulimi import lm, segment, stats
from ulimi.errors import UlimiError
from ulimi.experiments.families.base import Kind, Task
from ulimi.experiments.recipe import Keys
from ulimi.experiments.results import Result, Trial, digest, training_log
from ulimi.lm import evaluation
from ulimi.lm.donors.donor import RULE_NAMES
from ulimi.lm.model import KIND
from ulimi.lm.passage import read_passage
from ulimi.lm.plan import Asked
from ulimi.nn.settings import Budget
from ulimi.stats import Difference

# For each figure, its name and its signature.
_FIGURES = {
    "bpc": (
        "bits per character",
        "all bits, with line ends and the spelling of unknown words, over code points",
    ),
    "perplexity_known": (
        "perplexity",
        "of known words and line ends; it compares only at equal vocabularies",
    ),
    "unit_perplexity": (
        "unit perplexity",
        "of each unit and line end; it compares only between equal vocabularies",
    ),
    "unit_oov_rate": ("unknown units", "the percentage of units that training never met"),
    "coverage_2": ("bigram coverage", "the percentage of the text's bigrams of units that the model stores"),
    "coverage_3": ("trigram coverage", "the same of its trigrams"),
}
METRIC_NAMES = {key: name for key, (name, _) in _FIGURES.items()}


def _check_training(arguments: Keys) -> None:
    given = {name: arguments[name] for name in ("units", "order") if arguments[name] is not None}
    budget = Budget(arguments["minutes"], arguments["steps"], arguments["epochs"])
    Asked.of(
        arguments["arch"],
        arguments["preset"],
        given | (arguments["settings"] or {}),
        budget,
        bool(arguments["init"]),
    )


def _measure(model: Path, trial: Trial) -> Result:
    loaded = lm.load(model, device=trial.device, threads=trial.threads)
    passage = read_passage(trial.on, None, columns=trial.columns, encoding=trial.encoding)
    scored = loaded.evaluate_passage(passage, trial.context, trial.adapt)
    if scored.bpc is None:
        raise UlimiError(
            f"{model} cannot spell out every text, so it has no bits per character to be compared by. "
            "Score it with `ulimi lm eval`."
        )
    table = {name: scored.statistics[name] for name in _FIGURES if name in scored.statistics}
    manner = "; lines read in order" * (trial.context or trial.adapt) + ", adapting to them" * trial.adapt
    return Result(
        kind=KIND,
        model=digest(model),
        scores={name: stats.bootstrap(rows, evaluation.metric(name)) for name, rows in table.items()},
        signatures={name: _FIGURES[name][1] + manner * (name == "bpc") for name in table},
        baseline="letter frequencies",
        baseline_scores={"bpc": scored.baseline_bpc},
        seen=scored.seen,
        unseen_scores={"bpc": scored.unseen_bpc} if scored.unseen_bpc else {},
        languages=(passage.language, passage.language),
        sources=passage.lines,
        references=[],
        outputs=[],
        line_scores=evaluation.ratio(table["bpc"]).tolist(),
        log=training_log(model),
        statistics={name: np.round(rows, 3).tolist() for name, rows in table.items()},
    )


def _test(ours: Result, theirs: Result) -> dict[str, Difference]:
    """Only bits per character mean the same for any two models."""
    return {"bpc": stats.paired_bootstrap(ours.statistics["bpc"], theirs.statistics["bpc"], evaluation.ratio)}


KINDS = {
    "lm.train": Kind(
        lm.train,
        ("files", "dev", "exclude", "donors", "rules", "units", "vocab", "init"),
        _check_training,
        names={"units": segment.METHODS, "rules": RULE_NAMES},
    ),
    "lm.mix": Kind(lm.mix, ("models", "dev")),
}
TASKS = {KIND: Task(_measure, _test, False)}
