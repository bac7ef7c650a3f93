"""A bilingual dictionary learned from parallel text."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ulimi.errors import UlimiError
from ulimi.lexicon.alignment import MOST_CELLS, Table
from ulimi.lexicon.vocabulary import Words
from ulimi.text import Pairs, lower


class Lexicon:
    """The likely translations of each source word, in lower case."""

    def __init__(self, pairs: Pairs, *, iterations: int = 5, max_words: int = 200) -> None:
        """Pairs with more than `max_words` on a side are not learned from: they cost much and say little."""
        if iterations < 1:
            raise UlimiError(f"Cannot learn a lexicon in {iterations} iterations. Give 1 or more.")
        self._language = pairs.source_language
        source = Words.of(pairs.source).respelt(partial(lower, lang=pairs.source_language))
        target = Words.of(pairs.target).respelt(partial(lower, lang=pairs.target_language))
        rows = np.flatnonzero(np.maximum(source.lines.lengths, target.lines.lengths) <= max_words)
        cells = source.lines.lengths[rows] @ target.lines.lengths[rows]
        rows = rows[:: 1 + cells // MOST_CELLS]
        self._table = Table.learn(source.lines.take(rows), target.lines.take(rows), iterations)
        self._numbers = {word: number for number, word in enumerate(source.vocabulary)}
        self._target_words = target.vocabulary

    @property
    def words(self) -> Sequence[str]:
        return list(self._numbers)

    def translations(self, word: str, count: int = 5) -> list[tuple[str, float]]:
        """The likeliest first, with probabilities. Those of a rare word sum to well under one."""
        number = self._numbers.get(lower(word, self._language))
        if number is None:
            return []
        row = slice(*self._table.rows.starts[number : number + 2])
        targets, probabilities = self._table.rows.ids[row], self._table.probabilities[row]
        best = np.argsort(-probabilities, kind="stable")[:count]
        return [(self._target_words[targets[i]], float(probabilities[i])) for i in best]
