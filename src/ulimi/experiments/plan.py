"""From a recipe's steps to the calls that they stand for, each one checked."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError, unknown_name
from ulimi.experiments.families.base import Kind
from ulimi.experiments.kinds import KINDS
from ulimi.experiments.recipe import Keys, Recipe

MOST_POINTS = 1_000
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, eq=False)
class Call:
    """One step at one point of its grid, and of the grids of the steps that it reads."""

    step: str
    kind: str
    point: Keys
    arguments: Keys  # Paths are a `Path` for a person's file and an `Output` for an earlier call's.

    @property
    def inputs(self) -> list["Path | Output"]:
        values = (item for value in self.arguments.values() for item in _listed(value))
        return [value for value in values if isinstance(value, Path | Output)]


@dataclass(frozen=True)
class Output:
    call: Call
    file: str = ""  # Empty for the folder itself.


def plan(recipe: Recipe) -> list[Call]:
    """Every call, in order. Any mistake that can be seen without doing the work is raised here."""
    calls: dict[str, list[Call]] = {}
    for name in recipe.steps:
        try:
            calls[name] = list(_calls(recipe, name, calls))
        except UlimiError as error:
            raise UlimiError(f"{recipe.path}, step '{name}': {error}") from None
    return [call for step in calls.values() for call in step]


def each(value: Any, change: Callable[[Any], Any]) -> Any:
    """A changed value, or a list with each of its items changed."""
    return [change(item) for item in value] if isinstance(value, list) else change(value)


def _calls(recipe: Recipe, name: str, earlier: Mapping[str, list[Call]]) -> Iterator[Call]:
    keys = dict(recipe.steps[name])
    kind_name, grid = keys.pop("kind", None), keys.pop("grid", {})
    if kind_name is None:
        raise UlimiError(f'It has no kind. Add kind = "...", with one of: {", ".join(KINDS)}.')
    if str(kind_name) not in KINDS:
        raise unknown_name("kind of step", str(kind_name), KINDS)
    kind = KINDS[kind_name]
    changes = {
        key: each(value, partial(_from_here, kind, key)) for key, value in recipe.changes[name].items()
    }
    # A key of a corpus's grid, such as its name, only says which corpora a point is for.
    corpora = {key for step in earlier.values() for call in step if call.kind == "data" for key in call.point}
    pairing = corpora - kind.parameters.keys()
    for own in _points(kind, grid, changes):
        arguments = _placed(
            kind, keys, {key: value for key, value in (changes | own).items() if key not in pairing}
        )
        named = [word for word in _placeholders(arguments) if word in recipe.steps]
        for step in named:
            if step not in earlier:
                raise UlimiError(f"It reads '{step}', which does not come before it. Move that step up.")
        joins = [(own, {})] if kind.gathers else list(_joins(own, [earlier[step] for step in named]))
        if not joins:
            raise UlimiError(
                f"Its grid and those of {', '.join(named)} give different values to the same key. "
                "Give them the same values, or leave the key out of all but one."
            )
        for point, chosen in joins:
            filled = {key: _filled(value, point) for key, value in arguments.items()}
            checked = kind.checked(filled)
            sources = {step: [chosen[step]] if step in chosen else earlier[step] for step in named}
            for key, value in checked.items():
                if key in kind.paths:
                    paths = [
                        path
                        for item in _listed(value)
                        for path in (
                            _paths(item, sources, recipe, point) if kind.is_path(key, item) else [item]
                        )
                    ]
                    checked[key] = paths if isinstance(value, list) or kind.gathers else paths[0]
            yield Call(name, kind_name, point, checked)


def _from_here(kind: Kind, key: str, path: Any) -> Any:
    """A path in `--set` starts from the working folder, not from the recipe's."""
    is_own = isinstance(path, str) and kind.is_path(key, path) and not path.startswith("{")
    return str(_expanded(path).absolute()) if is_own else path


def _points(kind: Kind, grid: Any, changes: Keys) -> list[Keys]:
    """A table gives every combination of its lists, and a list of tables gives those of each in turn."""
    added = {key: value for key, value in changes.items() if isinstance(value, list)}
    added = {key: values for key, values in added.items() if not kind.takes_list(key)}
    points: list[Keys] = []
    for table in _listed(grid):
        if not isinstance(table, dict):
            raise UlimiError("Its grid should be a table of lists, such as grid = { seed = [1, 2] }.")
        axes = {key: _listed(changes.get(key, values)) for key, values in (table | added).items()}
        for values in _combinations(list(axes.values())):
            if (point := dict(zip(axes, values, strict=True))) not in points:
                points.append(point)
    if not points:
        raise UlimiError("Its grid has an empty list. Give each key at least one value.")
    return points


def _combinations(lists: list[list[Any]], most: int = MOST_POINTS) -> Iterator[tuple[Any, ...]]:
    if math.prod(map(len, lists)) > most:
        raise UlimiError(f"Its grid has more than {most:,} points. Give its keys fewer values.")
    return product(*lists)


def _placed(kind: Kind, keys: Keys, values: Keys) -> Keys:
    """A key of a grid or of `--set` is an argument, else a name to put in paths, else a setting."""
    arguments, named = dict(keys), _placeholders(keys)
    for key, value in values.items():
        if key not in kind.parameters and key in named:
            arguments = {name: _filled(old, {key: value}) for name, old in arguments.items()}
        elif key not in kind.parameters and "settings" in kind.parameters:
            settings = arguments.get("settings", {})
            arguments["settings"] = settings | {key: value} if isinstance(settings, dict) else settings
        else:
            arguments[key] = value
    return arguments


def _joins(own: Keys, steps: list[list[Call]]) -> Iterator[tuple[Keys, dict[str, Call]]]:
    """Each choice of one call from every step whose points agree wherever they share a key."""
    for calls in _combinations(steps, MOST_POINTS**2):
        points = [*(call.point for call in calls), own]
        joined = {key: value for point in points for key, value in point.items()}
        if all(joined[key] == value for point in points for key, value in point.items()):
            yield joined, {call.step: call for call in calls}


def _placeholders(arguments: Keys) -> list[str]:
    texts = (item for value in arguments.values() for item in _listed(value) if isinstance(item, str))
    return list(dict.fromkeys(word for text in texts for word in _PLACEHOLDER.findall(text)))


def _filled(value: Any, point: Keys) -> Any:
    def fill(item: Any) -> Any:
        if not isinstance(item, str):
            return item
        if (whole := _PLACEHOLDER.fullmatch(item)) and whole[1] in point:
            return point[whole[1]]
        return _PLACEHOLDER.sub(lambda found: str(point.get(found[1], found[0])), item)

    return each(value, fill)


def _paths(text: str, sources: Mapping[str, list[Call]], recipe: Recipe, point: Keys) -> list[Path | Output]:
    for word in _PLACEHOLDER.findall(text):
        if word not in sources:
            raise unknown_name("step or grid key", word, [*recipe.steps, *point])
    head, _, file = text.partition("/")
    if step := _PLACEHOLDER.fullmatch(head):
        for call in sources[step[1]]:
            files = KINDS[call.kind].files(call.arguments)
            if files and file not in files:
                raise unknown_name(f"file in {head} named", file, files)
        return [Output(call, file) for call in sources[step[1]]]
    path = recipe.path.parent / _expanded(text)
    if not path.exists():
        raise UlimiError(
            f"There is no file {path}. Paths start from the recipe's folder, or from a {{step}}."
        )
    return [path]


def _expanded(path: str) -> Path:
    with suppress(RuntimeError):  # A name may begin with ~ and be no one's home.
        return Path(path).expanduser()
    return Path(path)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
