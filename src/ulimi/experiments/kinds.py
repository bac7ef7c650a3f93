"""The kinds of step. Each is a public function that writes the folder `out`; a recipe gives its arguments."""

from ulimi import corpus, mt, segment
from ulimi.corpus import data
from ulimi.corpus.data.entries import dataset
from ulimi.corpus.split_files import NAMES
from ulimi.experiments import evaluating
from ulimi.experiments.families import FAMILIES
from ulimi.experiments.families.base import Kind
from ulimi.experiments.recipe import Keys
from ulimi.settings import preset_values


def _corpus_files(arguments: Keys) -> set[str]:
    names = (name for step in dataset(arguments["name"]).steps for name in step.outputs)
    return {name.replace("{split}", split) for name in names for split in NAMES.values()}


def _check_cleaning(arguments: Keys) -> None:
    corpus.CleanSettings.of(preset_values(arguments["preset"], corpus.PRESETS), arguments["settings"])


def _check_evaluation(arguments: Keys) -> None:
    mt.Search(arguments["beam"])


KINDS: dict[str, Kind] = {
    "data": Kind(data.get, check=_corpus_files, files=_corpus_files),
    "clean": Kind(corpus.clean, ("files", "exclude"), _check_cleaning),
    "split": Kind(corpus.split, ("files", "document")),
    "segment.train": Kind(segment.train, ("files", "exclude", "gold")),
    **{name: kind for family in FAMILIES for name, kind in family.KINDS.items()},
    "evaluate": Kind(evaluating.evaluate, ("model", "on", "references"), _check_evaluation),
    "best": Kind(evaluating.best, ("of", "by"), gathers=True),
}
