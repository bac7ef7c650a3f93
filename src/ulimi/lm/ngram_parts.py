"""The texts that the parts of a donor mixture are counted on: the target's, then each donor's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ulimi import ngram
from ulimi.jit import Array
from ulimi.lm.passage import Passage
from ulimi.lm.units import Units, Words
from ulimi.ngram import UNK, Counts
from ulimi.ngram.tuning import Evidence
from ulimi.ngram.vocabulary import CONTROLS


@dataclass(frozen=True)
class PartText:
    ids: Array  # in its own numbering
    own_ids: Array  # Its id for each of the mixture's: `UNK` for a word that it lacks.

    def count(self, order: int) -> Iterator[Counts]:
        return ngram.count(self.ids, int(self.own_ids.max()) + 1, order)

    def evidence(self, order: int, held: Array) -> Evidence:
        own = self.own_ids[held]
        return Evidence.gather(list(self.count(order)), own, lacks=(own == UNK) & (held != UNK))


def part_texts(
    units: Units, target: Passage, donors: Sequence[Passage], pool: bool, fixed: bool
) -> list[PartText]:
    """Unless the vocabulary is `fixed`, each model of words knows only those of its own text."""
    texts = [units.encode(target).ids]
    for donor in donors:
        ids = units.encode(donor).ids
        ids = ids[ids != UNK]  # Or the donor would seem to help by predicting unknown words.
        texts.append(np.concatenate([texts[0], ids]) if pool else ids)
    if fixed or not donors or not isinstance(units, Words):
        return [PartText(ids, np.arange(len(units), dtype=np.int32)) for ids in texts]
    parts = []
    for ids in texts:
        has = np.bincount(ids, minlength=len(units)) > 0
        has[:CONTROLS] = True
        own_ids = np.where(has, has.cumsum() - 1, UNK).astype(np.int32)
        parts.append(PartText(own_ids[ids], own_ids))
    return parts
