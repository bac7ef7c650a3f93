"""From a name such as `bpe`, or a folder, to units."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ulimi import segment, store
from ulimi.errors import UlimiError, unknown_name
from ulimi.jit import Array
from ulimi.lm.passage import Passage
from ulimi.lm.speller import Speller
from ulimi.lm.units import WORDS_FILE, Pieces, Units, Words, load_units
from ulimi.ngram import EOS, Vocabulary
from ulimi.ngram.vocabulary import CONTROLS
from ulimi.segment.base import VOCABULARY_FILE, reserved_pieces


@dataclass(frozen=True)
class UnitPlan:
    method: str  # or a folder
    size: int | None = None  # of the whole vocabulary,
    merges: int | None = None  # or of the part beyond the letters and bytes
    bare: bool = False
    language: str | None = None
    seed: int = 1
    threads: int | None = None

    def is_fixed(self, vocabulary: Sequence[str]) -> bool:
        """Whether a word model's words are decided by anything but its text."""
        return bool(vocabulary or self.size) or self.method not in segment.METHODS

    def learn(self, passages: Sequence[Passage], vocabulary: Sequence[str] = ()) -> Units:
        """A fixed `vocabulary` is all of a word model's words. Smaller units are learned from it too.

        Any passage after the first is a donor's, which teaches no spelling of unknown words.
        """
        if self.method not in segment.METHODS:
            return load_units(Path(self.method))
        whole = (
            passages[0] if len(passages) == 1 else Passage([line for one in passages for line in one.lines])
        )
        if self.method == "word":
            words = Vocabulary.of(vocabulary) if vocabulary else _commonest(whole, self.size)
            return Words(
                words, None if self.bare else Speller.learn(passages[0].numbered[0]), self.bare, self.language
            )
        lines = [*whole.lines, *vocabulary]
        size = self.size or (
            self.merges and self.merges + len(reserved_pieces(())) + len(set("".join(lines)))
        )
        return Pieces(
            segment.learn(lines, method=self.method, size=size, seed=self.seed, threads=self.threads)
        )


def units_identity(name: str) -> str:
    """A method's name, or for a folder a fingerprint of its units, which stays the same if it is moved."""
    if name in segment.METHODS:
        return name
    if not Path(name).exists():
        raise unknown_name("method or folder of units", name, segment.METHODS)
    files = store.read_manifest(name, verify=(WORDS_FILE, VOCABULARY_FILE)).files
    if not files.keys() & {WORDS_FILE, VOCABULARY_FILE}:
        raise UlimiError(f"{name} holds no segmenter. Give a method, or a folder from `ulimi segment train`.")
    return store.fingerprint(files[one]["sha256"] for one in (WORDS_FILE, VOCABULARY_FILE) if one in files)


def known_units(units: Units, texts: Sequence[Array], vocabulary: Sequence[str]) -> Array:
    """Whether each unit is in the training texts or in a fixed vocabulary's words."""
    known = np.full(len(units), isinstance(units, Words))
    for ids in () if isinstance(units, Words) else (*texts, units.encode(Passage(list(vocabulary))).ids):
        known[ids] = True
    known[:CONTROLS], known[EOS] = False, True
    return known


def _commonest(passage: Passage, size: int | None) -> Vocabulary:
    vocabulary, ids = passage.numbered
    if size is None:
        return vocabulary
    ranked = np.argsort(-np.bincount(ids, minlength=len(vocabulary))[CONTROLS:], kind="stable")
    return Vocabulary.of(vocabulary.words(ranked[:size] + CONTROLS))
