"""Two languages in one space: orthogonal Procrustes, CSLS retrieval and refinement (Conneau et al. 2018).

Matrices are (words, dimensions), commonest word first, and `links` is (entries, 2): a row in each.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ulimi.embed.vectors import Matrix, unit

Links = NDArray[np.intp]

NEIGHBOURS = 10
HUB_WORDS = 20_000  # A word's neighbourhood is measured among this many of the other language's commonest.
REFINING_WORDS = 4000  # Rarer words' vectors are too rough to propose new entries.
CHECKED_SHARE = 0.15
MOST_HELD_OUT = 1000
_CELLS_AT_ONCE = 1 << 22


def centred(matrix: Matrix) -> Matrix:
    """Length one, mean zero, and length one again (Artetxe et al. 2018)."""
    units = unit(matrix)
    return unit(units - units.mean(axis=0))


def procrustes(source: Matrix, target: Matrix) -> Matrix:
    """The rotation that brings the rows of `source` nearest to those of `target`."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def hubness(words: Matrix, others: Matrix) -> Matrix:
    """Each word's mean cosine with its nearest neighbours in the other language."""
    others = others[:HUB_WORDS]
    count = min(NEIGHBOURS, len(others))
    closest = (np.partition(block, -count)[:, -count:] for block in _cosines(words, others))
    return np.concatenate([block.mean(axis=1) for block in closest])


def nearest(query: Matrix, target: Matrix, count: int) -> Links:
    """The `count` best rows for one vector, by cosine."""
    return retrieve(query[None], target, np.zeros(1, np.float32), count)[0]


def retrieve(queries: Matrix, target: Matrix, hubs: Matrix, count: int) -> Links:
    """For each query the `count` best rows by CSLS, which marks down words that are near to everything."""
    count, found = min(count, len(target)), []
    for cosines in _cosines(queries, target):
        costs = hubs - 2 * cosines
        best = costs.argmin(axis=1)[:, None] if count == 1 else np.argpartition(costs, count - 1)[:, :count]
        found.append(np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(), 1))
    return np.concatenate(found)


def precision(source: Matrix, target: Matrix, links: Links, counts: tuple[int, ...]) -> list[float]:
    """The percentage of source words with one of their translations among the first `count` retrieved."""
    words = np.unique(links[:, 0])
    found = retrieve(source[words], target, hubness(target, source), max(counts))
    hits = np.isin(words[:, None] * len(target) + found, links[:, 0] * len(target) + links[:, 1])
    return [100 * float(hits[:, :count].any(axis=1).mean()) for count in counts]


def hold_out(links: Links, share: float, seed: int) -> tuple[Links, Links]:
    """The entries to learn from and those to test on. A source word is never on both sides."""
    words = np.random.default_rng(seed).permutation(np.unique(links[:, 0]))
    held = np.isin(links[:, 0], words[: min(int(share * len(words)), MOST_HELD_OUT)])
    return links[~held], links[held]


def useful_refinements(source: Matrix, target: Matrix, links: Links, most: int, seed: int) -> int:
    """Refinement spreads its own mistakes in a rough space, so it has to win on entries it did not see."""
    common = links[(links < REFINING_WORDS).all(axis=1)]
    checked = hold_out(common, CHECKED_SHARE, seed)[1]
    if not most or not len(checked):
        return 0
    turns = islice(rotations(source, target, links[~np.isin(links[:, 0], checked[:, 0])]), most + 1)
    source, target = source[:REFINING_WORDS], target[:REFINING_WORDS]
    return int(np.argmax([sum(precision(source @ turn, target, checked, (1, 5))) for turn in turns]))


def rotations(source: Matrix, target: Matrix, links: Links) -> Iterator[Matrix]:
    """The rotation from `links` alone, then each next one with the last one's mutual neighbours added."""
    known = links
    while True:
        turn = procrustes(source[known[:, 0]], target[known[:, 1]])
        yield turn
        ours, theirs = source[:REFINING_WORDS] @ turn, target[:REFINING_WORDS]
        forward = retrieve(ours, theirs, hubness(theirs, ours), 1)[:, 0]
        backward = retrieve(theirs, ours, hubness(ours, theirs), 1)[:, 0]
        rows = np.flatnonzero(backward[forward] == np.arange(len(ours)))
        rows = rows[~np.isin(rows, links[:, 0])]
        known = np.concatenate([links, np.column_stack([rows, forward[rows]])])


def mapped(source: Matrix, target: Matrix, links: Links, rounds: int, pull: float) -> tuple[Matrix, Matrix]:
    """Both in the target's space, with each linked word moved `pull` of the way to its translations."""
    source = source @ next(islice(rotations(source, target, links), rounds, None))
    return _pulled(source, target, links, pull), _pulled(target, source, links[:, ::-1], pull)


def _pulled(words: Matrix, others: Matrix, links: Links, pull: float) -> Matrix:
    gaps = np.zeros_like(words)
    np.add.at(gaps, links[:, 0], others[links[:, 1]] - words[links[:, 0]])
    counts = np.maximum(np.bincount(links[:, 0], minlength=len(words)), 1).astype(np.float32)
    return unit(words + pull * gaps / counts[:, None])


def _cosines(words: Matrix, others: Matrix) -> Iterator[Matrix]:
    step = max(1, _CELLS_AT_ONCE // len(others))
    return (words[at : at + step] @ others.T for at in range(0, len(words), step))
