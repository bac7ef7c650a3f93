"""The two kinds of step that only recipes have: scoring a model into a folder, and keeping the best."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.experiments.results import RESULT_FILE, Result, Trial, digest
from ulimi.experiments.tasks import merit, task_of
from ulimi.store.files import PARTIAL_PREFIX
from ulimi.text import Paths, StrPath

OUTPUT_FILE = "output.txt"


def evaluate(
    model: StrPath,
    *,
    on: Paths,
    out: StrPath,
    references: Paths = (),
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    beam: int = 5,
    columns: Sequence[str] = (),
    label: str | None = None,
    context: bool = False,
    adapt: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> None:
    """Write a model's `Result` on a test set, and its output line by line."""
    further = text.optional_paths(references)
    files = text.path_list(on)
    trial = Trial(
        files, further, source, target, encoding, beam, device, threads, columns, label, context, adapt
    )
    result = task_of(Path(model)).measure(Path(model), trial)
    request = {"data": {"model": result.model, "test": result.test_set}}
    with store.build(out, kind="evaluation", request=request, overwrite=True) as job:
        if not job.finished:
            (job.folder / RESULT_FILE).write_bytes(result.model_dump_json().encode())
            if result.outputs:
                text.write_lines(job.folder / OUTPUT_FILE, result.outputs)
            job.finish(scores={name: estimate.score for name, estimate in result.scores.items()})


def best(*, of: Paths, by: Paths, out: StrPath) -> None:
    """Copy whichever of the models `of` scores best in the evaluations `by`. A tie goes to the first."""
    models = {digest(folder): folder for folder in text.path_list(of)}
    folders = [folder for folder in text.path_list(by) if (folder / RESULT_FILE).exists()]
    results = [result for result in map(Result.read, folders) if result.model in models]
    if len({result.test_set for result in results}) != 1:
        raise UlimiError(
            "`by` must name steps of kind 'evaluate' that score the models `of` on one test set."
        )
    partial = Path(out).with_name(PARTIAL_PREFIX + Path(out).name)
    shutil.copytree(models[max(results, key=merit).model], partial, dirs_exist_ok=True)
    partial.rename(out)
