"""A folder of vectors, for one language or two: saving, loading, neighbours and export."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ulimi import store, text
from ulimi.embed import mapping, vecfile
from ulimi.embed.vectors import Vectors, unit
from ulimi.errors import UlimiError
from ulimi.store.arrays import map_arrays, write_arrays
from ulimi.text import StrPath

logger = logging.getLogger(__name__)

KIND = "vectors"
WORDS_FILE = "words.json"
VECTORS_FILE = "vectors.safetensors"
SHORTLIST = 300  # By cosine. CSLS then ranks only these.


class Neighbour(NamedTuple):
    word: str
    cosine: float


@dataclass(frozen=True)
class Space:
    """One language's vectors, or two languages' after `align`."""

    sides: Sequence[Vectors]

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
            ranked = mapping.nearest(query, target.units, count + 1)
            rows = [row for row in ranked if row != source.row(word)][:count]
        else:
            # Every word's hubness would take time quadratic in the vocabulary.
            listed = mapping.nearest(query, target.units, SHORTLIST + count)
            hubs = mapping.hubness(target.units[listed], source.units)
            rows = list(listed[mapping.retrieve(query[None], target.units[listed], hubs, count)[0]])
        return [Neighbour(target.words[row], float(target.units[row] @ query)) for row in rows]

    def fingerprint(self) -> str:
        digests = [sha256(np.ascontiguousarray(side.matrix).data).hexdigest() for side in self.sides]
        return store.fingerprint(digests, *(side.words for side in self.sides))

    def save(self, folder: Path) -> None:
        listed = [
            {"language": side.language, "words": side.words, "grams": side.grams} for side in self.sides
        ]
        (folder / WORDS_FILE).write_bytes(json.dumps(listed, ensure_ascii=False).encode())
        matrices = {str(number): side.matrix for number, side in enumerate(self.sides)}
        write_arrays(folder / VECTORS_FILE, matrices)


def load(model: StrPath, *, encoding: str | None = None) -> Space:
    """Open a folder of vectors, or a text file of word2vec, fastText or GloVe."""
    path = Path(model)
    if path.is_file():
        return Space([vecfile.read(path, encoding)])
    store.read_manifest(path, KIND)
    matrices = map_arrays(path / VECTORS_FILE)
    listed = json.loads((path / WORDS_FILE).read_bytes())
    return Space([Vectors(matrix=matrices[str(number)], **side) for number, side in enumerate(listed)])


def near(
    model: StrPath,
    words: str | Sequence[str],
    *,
    lang: str | None = None,
    to: str | None = None,
    count: int = 10,
    encoding: str | None = None,
) -> dict[str, list[Neighbour]]:
    """Each word's neighbours, by `Space.near`. It is an error if no word has a vector."""
    space, words = load(model, encoding=encoding), [words] if isinstance(words, str) else words
    found = {word: space.near(word, lang=lang, to=to, count=count) for word in words}
    if unknown := [f"'{word}'" for word, neighbours in found.items() if not neighbours]:
        message = (
            f"{model} has no vector for {', '.join(unknown)}. Vectors trained with --subword cover more."
        )
        if len(unknown) == len(found):
            raise UlimiError(message)
        logger.warning(message)
    return found


def export(model: StrPath, *, vec: StrPath, lang: str | None = None, overwrite: bool = False) -> Vectors:
    """Write one language's words as a `.vec` text file, and return them."""
    store.check_export(vec, model, overwrite)
    space = load(model)
    if lang is None and len(space.sides) > 1:
        raise UlimiError(f"{model} holds {' and '.join(map(str, space.languages))}. Choose one with --lang.")
    vecfile.write(Path(vec), space.side(lang))
    return space.side(lang)
