"""TF-IDF on words, pairs of words and letter n-grams.

A text is split into words once. Its n-gram counts are then its word counts times a table of each distinct
word's n-grams, which is far quicker than cutting up every text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_array

from ulimi.embed.vectors import bare, grams_of
from ulimi.errors import UlimiError
from ulimi.lexicon import Sequences, Words
from ulimi.lexicon.sequences import number
from ulimi.text import lower

Floats = NDArray[np.float32]

LEAD_WORDS = 15  # A word's extra weight falls by a factor of e over this many: about a headline.


class Tally(NamedTuple):
    counts: csr_array  # (texts, names)
    names: list[str]


class Tallies(NamedTuple):
    words: Tally
    pairs: Tally
    grams: Tally
    spellings: csr_array  # (words, grams)

    @property
    def blocks(self) -> tuple[Tally, Tally, Tally]:
        return self.words, self.pairs, self.grams


@dataclass(frozen=True)
class Counting:
    language: str | None
    marks: bool
    lead: float
    shortest_gram: int
    longest_gram: int

    def tally(self, texts: Sequence[str]) -> Tallies:
        fold = lower if self.marks else bare
        split = Words.of(texts, signs=True).respelt(lambda text: fold(text, self.language))
        lines, vocabulary = split.lines, split.vocabulary
        places = np.arange(len(lines.ids)) - lines.starts[lines.rows]
        weights = (1 + self.lead * np.exp(-places / LEAD_WORDS)).astype(np.float32)
        words = _counts(lines, weights)

        follows = places > 0
        keys = np.roll(lines.ids, 1).astype(np.int64) * lines.size + lines.ids
        distinct, ids = np.unique(keys[follows], return_inverse=True)
        pairs = _counts(Sequences(ids, lines.where(follows).starts, len(distinct)), weights[follows])
        firsts, seconds = (part.tolist() for part in np.divmod(distinct, max(lines.size, 1)))
        pair_names = [f"{vocabulary[a]} {vocabulary[b]}" for a, b in zip(firsts, seconds, strict=True)]

        lengths = range(self.shortest_gram, self.longest_gram + 1)
        spelt, gram_names = number(grams_of(word, lengths) for word in vocabulary)
        spellings = _counts(spelt, np.ones(len(spelt.ids), np.float32))
        grams = Tally(words @ spellings, gram_names)
        return Tallies(Tally(words, vocabulary), Tally(pairs, pair_names), grams, spellings)


@dataclass(frozen=True)
class Block:
    """One kind of feature: the column of each name, and its inverse document frequency."""

    columns: dict[str, int]
    rarity: Floats

    @classmethod
    def of(cls, names: Sequence[str], rarity: Floats) -> Self:
        return cls(dict(zip(names, range(len(names)), strict=True)), rarity)

    @classmethod
    def learn(cls, tally: Tally, min_texts: int) -> Self:
        holders = np.bincount(tally.counts.indices, minlength=len(tally.names))
        kept = np.flatnonzero(holders >= min_texts)
        rarity = 1 + np.log((1 + tally.counts.shape[0]) / (1 + holders[kept]))
        return cls.of([tally.names[at] for at in kept.tolist()], rarity.astype(np.float32))

    def find(self, names: Sequence[str]) -> NDArray[np.int32]:
        """Each name's column, or -1."""
        return np.fromiter((self.columns.get(name, -1) for name in names), np.int32, len(names))

    def weigh(self, tally: Tally) -> csr_array:
        """(texts, columns), with each row of length one."""
        counts = tally.counts
        columns = self.find(tally.names)[counts.indices]
        known = columns >= 0
        rows = Sequences(columns, counts.indptr, len(self.rarity)).where(known)
        values = (1 + np.log(counts.data[known])) * self.rarity[rows.ids]
        values /= np.repeat(np.sqrt(rows.sums(values**2)), rows.lengths)
        return _matrix(rows, values)


@dataclass(frozen=True)
class Features:
    """From texts to a matrix with the columns of words, pairs and n-grams side by side."""

    counting: Counting
    blocks: Sequence[Block]

    @classmethod
    def learn(cls, texts: Sequence[str], counting: Counting, min_texts: int) -> tuple[Self, csr_array]:
        """The features that at least `min_texts` of the texts hold, and those texts' matrix."""
        tallies = counting.tally(texts)
        learned = cls(counting, [Block.learn(tally, min_texts) for tally in tallies.blocks])
        if not sum(learned.widths):
            raise UlimiError(f"There is no word to learn from (min_texts={min_texts}). Check --text.")
        return learned, learned._joined(tallies)

    @property
    def widths(self) -> list[int]:
        return [len(block.rarity) for block in self.blocks]

    def weigh(self, texts: Sequence[str]) -> csr_array:
        return self._joined(self.counting.tally(texts))

    def _joined(self, tallies: Tallies) -> csr_array:
        parts = [block.weigh(tally) for block, tally in zip(self.blocks, tallies.blocks, strict=True)]
        return sparse.hstack(parts, format="csr")


def _counts(rows: Sequences, weights: Floats) -> csr_array:
    counts = _matrix(rows, weights.copy())
    counts.sum_duplicates()
    return counts


def _matrix(rows: Sequences, values: Floats) -> csr_array:
    # LIBLINEAR takes 32-bit indices only.
    return csr_array(
        (values, rows.ids.astype(np.int32), rows.starts.astype(np.int32)), (len(rows), rows.size)
    )
