"""`ulimi run`. A call's folder is named by a fingerprint of its arguments and of what is in its inputs."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ulimi import store
from ulimi.errors import UlimiError, unknown_name
from ulimi.experiments import report
from ulimi.experiments.kinds import KINDS
from ulimi.experiments.plan import Call, Output, each, plan
from ulimi.experiments.recipe import read_recipe
from ulimi.experiments.report import Report, Row
from ulimi.experiments.results import RESULT_FILE, Result, System, digest, labelled
from ulimi.settings import Overrides
from ulimi.store.files import FINGERPRINT_PREFIX
from ulimi.text import StrPath

logger = logging.getLogger(__name__)

KIND = "experiment"
STEPS_FOLDER = "steps"
BUDGETS = ("minutes", "steps", "epochs")


def run(
    recipe: StrPath,
    *,
    out: StrPath,
    scale: str | None = None,
    settings: Overrides | None = None,
    dry_run: bool = False,
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
) -> Report:
    """Run the steps of a recipe that `out` does not yet hold, and write the report there.

    `recipe` is a TOML file or a shipped recipe's name. `settings` has keys such as `model.dropout`.
    With `dry_run` nothing is written, and the result only lists the steps.
    """
    read = read_recipe(recipe, scale, settings)
    calls, out = plan(read), Path(out)
    folders: dict[Call, Path] = {}

    def advance(call: Call) -> Row:
        try:
            return _advance(call, out, folders, None if dry_run else {"device": device, "threads": threads})
        except UlimiError as error:
            raise UlimiError(f"{read.path}, step '{call.step}': {error}") from None

    if dry_run:
        return Report(None, steps=list(map(advance, calls)))
    inputs = [read.path, *(path for call in calls for path in call.inputs if isinstance(path, Path))]
    with _holding(out, inputs, overwrite) as job:
        steps = []
        for number, call in enumerate(calls, 1):
            logger.info("[%d/%d] %s", number, len(calls), labelled(call.step, call.point))
            steps.append(advance(call))
        changes = [f"{key}={value}" for key, value in (settings or {}).items()]
        facts = {"Recipe": read.path.stem, "Scale": read.scale, "Changed": ", ".join(changes)}
        heading = report.Heading(read.title, read.about, facts, _credits(folders))
        return report.write(job, out, heading, list(_systems(folders)), steps)


def _advance(call: Call, out: Path, folders: dict[Call, Path], machine: Mapping[str, Any] | None) -> Row:
    """Make a call unless it is finished, and note its folder. Without a `machine`, only look."""
    budget = [f"{call.arguments[unit]:,} {unit}" for unit in BUDGETS if unit in call.arguments]
    preset = call.arguments.get("preset", "") if "steps" in KINDS[call.kind].parameters else ""
    allowed = " or ".join(budget) or (preset and f"as in {preset}")
    row = {"step": labelled(call.step, call.point), "kind": call.kind, "budget": allowed}
    if any(isinstance(path, Output) and path.call not in folders for path in call.inputs):
        return row | {"state": "to do", "folder": ""}
    arguments = {
        key: each(value, lambda item: _found(item, folders)) for key, value in call.arguments.items()
    }
    fingerprint = store.fingerprint([json.dumps(arguments, sort_keys=True, default=digest)])
    folder = out / STEPS_FOLDER / f"{call.kind}-{fingerprint.removeprefix(FINGERPRINT_PREFIX)}"
    if _is_finished(folder):
        state = "kept"
    elif machine is None:
        return row | {"state": "to do", "folder": ""}
    else:
        kind, state = KINDS[call.kind], "ran"
        taken = {key: value for key, value in machine.items() if key in kind.signature.parameters}
        kind.function(**arguments, **taken, out=folder)
    folders[call] = folder
    return row | {"state": state, "folder": folder.relative_to(out).as_posix()}


def _found(value: Any, folders: Mapping[Call, Path]) -> Any:
    if not isinstance(value, Output):
        return value
    folder = folders[value.call]
    if not (folder / value.file).exists():
        files = store.read_manifest(folder, verify=()).files
        raise unknown_name(f"file in {{{value.call.step}}} named", value.file, files)
    return folder / value.file


def _is_finished(folder: Path) -> bool:
    if not (folder / store.MANIFEST_FILE).exists():
        return False
    try:
        store.read_manifest(folder)
    except UlimiError:
        raise UlimiError(f"{folder} has been edited or damaged. Delete it, and it is made again.") from None
    return True


@contextmanager
def _holding(out: Path, inputs: list[Path], overwrite: bool) -> Iterator[store.Job]:
    """Locks `out` for the whole run. The report is its output, and each run writes that afresh."""
    while True:  # A second turn follows only if the first found a report that a kill left half published.
        ours = (out / store.MANIFEST_FILE).exists() and store.read_manifest(out, verify=()).kind == KIND
        with store.build(out, kind=KIND, request={}, inputs=inputs, overwrite=overwrite or ours) as job:
            if not job.finished:
                (job.scratch / "started").touch()  # After a kill, this shows whose the folder is.
                yield job
                return


def _systems(folders: Mapping[Call, Path]) -> Iterator[System]:
    """Each evaluation, named after the first call that made its model: `best` only copies one."""
    makers = {digest(folder): call for call, folder in reversed(list(folders.items()))}
    for call, folder in folders.items():
        if (folder / RESULT_FILE).exists():
            result = Result.read(folder)
            model = call.arguments["model"]
            maker = makers.get(result.model, call)
            if isinstance(model, Output) and not KINDS[model.call.kind].gathers:
                maker = model.call
            name = model.resolve().name if isinstance(model, Path) else maker.step
            # A grid may range over the models, or name a file by its step. The label needs neither.
            point = {
                key: value.rpartition("}/")[2] if isinstance(value, str) else value
                for key, value in (maker.point | call.point).items()
                if key != "model"
            }
            yield System(name, call.step, result, point)


def _credits(folders: Mapping[Call, Path]) -> list[str]:
    details = (store.read_manifest(folder, verify=()).details for folder in dict.fromkeys(folders.values()))
    return ["{name}: {credit}. Licence: {licence}.".format(**one) for one in details if "credit" in one]
