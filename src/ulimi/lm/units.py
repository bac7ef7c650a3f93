"""What a language model predicts: whole words, or a segmenter's pieces."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ulimi import text
from ulimi.jit import Array
from ulimi.lm.passage import Passage
from ulimi.lm.speller import Speller
from ulimi.ngram import EOS, UNK, BackoffModel, Vocabulary
from ulimi.ngram.arpa_names import escaped
from ulimi.store.arrays import map_arrays, write_arrays

if TYPE_CHECKING:
    from ulimi.segment import Segmenter

WORDS_FILE = "words.safetensors"
WORD_RULES_FILE = "words.json"
SPELLER_FILE = "speller.safetensors"


@dataclass(frozen=True)
class Encoded:
    ids: Array  # Each line's units, then `EOS`.
    word_starts: Array  # Where each word begins among them. A line's end counts as a word.

    @cached_property
    def line_starts(self) -> Array:
        return np.concatenate([[0], np.flatnonzero(self.ids == EOS) + 1])[:-1]


class Units(ABC):
    method: str
    spells = True  # Whether its units and spellings pin any text down, so that it has bits per character.

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def encode(self, passage: Passage) -> Encoded: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def names(self, ids: Array | None = None) -> list[str]:
        """As a person reads them. None holds white space."""

    @property
    @abstractmethod
    def spellings(self) -> tuple[Array, Array]:
        """The UTF-8 that each unit stands for, end to end, with a space before a word; and their bounds."""

    def as_read(self, passage: Passage) -> Passage:
        """The text in the form that `encode` should be given."""
        return passage

    def spelling_bits(self, passage: Passage, encoded: Encoded) -> Array:
        """What each unit costs beyond its probability."""
        return np.zeros(len(encoded.ids), np.float32)


class Pieces(Units):
    def __init__(self, segmenter: "Segmenter") -> None:
        self.segmenter, self.method = segmenter, segmenter.method

    def __len__(self) -> int:
        return len(self.segmenter)

    def encode(self, passage: Passage) -> Encoded:
        """No piece crosses a space, so each distinct word is cut once."""
        vocabulary, words = passage.numbered
        rows = self.segmenter.encode(vocabulary.words())
        rows[EOS] = [EOS]
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        pieces = np.fromiter(chain.from_iterable(rows), np.int32, lengths.sum())
        sources, counts = (lengths.cumsum() - lengths)[words], lengths[words]
        starts = counts.cumsum() - counts
        return Encoded(pieces[np.arange(counts.sum()) + (sources - starts).repeat(counts)], starts)

    def save(self, folder: Path) -> None:
        self.segmenter.save(folder)

    def names(self, ids: Array | None = None) -> list[str]:
        pieces = self.segmenter.pieces
        return list(pieces) if ids is None else [pieces[piece] for piece in ids.tolist()]

    @cached_property
    def spellings(self) -> tuple[Array, Array]:
        spelt = self.segmenter.spellings
        return np.frombuffer(b"".join(spelt), np.uint8), np.cumsum([0, *map(len, spelt)])


class Words(Units):
    """What lies between spaces, as in KenLM and SRILM. Any other word is `UNK`, and then spelt out.

    `bare` words are in lower case and without punctuation, as a speech decoder writes them.
    """

    method = "word"

    def __init__(
        self, vocabulary: Vocabulary, speller: Speller | None, bare: bool = False, language: str | None = None
    ) -> None:
        self.vocabulary, self.speller, self.bare, self.language = vocabulary, speller, bare, language
        self.spells = speller is not None

    def __len__(self) -> int:
        return len(self.vocabulary)

    def as_read(self, passage: Passage) -> Passage:
        return bare_words(passage, self.language) if self.bare else passage

    def encode(self, passage: Passage) -> Encoded:
        own = "numbered" in vars(passage) and passage.numbered[0] is self.vocabulary
        ids = passage.numbered[1] if own else self.vocabulary.number(passage.lines)
        return Encoded(ids, np.arange(len(ids), dtype=np.int32))

    def spelling_bits(self, passage: Passage, encoded: Encoded) -> Array:
        if self.speller is None:
            return super().spelling_bits(passage, encoded)
        vocabulary, words = passage.numbered
        bits, unknown = np.zeros(len(words), np.float32), encoded.ids == UNK
        distinct, places = np.unique(words[unknown], return_inverse=True)
        bits[unknown] = self.speller.bits(vocabulary.words(distinct))[places]
        return bits

    def save(self, folder: Path) -> None:
        write_arrays(folder / WORDS_FILE, vars(self.vocabulary))
        (folder / WORD_RULES_FILE).write_text(json.dumps({"bare": self.bare, "language": self.language}))
        if self.speller:
            self.speller.model.save(folder / SPELLER_FILE)

    def names(self, ids: Array | None = None) -> list[str]:
        return escaped(self.vocabulary, ids)

    @cached_property
    def spellings(self) -> tuple[Array, Array]:
        letters, bounds = self.vocabulary.letters, self.vocabulary.bounds
        spelt = np.diff(bounds) > 0
        return np.insert(letters, bounds[:-1][spelt], ord(" ")), bounds + np.append(0, spelt.cumsum())


def bare_words(passage: Passage, language: str | None) -> Passage:
    return Passage([" ".join(text.words(text.lower(line, language))) for line in passage.lines])


def has_bare_words(folder: Path) -> bool:
    return (folder / WORDS_FILE).exists() and json.loads((folder / WORD_RULES_FILE).read_bytes())["bare"]


def load_units(folder: Path) -> Units:
    if not (folder / WORDS_FILE).exists():
        from ulimi import segment

        return Pieces(segment.load(folder))
    spells = (folder / SPELLER_FILE).exists()
    speller = Speller(BackoffModel.load(folder / SPELLER_FILE)) if spells else None
    rules = json.loads((folder / WORD_RULES_FILE).read_bytes())
    return Words(Vocabulary(**map_arrays(folder / WORDS_FILE)), speller, **rules)
