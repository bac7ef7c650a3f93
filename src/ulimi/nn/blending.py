"""Letting units that are spelt alike share what they learn, as the `mix` of a `Table`."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

GRAM_LENGTHS = (2, 3, 4)
FEWEST_SHARERS = 3  # An n-gram in fewer units is nearly a unit's own vector again.


def with_spelling(texts: Sequence[str], weight: float, own: csr_array | None = None) -> csr_array:
    """(units, vectors), with rows of length 1: each unit's `own` vectors, and those of its letter n-grams."""
    own = sparse.eye_array(len(texts), format="csr") if own is None else own
    return _unit_rows(sparse.hstack([own, weight * _unit_rows(_grams(texts))]) if weight else own)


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


def _unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix).tocsr().sorted_indices()
