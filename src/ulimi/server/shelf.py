"""The models being served."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from ulimi import models, segment, store, text
from ulimi.errors import UlimiError, unknown_name
from ulimi.segment.base import VOCABULARY_FILE
from ulimi.server.batching import Batcher

Result = TypeVar("Result")

TRANSLATOR, LANGUAGE_MODEL, CLASSIFIER, SEGMENTER = "translator", "language model", "classifier", "segmenter"


def _segmented(segmenter: segment.Segmenter, texts: list[str]) -> list[dict[str, Any]]:
    rows = segmenter.encode(list(map(text.normalise, texts)))
    cut = ([segmenter.pieces[piece] for piece in row] for row in rows)
    return [{"pieces": pieces, "words": segmenter.parts(pieces)} for pieces in cut]


# What each kind does with a batch of texts.
_WORK: dict[str, Callable[[Any, list[str]], Sequence[Any]]] = {
    TRANSLATOR: lambda model, texts: model.translate(texts),
    LANGUAGE_MODEL: lambda model, texts: list(model.score(texts)),
    CLASSIFIER: lambda model, texts: model.predict(texts),
    SEGMENTER: _segmented,
}
# While one batch is in CTranslate2, Python prepares the next.
_TRANSLATIONS_AT_ONCE = 2


@dataclass(frozen=True)
class Served:
    name: str
    kind: str
    languages: dict[str, Any]
    identity: str  # Changes if the model does.
    model: Any
    executor: Executor
    batched: Batcher[Any]

    async def run(self, work: Callable[[], Result]) -> Result:
        """For work that does not batch."""
        return await asyncio.get_running_loop().run_in_executor(self.executor, work)


@dataclass(frozen=True)
class Shelf:
    served: list[Served]

    @classmethod
    def load(cls, folders: Sequence[Path], device: str | None, threads: int | None) -> Self:
        """A model that holds a segmenter is served as one too, after those that are nothing else."""
        # Numba's own threads may be started from only one thread at a time, so all but translators share one.
        shared, found = ThreadPoolExecutor(1), list[Served]()
        for name, folder in _named(folders).items():
            manifest = store.read_manifest(folder, verify=())
            if manifest.kind not in _WORK:
                raise UlimiError(
                    f"{folder} is of kind '{manifest.kind}'. The server takes a {', a '.join(_WORK)}."
                )
            for kind, languages, model in _parts(folder, manifest, device, threads):
                at_once = _TRANSLATIONS_AT_ONCE if kind == TRANSLATOR and device in (None, "cpu") else 1
                executor = ThreadPoolExecutor(at_once) if at_once > 1 else shared
                batched = Batcher(partial(_WORK[kind], model), executor, at_once)
                found.append(Served(name, kind, languages, manifest.identity, model, executor, batched))
                executor.submit(_warm_up, kind, model).result()
        held = {one.name for one in found if one.kind != SEGMENTER}
        return cls(sorted(found, key=lambda one: one.kind == SEGMENTER and one.name in held))

    def of_kind(self, kind: str) -> list[Served]:
        return [one for one in self.served if one.kind == kind]

    def choose(self, kind: str, name: str | None) -> Served:
        named = {one.name: one for one in self.of_kind(kind)}
        if not named:
            raise UlimiError(f"This server has no {kind}. Start it with one.")
        if name and name not in named:
            raise unknown_name(f"{kind} named", name, named)
        return named[name or next(iter(named))]


def _parts(
    folder: Path, manifest: store.Manifest, device: str | None, threads: int | None
) -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Each direction of a translator is served apart, since a batch has only one."""
    if VOCABULARY_FILE in manifest.files:
        yield SEGMENTER, manifest.languages, segment.load(folder)
    if manifest.kind == SEGMENTER:
        return
    model = models.load(folder, device=device, threads=threads)
    if manifest.kind == TRANSLATOR:
        for direction, route in model.routes.items():
            yield TRANSLATOR, direction._asdict(), replace(model, routes={direction: route})
    else:
        yield manifest.kind, manifest.languages, model


def _named(folders: Sequence[Path]) -> dict[str, Path]:
    """By their folders' names alone, which say nothing about this machine."""
    named: dict[str, Path] = {}
    for folder in folders:
        name, copies = folder.resolve().name, 1
        while name in named:
            copies += 1
            name = f"{folder.resolve().name}-{copies}"
        named[name] = folder
    return named


def _warm_up(kind: str, model: Any) -> None:
    """The first call loads or compiles kernels, and no user should wait for that."""
    _WORK[kind](model, ["a b"])
    if kind == LANGUAGE_MODEL:
        model.suggest("a b")
