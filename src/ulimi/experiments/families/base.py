"""The two things that a family defines: kinds of step, and tasks."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ulimi.errors import UlimiError, unknown_name
from ulimi.experiments.recipe import Keys
from ulimi.experiments.results import Result, Trial
from ulimi.stats import Difference

# The runner gives these, or they hold text in memory.
_NOT_FOR_RECIPES = {
    "out",
    "overwrite",
    "device",
    "threads",
    "lines",
    "pairs",
    "dev_pairs",
    "dev_lines",
    "rows",
}


@dataclass(frozen=True)
class Kind:
    function: Callable[..., object]
    paths: Collection[str] = ()  # The arguments that name files or folders.
    check: Callable[[Keys], object] = lambda arguments: None  # Raises what types alone cannot show.
    files: Callable[[Keys], Collection[str]] = lambda arguments: ()  # What it writes, if known beforehand.
    gathers: bool = False  # Whether one call reads every point of the earlier steps' grids.
    # What such an argument takes besides paths.
    names: Mapping[str, Collection[str]] = field(default_factory=dict)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, eval_str=True)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return {name: one for name, one in self.signature.parameters.items() if name not in _NOT_FOR_RECIPES}

    def is_path(self, name: str, value: object) -> bool:
        return name in self.paths and value not in self.names.get(name, ())

    def takes_list(self, name: str) -> bool:
        return name in self.parameters and "Sequence" in str(self.parameters[name].annotation)

    def checked(self, arguments: Keys) -> Keys:
        """The arguments without those left at their defaults, so that spelling one out reruns nothing."""
        for name in arguments.keys() - self.parameters.keys():
            raise unknown_name("key", name, [*self.parameters, "kind", "grid"])
        for name, parameter in self.parameters.items():
            # `files` has a default only because Python callers can give text in memory.
            if (parameter.default is parameter.empty or name == "files") and arguments.get(name, []) == []:
                raise UlimiError(f"It needs the key '{name}'. Add it.")
        for name, value in arguments.items():
            try:
                TypeAdapter(self.parameters[name].annotation).validate_python(value, strict=True)
            except ValidationError as error:
                reason = error.errors()[0]["msg"].replace("Input", "it")
                raise UlimiError(f"Cannot use {name} = {value!r}: {reason}.") from None
        defaults = {name: parameter.default for name, parameter in self.parameters.items()}
        self.check(defaults | arguments)
        return {name: value for name, value in arguments.items() if value not in (defaults[name], [], {})}


class Task(NamedTuple):
    measure: Callable[[Path, Trial], Result]
    paired_test: Callable[[Result, Result], dict[str, Difference]]  # The first minus the second.
    higher_is_better: bool
