"""An epoch's batches, from several directions and from real and synthetic pairs, each at its share."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ulimi.errors import UlimiError
from ulimi.jit import Array
from ulimi.nn.packing import even_cuts

logger = logging.getLogger(__name__)

# Batches sorted by length are drawn from this many at a time, so that each stretch keeps the mixture.
SORTED_TOGETHER = 144

Rows = Sequence[list[int]]


@dataclass(frozen=True)
class Batch:
    sources: Rows
    targets: Rows
    languages: Sequence[int]  # Each target's, by its place among the model's.

    @property
    def tokens(self) -> int:
        return sum(len(target) + 1 for target in self.targets)

    def into(self, language: int) -> Self:
        rows = [row for row, own in enumerate(self.languages) if own == language]
        return type(self)(*([side[row] for row in rows] for side in vars(self).values()))


class Pool(NamedTuple):
    """Pairs of one direction and one origin."""

    sources: Rows
    targets: Rows
    prefix: list[int]  # The tags that start each source.
    language: int
    synthetic: bool

    @property
    def units(self) -> int:
        return sum(map(len, self.targets)) + len(self.targets)


def short_enough(sides: Sequence[Rows], longest: int) -> list[int]:
    rows = [row for row, pair in enumerate(zip(*sides, strict=True)) if max(map(len, pair)) <= longest]
    if not rows:
        raise UlimiError(f"Every pair is longer than {longest} units. Give one sentence to a line.")
    if len(rows) < len(sides[0]):
        logger.warning(f"Left out {len(sides[0]) - len(rows):,} pairs of more than {longest} units.")
    return rows


def repeats(pools: Sequence[Pool], temperature: float, synthetic_share: float | None) -> list[float]:
    """How many times an epoch reads each pool: once for the one that is read least, or never."""
    units = np.array([pool.units for pool in pools], float)
    synthetic = np.array([pool.synthetic for pool in pools])
    if synthetic_share is None or not synthetic.any():
        synthetic_share = units[synthetic].sum() / units.sum()
    shares = units ** (1 / temperature)
    for rows, share in ((synthetic, synthetic_share), (~synthetic, 1 - synthetic_share)):
        shares[rows] *= share / max(shares[rows].sum(), 1)
    times = shares / units
    return (times / times[times > 0].min()).tolist()


def batches(
    pools: Sequence[Pool],
    times: Sequence[float],
    tokens: int,
    random: np.random.Generator,
    *,
    joined: float = 0.0,
    by_length: bool = False,
) -> list[Batch]:
    """Each pool is spread evenly over the epoch, so a run that stops part-way has met its shares too."""
    examples: list[tuple[list[int], list[int], int]] = []
    places = []
    for pool, count in zip(pools, times, strict=True):
        groups = [group for _ in range(int(np.ceil(count))) for group in _groups(pool, joined, random)]
        groups = groups[: round(len(groups) * count / max(np.ceil(count), 1))]
        for group in groups:
            source, target = (list(chain(*(side[row] for row in group))) for side in pool[:2])
            examples.append((pool.prefix + source, target, pool.language))
        places.append((np.arange(len(groups)) + 0.5) / max(len(groups), 1))
    lengths = np.array([len(target) + 1 for _, target, _ in examples])
    cuts = even_cuts(np.argsort(np.concatenate(places), kind="stable"), lengths, tokens)
    if by_length:
        read = np.array([len(source) for source, _, _ in examples])
        stretches = (
            np.concatenate(cuts[at : at + SORTED_TOGETHER]) for at in range(0, len(cuts), SORTED_TOGETHER)
        )
        cuts = [cut for rows in stretches for cut in _sorted_cuts(rows, read, lengths, tokens, random)]
    return [Batch(*zip(*(examples[row] for row in rows), strict=True)) for rows in cuts]


def _groups(pool: Pool, joined: float, random: np.random.Generator) -> list[list[int]]:
    """Joined pairs teach the model to go on to the end of a source longer than most that it has seen."""
    order = random.permutation(len(pool.targets)).tolist()
    count = int(joined * len(order)) // 2 * 2
    groups = [order[at : at + 2] for at in range(0, count, 2)] + [[row] for row in order[count:]]
    return [groups[place] for place in random.permutation(len(groups))]


def _sorted_cuts(
    rows: Array, sources: Array, targets: Array, tokens: int, random: np.random.Generator
) -> list[Array]:
    """Bands of like targets, each sorted by source, so that neither side needs much padding."""
    band = tokens * math.isqrt(SORTED_TOGETHER)
    bands = even_cuts(rows[np.argsort(targets[rows], kind="stable")], targets, band)
    cuts = [
        cut
        for own in bands
        for cut in even_cuts(own[np.argsort(sources[own], kind="stable")], targets, tokens)
    ]
    return [cuts[place] for place in random.permutation(len(cuts))]
