"""Grouping rows by their keys."""

import numpy as np
from numpy.typing import NDArray


def first_rows(keys: NDArray[np.integer], among: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
    """For each row, the first row that has its key. Rows that are not `among` those marked stand alone."""
    firsts = np.arange(len(keys))
    rows = firsts if among is None else firsts[among]
    _, first, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
    firsts[rows] = rows[first[inverse]]
    return firsts


def linked_rows(*sides: NDArray[np.integer]) -> NDArray[np.intp]:
    """For each row, the first row that it is joined to by a chain of shared keys on any side."""
    firsts = [first_rows(keys) for keys in sides]
    groups = np.arange(len(sides[0]))
    while True:
        before = groups.copy()
        for first in firsts:
            np.minimum.at(groups, groups[first], groups.copy())
            np.minimum.at(groups, first, groups.copy())
            groups = groups[np.minimum(groups, groups[first])]
        if np.array_equal(groups, before):
            return groups
