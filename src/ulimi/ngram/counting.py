"""Counting n-grams without comparing any.

If the occurrences of the (n-1)-grams are in order, one stable counting sort by the word to their left puts
the n-grams in order. It also pairs each n-gram with its suffix, which is what Kneser-Ney needs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ulimi.jit import Array, lazy_kernel
from ulimi.ngram.trie import Level
from ulimi.ngram.vocabulary import BOS, EOS


@dataclass
class Counts(Level):
    suffixes: Array  # The node of each n-gram without its first word.
    raw: Array
    # As a lower order counts: distinct words to the left, or the raw count if it begins a line.
    adjusted: Array


def count(text: Array, size: int, order: int) -> Iterator[Counts]:
    """The n-grams of each order in turn, of a text with `size` kinds of id. Every id is a unigram."""
    raw = np.bincount(text, minlength=size).astype(np.int32)
    parents, firsts = np.zeros(size, np.int32), np.arange(size + 1)
    level = Counts(np.array([0, size], np.int32), np.arange(size, dtype=np.int32), parents, raw, raw)
    # Every position, as an occurrence of the empty n-gram to its right.
    occurrences = np.zeros((len(text), 2), np.int32)
    occurrences[:, 0] = np.arange(1, len(text) + 1, dtype=np.int32)
    occurrences = _sort_by_left_word(text, occurrences, size, EOS)[0]
    occurrences[:, 1] = level.words.repeat(raw)
    for _ in range(1, order):
        occurrences, buckets = _sort_by_left_word(text, occurrences, size, BOS)
        longer, parents, firsts, adjusted = _group(
            occurrences, buckets, level.words, level.suffixes, parents, firsts
        )
        level.adjusted = np.where(adjusted, adjusted, level.raw)
        yield level
        level = Counts(*longer, longer[-1])
        # Nothing lies to the left of a line's start, so those rows are closed over.
        starting = buckets[BOS + 1] - buckets[BOS]
        occurrences[starting : buckets[BOS + 1]] = occurrences[: buckets[BOS]]
        occurrences = occurrences[starting:]
    yield level


@lazy_kernel()
def _sort_by_left_word(text: Array, occurrences: Array, size: int, line_end: int) -> tuple[Array, Array]:
    """Rows of (position, node) moved one word left and sorted by that word, and each word's first row."""
    left = np.empty(len(occurrences), np.int32)
    for row in range(len(left)):
        word = text[occurrences[row, 0] - 1]  # Before the first line this wraps round, to an `EOS`.
        left[row] = line_end if word == EOS else word
    buckets = np.zeros(size + 2, np.int64)
    for word in left:
        buckets[word + 2] += 1
    for word in range(size + 1):
        buckets[word + 1] += buckets[word]
    moved = np.empty((len(left), 2), np.int32)
    for row in range(len(left)):
        place = buckets[left[row] + 1]
        moved[place, 0], moved[place, 1] = occurrences[row, 0] - 1, occurrences[row, 1]
        buckets[left[row] + 1] += 1
    return moved, buckets[:-1]


@lazy_kernel()
def _group(
    occurrences: Array, buckets: Array, words: Array, suffixes: Array, parents: Array, firsts: Array
) -> tuple[tuple[Array, Array, Array, Array], Array, Array, Array]:
    """Number the distinct n-grams, and leave in `occurrences` their nodes in place of their suffixes'.

    The last four arguments describe the order below; `firsts` is the first node that begins with each word.
    """
    new_suffixes, raw = np.empty(len(occurrences), np.int32), np.zeros(len(occurrences), np.int32)
    new_firsts = np.zeros(len(buckets), np.int64)
    nodes = 0
    for word in range(len(buckets) - 1):
        previous = -1
        for row in range(buckets[word], buckets[word + 1]):
            nodes += occurrences[row, 1] != previous
            previous = new_suffixes[nodes - 1] = occurrences[row, 1]
            raw[nodes - 1] += 1
            occurrences[row, 1] = nodes - 1
        new_firsts[word + 1] = nodes

    new_words, new_parents = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    left_words = np.zeros(len(words), np.int32)
    for node in range(nodes):
        suffix = new_suffixes[node]
        new_words[node], new_parents[node] = words[suffix], parents[suffix]
        left_words[suffix] += 1
    # An n-gram's context has the same first word, and for its suffix the context of the n-gram's suffix.
    starts = np.zeros(len(words) + 1, np.int32)
    for word in range(len(buckets) - 1):
        parent = firsts[word]
        for node in range(new_firsts[word], new_firsts[word + 1]):
            while suffixes[parent] != new_parents[node]:
                parent += 1
            new_parents[node] = parent
            starts[parent + 1] += 1
    for parent in range(len(words)):
        starts[parent + 1] += starts[parent]
    return (starts, new_words, new_suffixes[:nodes], raw[:nodes]), new_parents, new_firsts, left_words
