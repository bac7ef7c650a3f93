"""A folder of vectors, for one language or two: saving, loading, neighbours and export."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ulimi import store, text
from ulimi.embed import mapping, vecfile
from ulimi.embed.vectors import Matrix, Vectors, unit
from ulimi.errors import UlimiError
from ulimi.text import StrPath

KIND = "vectors"
WORDS_FILE = "words.json"
VECTORS_FILE = "vectors.safetensors"


class Neighbour(NamedTuple):
    word: str
    cosine: float


@dataclass(frozen=True)
class Space:
    """One language's vectors, or two languages' after `align`."""

    sides: Sequence[Vectors]
    _hubs: dict[bool, Matrix] = field(default_factory=dict, repr=False)

    @property
    def languages(self) -> list[str | None]:
        return [side.language for side in self.sides]

    def side(self, lang: str | None = None) -> Vectors:
        """That language's vectors, or the first's."""
        for side in self.sides:
            if lang in (None, side.language) or text.same_language(lang, side.language):
                return side
        if self.languages == [None]:
            return self.sides[0]
        raise UlimiError(f"These vectors are of {' and '.join(map(str, self.languages))}, not {lang}.")

    def near(
        self, word: str, *, lang: str | None = None, to: str | None = None, count: int = 10
    ) -> list[Neighbour]:
        """A word's nearest neighbours in `to`, by default its own language. An unknown word has none.

        Within a language they are ranked by cosine, and across languages by CSLS.
        """
        target = self.side(to) if to else None
        sources = [self.side(lang)] if lang else sorted(self.sides, key=lambda side: side is target)
        for source in sources:
            if (vector := source.vector(word)) is not None:
                break
        else:
            return []
        target, query = target or source, unit(vector)
        if target is source:
            ranked = mapping.retrieve(query[None], target.units, np.zeros(1, np.float32), count + 1)[0]
            rows = [row for row in ranked if row != source.row(word)][:count]
        else:
            rows = list(mapping.retrieve(query[None], target.units, self._hubness(target, source), count)[0])
        return [Neighbour(target.words[row], float(target.units[row] @ query)) for row in rows]

    def _hubness(self, target: Vectors, source: Vectors) -> Matrix:
        direction = target is self.sides[0]
        if direction not in self._hubs:
            self._hubs[direction] = mapping.hubness(target.units, source.units)
        return self._hubs[direction]

    def fingerprint(self) -> str:
        digests = [sha256(np.ascontiguousarray(side.matrix).data).hexdigest() for side in self.sides]
        return store.fingerprint(digests, *(side.words for side in self.sides))

    def save(self, folder: Path) -> None:
        listed = [
            {"language": side.language, "words": side.words, "grams": side.grams} for side in self.sides
        ]
        (folder / WORDS_FILE).write_bytes(json.dumps(listed, ensure_ascii=False).encode())
        matrices = {str(number): np.ascontiguousarray(side.matrix) for number, side in enumerate(self.sides)}
        (folder / VECTORS_FILE).write_bytes(safetensors.numpy.save(matrices))


def load(model: StrPath, *, encoding: str | None = None) -> Space:
    """Open a folder of vectors, or a text file of word2vec, fastText or GloVe."""
    path = Path(model)
    if path.is_file():
        return Space([vecfile.read(path, encoding)])
    store.read_manifest(path, KIND)
    matrices = safetensors.numpy.load((path / VECTORS_FILE).read_bytes())
    listed = json.loads((path / WORDS_FILE).read_bytes())
    return Space([Vectors(matrix=matrices[str(number)], **side) for number, side in enumerate(listed)])


def export(model: StrPath, *, vec: StrPath, lang: str | None = None, overwrite: bool = False) -> Vectors:
    """Write one language's words as a `.vec` text file, and return them."""
    store.check_export(vec, model, overwrite)
    space = load(model)
    if lang is None and len(space.sides) > 1:
        raise UlimiError(f"{model} holds {' and '.join(map(str, space.languages))}. Choose one with --lang.")
    vecfile.write(Path(vec), space.side(lang))
    return space.side(lang)
