"""Dividing rows between splits, keeping groups of them together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus.keys import first_rows
from ulimi.text.keys import line_hashes

Rows = NDArray[np.intp]

TRAIN, DEV, TEST = range(3)


def hold_out(keys: Sequence[str], count: int, seed: int) -> tuple[list[int], list[int]]:
    """The rows to train on and about `count` to hold out, with no `match_key` on both sides."""
    splits = assign(first_rows(line_hashes(keys)), np.zeros(len(keys), np.intp), dev=count, test=0, seed=seed)
    return np.flatnonzero(splits == TRAIN).tolist(), np.flatnonzero(splits == DEV).tolist()


def assign(groups: Rows, labels: Rows, *, dev: int, test: int, seed: int | None) -> Rows:
    """The split of each row. A row's group is the number of that group's first row.

    Each label gives its share of `dev` and of `test`: at random, or from its end if there is no seed.
    """
    sizes = np.bincount(groups, minlength=len(groups))
    order = np.flatnonzero(sizes)[::-1]
    if seed is not None:
        order = np.random.default_rng(seed).permutation(order)
    order = order[np.argsort(labels[order], kind="stable")]
    splits = np.full(len(groups), TRAIN)
    passed, given = 0, {TEST: 0, DEV: 0}
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        passed += sizes[members].sum()
        for split, total in ((TEST, test), (DEV, dev)):
            # Rounding the running total, not each label's share, makes the sizes come out exact.
            wanted = round(total * passed / max(len(groups), 1)) - given[split]
            taken = members[_take(sizes[members].tolist(), wanted, may_skip=seed is not None)]
            splits[taken] = split
            given[split] += sizes[taken].sum()
            members = members[splits[members] == TRAIN]
    return splits[groups]


def _take(sizes: list[int], wanted: int, may_skip: bool) -> list[int]:
    """Positions of groups whose sizes add up to about `wanted`. One is always left to train on."""
    taken: list[int] = []
    for position, size in enumerate(sizes):
        if wanted <= 0 or len(taken) == len(sizes) - 1:
            break
        if size <= wanted or (not may_skip and (size < 2 * wanted or not taken)):
            taken.append(position)
            wanted -= size
        elif not may_skip:
            break
    if not taken and wanted > 0 and len(sizes) > 1:
        return [sizes.index(min(sizes))]
    return taken


def nested_order(labels: Rows, seed: int) -> Rows:
    """A random order of the rows in which every beginning holds the labels in proportion."""
    order = np.random.default_rng(seed).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    counts = np.bincount(labels)
    ranks = np.arange(len(labels)) - (np.cumsum(counts) - counts)[labels[order]]
    return order[np.argsort(ranks / counts[labels[order]], kind="stable")]
