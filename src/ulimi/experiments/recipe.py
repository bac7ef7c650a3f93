"""From a recipe's file, a scale and `--set` to a table of keys for each step."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ulimi.errors import UlimiError, unknown_name
from ulimi.settings import Overrides
from ulimi.text import StrPath
from ulimi.text.files import read_text

SHIPPED = Path(__file__).parent / "recipes"

Keys = dict[str, Any]


class _File(BaseModel):
    model_config = ConfigDict(strict=True)

    title: str = ""
    about: str = ""
    steps: dict[str, Keys] = {}
    scales: dict[str, dict[str, Keys]] = {}


@dataclass(frozen=True)
class Recipe:
    path: Path
    title: str
    about: str
    scale: str | None
    steps: dict[str, Keys]
    changes: dict[str, Keys]  # What `--set` asks of each step.


def recipes() -> dict[str, Path]:
    """The recipes that ship with Ulimi, by name."""
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def read_recipe(recipe: StrPath, scale: str | None = None, settings: Overrides | None = None) -> Recipe:
    """A file, or a shipped recipe by name. The default scale is the first in it."""
    path = _find(recipe)
    file = _parse(path)
    if scale is not None and scale not in file.scales:
        if not file.scales:
            raise UlimiError(f"{path} has no scales. Leave out --scale.")
        raise unknown_name("scale", scale, file.scales)
    scale = scale or next(iter(file.scales), None)
    steps = dict(file.steps)
    for name, keys in (file.scales[scale] if scale else {}).items():
        if name not in steps and "kind" not in keys:
            raise UlimiError(f"{path}, scale '{scale}': {unknown_name('step', name, steps)}")
        steps[name] = _overlaid(steps.get(name, {}), keys)
    if not steps:
        raise UlimiError(f"{path} has no steps. Add a table such as [steps.model], with a kind.")
    for name in steps:
        if not re.fullmatch(r"\w+", name):
            raise UlimiError(f"{path}: rename the step '{name}', using only letters, digits and _.")
    return Recipe(path, file.title or path.stem, file.about, scale, steps, _changes(settings or {}, steps))


def _find(recipe: StrPath) -> Path:
    path, shipped = Path(recipe), recipes()
    # A name comes first: it is also the likeliest name for the output folder.
    if str(recipe) in shipped:
        return shipped[str(recipe)]
    if path.exists() or path.suffix or len(path.parts) > 1:
        return path
    raise unknown_name("recipe", str(recipe), shipped)


def _parse(path: Path) -> _File:
    try:
        content = tomllib.loads(read_text(path, None))
        for key in content.keys() - _File.model_fields.keys():
            raise UlimiError(f"{path}: {unknown_name('key', key, _File.model_fields)}")
        return _File(**content)
    except tomllib.TOMLDecodeError as error:
        raise UlimiError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    except RecursionError:
        raise UlimiError(f"{path} is nested too deeply to be a recipe. Check its brackets.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        wanted = "text in quotes" if problem["type"] == "string_type" else "a table, such as [steps.model]"
        raise UlimiError(f"{path}: {'.'.join(map(str, problem['loc']))} should be {wanted}.") from None


def _overlaid(keys: Keys, scaled: Keys) -> Keys:
    """A scale's keys replace a step's, except `settings`, which add up."""
    both = keys.get("settings"), scaled.get("settings")
    if isinstance(both[0], dict) and isinstance(both[1], dict):
        return keys | scaled | {"settings": both[0] | both[1]}
    return keys | scaled


def _changes(settings: Overrides, steps: Mapping[str, Keys]) -> dict[str, Keys]:
    changes: dict[str, Keys] = {name: {} for name in steps}
    for target, value in settings.items():
        name, dot, key = target.partition(".")
        if not dot:
            raise UlimiError(
                f"--set {target} names no step. Write STEP.{target}, with one of: {', '.join(steps)}."
            )
        if name not in steps:
            raise unknown_name("step", name, steps)
        changes[name][key.removeprefix("settings.")] = _typed(value)
    return changes


def _typed(value: Any) -> Any:
    """What was typed is read as TOML, in which a bare word would need quotes."""
    try:
        return tomllib.loads(f"value = {value}")["value"] if isinstance(value, str) else value
    except tomllib.TOMLDecodeError:
        return value
