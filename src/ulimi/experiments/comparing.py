"""`ulimi compare`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ulimi import store, text
from ulimi.experiments import report
from ulimi.experiments.report import Report
from ulimi.experiments.results import System, Trial, digest
from ulimi.experiments.tasks import task_of
from ulimi.text import Paths, StrPath

logger = logging.getLogger(__name__)


def compare(
    models: Paths,
    *,
    on: Paths,
    out: StrPath,
    source: str | None = None,
    target: str | None = None,
    beam: int = 5,
    columns: Sequence[str] = (),
    label: str | None = None,
    context: bool = False,
    title: str = "Models compared",
    credits: Sequence[str] = (),
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
) -> Report:
    """Score models on one test set, test each against the first, and write a report into `out`.

    `on` is plain files two by two, source then reference, or tables that hold both sides. For
    language models it is text, and for classifiers labelled tables.
    """
    folders, files = _named(text.path_list(models)), text.path_list(on)
    tasks = {name: task_of(folder) for name, folder in folders.items()}
    trial = Trial(files, (), source, target, encoding, beam, device, threads, columns, label, context)
    reading = {"from": source, "to": target, "text": columns, "label": label, "encoding": encoding}
    request = {
        "data": {"models": list(map(digest, folders.values())), "on": list(map(digest, files))},
        "models": list(folders),
        "settings": {**reading, "beam": beam, "context": context, "title": title},
    }
    inputs = [*folders.values(), *files]
    with store.build(out, kind="comparison", request=request, inputs=inputs, overwrite=overwrite) as job:
        if job.finished:
            logger.info("%s already compares these models on this text.", out)
            return Report(Path(out) / report.PAGE_FILE, **job.finished.details)
        test, systems = ", ".join(file.name for file in files), []
        for name, folder in folders.items():
            logger.info("Scoring %s.", name)
            systems.append(System(name, test, tasks[name].measure(folder, trial)))
        return report.write(job, Path(out), report.Heading(title, credits=credits), systems)


def _named(models: list[Path]) -> dict[str, Path]:
    """Each model under its folder's name, or under the path as given if two names are alike."""
    named = {model.resolve().name: model for model in models}
    return named if len(named) == len(models) else {model.as_posix(): model for model in models}
