"""Which units should share what they learn: those spelt alike, and those that translate each other.

A few thousand pairs show most units only a few times. So each unit's embedding is a fixed blend of its own
vector, vectors of its letter n-grams, and the vectors of its likely translations. The blend starts a source
unit next to its translation, which leaves the network only to learn where to look.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from ulimi.lexicon import Sequences, Table
from ulimi.lexicon.alignment import MOST_CELLS

Rows = Sequence[Sequence[int]]

GRAM_LENGTHS = (2, 3, 4)
FEWEST_SHARERS = 3  # An n-gram in fewer units is nearly a unit's own vector again.
WEAKEST_LINK = 0.04


def blend(texts: Sequence[str], sources: Rows, targets: Rows, spelling: float, lexicon: float) -> csr_array:
    """(units, vectors), with rows of length 1. `spelling` and `lexicon` weigh against 1 for a unit's own."""
    own = sparse.eye_array(len(texts), format="csr")
    if lexicon:
        own = own + lexicon * _translations(len(texts), sources, targets)
    return _unit_rows(sparse.hstack([own, spelling * _unit_rows(_grams(texts))]) if spelling else own)


def _grams(texts: Sequence[str]) -> csr_array:
    """Endings are marked as such: a piece carries its word's start as a space, but not its end."""
    grams = [
        {text[at : at + length] for length in GRAM_LENGTHS for at in range(len(text) - length + 1)}
        | {f"\n{text[:1]}", *(f"{text[-length:]}\n" for length in (1, 2, 3))}
        if text
        else set()
        for text in texts
    ]
    sharers = Counter(gram for own in grams for gram in own)
    shared = sorted(gram for gram, count in sharers.items() if count >= FEWEST_SHARERS)
    columns = {gram: column for column, gram in enumerate(shared)}
    matrix = sparse.lil_array((len(texts), max(len(columns), 1)))
    for unit, own in enumerate(grams):
        matrix[unit, [columns[gram] for gram in own & columns.keys()]] = 1
    return matrix.tocsr()


def _translations(size: int, sources: Rows, targets: Rows) -> csr_array:
    cells = sum(len(source) * len(target) for source, target in zip(sources, targets, strict=True))
    source, target = (
        Sequences.of_rows(side[:: cells // MOST_CELLS + 1], size) for side in (sources, targets)
    )
    # Both directions must agree, or every rare unit would be linked to the commonest ones.
    links = _probabilities(source, target).multiply(_probabilities(target, source).T).sqrt().tocsr()
    links.data[links.data < WEAKEST_LINK] = 0
    links.eliminate_zeros()
    # A unit that both languages use takes its links from each in proportion.
    uses = source.counts + target.counts + 1
    return (
        sparse.diags_array(source.counts / uses) @ links + sparse.diags_array(target.counts / uses) @ links.T
    )


def _probabilities(given: Sequences, other: Sequences) -> csr_array:
    table = Table.learn(given, other, iterations=5)
    return csr_array((table.probabilities, table.rows.ids, table.rows.starts), (given.size, other.size))


def _unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix).tocsr().sorted_indices()
