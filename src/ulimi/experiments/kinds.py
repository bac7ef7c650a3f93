"""The kinds of step. Each is a public function that writes the folder `out`; a recipe gives its arguments."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from pydantic import TypeAdapter, ValidationError

from ulimi import corpus, mt
from ulimi.corpus import data
from ulimi.corpus.data.entries import dataset
from ulimi.corpus.split_files import NAMES
from ulimi.errors import UlimiError, unknown_name
from ulimi.experiments import evaluating
from ulimi.experiments.recipe import Keys
from ulimi.settings import preset_values

# The runner gives these, or they hold text in memory.
_NOT_FOR_RECIPES = {"out", "overwrite", "device", "threads", "lines", "pairs", "dev_pairs"}


@dataclass(frozen=True)
class Kind:
    function: Callable[..., object]
    paths: Collection[str] = ()  # The arguments that name files or folders.
    check: Callable[[Keys], object] = lambda arguments: None  # Raises what types alone cannot show.
    files: Callable[[Keys], Collection[str]] = lambda arguments: ()  # What it writes, if known beforehand.
    gathers: bool = False  # Whether one call reads every point of the earlier steps' grids.

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, eval_str=True)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return {name: one for name, one in self.signature.parameters.items() if name not in _NOT_FOR_RECIPES}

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


def _corpus_files(arguments: Keys) -> set[str]:
    names = (name for step in dataset(arguments["name"]).steps for name in step.outputs)
    return {name.replace("{split}", split) for name in names for split in NAMES.values()}


def _check_cleaning(arguments: Keys) -> None:
    corpus.CleanSettings.of(preset_values(arguments["preset"], corpus.PRESETS), arguments["settings"])


def _check_translator(arguments: Keys) -> None:
    # These import PyTorch, which other recipes should not wait for.
    from ulimi.mt.plan import Asked
    from ulimi.nn.settings import Budget

    budget = Budget(arguments["minutes"], arguments["steps"], arguments["epochs"])
    Asked.of(arguments["arch"], arguments["preset"], arguments["settings"], arguments["clean"], budget)


def _check_evaluation(arguments: Keys) -> None:
    mt.Search(arguments["beam"])


KINDS: dict[str, Kind] = {
    "data": Kind(data.get, check=_corpus_files, files=_corpus_files),
    "clean": Kind(corpus.clean, ("files", "exclude"), _check_cleaning),
    "split": Kind(corpus.split, ("files", "document")),
    "mt.train": Kind(mt.train, ("files", "dev", "exclude"), _check_translator),
    "evaluate": Kind(evaluating.evaluate, ("model", "on", "references"), _check_evaluation),
    "best": Kind(evaluating.best, ("of", "by"), gathers=True),
}
