"""How each kind of model is scored, and tested against another."""

from pathlib import Path

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.experiments.families import FAMILIES
from ulimi.experiments.families.base import Task
from ulimi.experiments.results import Result

TASKS: dict[str, Task] = {kind: task for family in FAMILIES for kind, task in family.TASKS.items()}
# As a reader knows them. A metric that is not here is shown by its key.
METRIC_NAMES: dict[str, str] = {key: name for family in FAMILIES for key, name in family.METRIC_NAMES.items()}


def decimals(metric: str) -> int:
    """Bits per character differ in the third place; percentages and perplexities do not."""
    return 3 if metric == "bpc" else 2


def task_of(model: Path) -> Task:
    kind = store.read_manifest(model, verify=()).kind
    if kind not in TASKS:
        raise UlimiError(f"{model} is of kind '{kind}', which has no score. Give a {' or a '.join(TASKS)}.")
    return TASKS[kind]


def merit(result: Result) -> float:
    """The main score, signed so that more is better."""
    score = result.scores[result.metric].score
    return score if TASKS[result.kind].higher_is_better else -score
