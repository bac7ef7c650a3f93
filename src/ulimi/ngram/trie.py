"""Finding n-grams. Each order is a sorted array, in which a context's continuations lie together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ulimi.jit import Array, lazy_kernel
from ulimi.ngram.vocabulary import BOS, EOS

MISSING = -1
BLOCK_TOKENS = 1 << 16


@dataclass
class Level:
    """The n-grams of one order. An n-gram's node is its index, and a unigram's is its id."""

    starts: Array  # Context `c`, a node of the order below, is continued by `starts[c] : starts[c + 1]`.
    words: Array  # Each n-gram's last word.

    def find(self, contexts: Array, words: Array) -> Array:
        """The node of each context followed by its word. Either may be `MISSING`, and so may the result."""
        return _find(
            self.starts, self.words, *(np.ascontiguousarray(one, np.int32) for one in (contexts, words))
        )

    def contexts(self) -> Array:
        return np.arange(len(self.starts) - 1, dtype=np.int32).repeat(np.diff(self.starts))


class Match(NamedTuple):
    """The positions of a text whose context is known at some order, and what was found there."""

    positions: Array
    contexts: Array
    nodes: Array


def starts_of(contexts: Array, count: int) -> Array:
    """`Level.starts` from each n-gram's context, in order, and the number of contexts."""
    starts = np.zeros(count + 1, np.int32)
    np.cumsum(np.bincount(contexts, minlength=count), out=starts[1:])
    return starts


def matches(levels: Sequence[Level], text: Array) -> Iterator[Match]:
    """From the unigrams up. Taking an order at a time lets the searches wait for memory together."""
    positions, contexts = np.arange(len(text), dtype=np.int32), np.roll(text, 1)
    yield Match(positions, np.zeros_like(text), text)
    contexts[:1] = BOS
    contexts[contexts == EOS] = BOS
    words = text
    for level in levels[1:]:
        nodes = level.find(contexts, words)
        yield Match(positions, contexts, nodes)
        positions, contexts, words = _going_on(text, positions, nodes)


def nodes_of(levels: Sequence[Level], rows: Array) -> Array:
    """The node of each row of ids, (n-grams, order). The empty n-gram is node 0."""
    nodes = np.zeros(len(rows), np.int32)
    for level, words in zip(levels, rows.T, strict=False):
        nodes = level.find(nodes, words)
    return nodes


def rows_of(levels: Sequence[Level], nodes: Array) -> Array:
    """The ids of nodes of the last level, (nodes, order)."""
    rows = np.empty((len(nodes), len(levels)), np.int32)
    for column in reversed(range(len(levels))):
        rows[:, column] = levels[column].words[nodes]
        nodes = np.searchsorted(levels[column].starts, nodes.astype(np.int32), side="right") - 1
    return rows


def blocks(text: Array) -> list[Array]:
    """Whole lines, few enough at a time to stay in cache."""
    if len(text) < 2 * BLOCK_TOKENS:
        return [text]
    ends = np.flatnonzero(text == EOS) + 1
    return np.split(text, ends[:-1][np.diff(ends // BLOCK_TOKENS) > 0])


@lazy_kernel(items="nodes")
def _going_on(text: Array, positions: Array, nodes: Array) -> tuple[Array, Array, Array]:
    """An n-gram that was found is the context of the next position, unless it ends a line."""
    following, contexts, words = np.empty((3, len(nodes) + 1), np.int32)
    kept = 0
    for index in range(len(nodes)):
        at = positions[index]
        following[kept], contexts[kept], words[kept] = at + 1, nodes[index], text[min(at + 1, len(text) - 1)]
        kept += (nodes[index] != MISSING) & (text[at] != EOS) & (at + 1 < len(text))
    return following[:kept], contexts[:kept], words[:kept]


@lazy_kernel(items="words")
def _find(starts: Array, known: Array, contexts: Array, words: Array) -> Array:
    """Binary searches in lockstep and without branches, so that their cache misses overlap."""
    nodes = np.full(len(words), MISSING, np.int32)
    if not len(known):
        return nodes
    lows, widths = np.empty((2, 512), np.uint32)
    searching = np.empty(513, np.uint32)
    for first in range(0, len(words), 512):
        asked, found = words[first : first + 512], nodes[first : first + 512]
        active = 0
        for index in range(len(asked)):
            context = np.uint32(max(contexts[first + index], 0))
            lows[index] = starts[context]
            widths[index] = (starts[context + np.uint32(1)] - starts[context]) * (
                contexts[first + index] >= 0
            )
        for index in range(len(asked)):
            searching[active] = index
            active += widths[index] > 1
        while active:
            still = 0
            for rank in range(active):
                index = searching[rank]
                half = widths[index] >> np.uint32(1)
                lows[index] += half * np.uint32(known[lows[index] + half] <= asked[index])
                widths[index] -= half
                searching[still] = index
                still += widths[index] > 1
            active = still
        for index in range(len(asked)):
            low = min(int(lows[index]), len(known) - 1)
            found[index] = (low + 1) * ((widths[index] > 0) & (known[low] == asked[index])) - 1
    return nodes
