"""Batch training: each word in turn is split again, recursively, wherever that lowers the cost.

Every stretch of letters in use is a node with a count and perhaps a split, shared by all the words that hold
it. The unsplit nodes are the morphs.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ulimi.jit import Array, kernel
from ulimi.segment.morfessor.letters import LONGEST_WORD, cut, key_of, letters_of, slot_of

STOPPING_GAIN = 0.005  # nats for each word token, over an epoch

_KEY, _COUNT, _SPLIT = range(3)
# The running totals: morph tokens and types, the lexicon's letters and kinds of letter, the sum of c ln c
# over morphs and over letters, and the table's rows in use.
_TOKENS, _TYPES, _LETTERS, _ALPHABET, _MORPH_SUM, _LETTER_SUM, _ROWS = range(7)
_ROWS_FOR_A_WORD = 4 * LONGEST_WORD
_TABULATED = 1 << 18


class Learned(NamedTuple):
    morphs: list[list[str]]  # of each word
    cost: float  # in nats
    epochs: int


def learn_morphs(
    words: Sequence[str], counts: Sequence[int], corpus_weight: float = 1.0, seed: int = 1
) -> Learned:
    """`words` are distinct, and each has from one to `LONGEST_WORD` letters."""
    points, bounds, may_cut, sums = letters_of(words)
    alphabet, letters = np.unique(points, return_inverse=True)
    numbers = np.arange(_TABULATED, dtype=float)
    logs = np.log(np.maximum(numbers, 1))
    totals, weights, word_tokens = np.zeros(7), np.array(counts, np.int64), sum(counts)
    text = letters.astype(np.int32), sums, may_cut, bounds
    model = totals, np.zeros(len(alphabet), np.int64), numbers * logs, logs.cumsum()
    nodes = np.zeros((2, 3), np.int64)

    def visit(order: Array, added: Array) -> float:
        nonlocal nodes
        while len(order):
            live = nodes[nodes[:, _COUNT] > 0]
            nodes, totals[_ROWS] = _table(live, 3 * (len(live) + 2 * _ROWS_FOR_A_WORD)), len(live)
            done, cost = _visit(order, added, nodes, *text, *model, word_tokens, float(corpus_weight))
            order = order[done:]
        return cost

    random, epochs = np.random.default_rng(seed), 0
    cost, before = visit(np.arange(len(words)), weights), math.inf
    while before - cost > STOPPING_GAIN * word_tokens:
        before, cost, epochs = cost, visit(random.permutation(len(words)), weights[:0]), epochs + 1
    return Learned(cut(words, bounds, _morph_starts(nodes, sums, bounds)), cost, epochs)


@kernel()
def _table(live: Array, least: int) -> Array:
    nodes = np.zeros((2 ** math.ceil(math.log2(least)), 3), np.int64)
    for key, count, split in live:
        slot = slot_of(nodes, key)
        nodes[slot, _KEY], nodes[slot, _COUNT], nodes[slot, _SPLIT] = key, count, split
    return nodes


@kernel(error_model="numpy")
def _visit(
    order: Array,
    added: Array,
    nodes: Array,
    letters: Array,
    sums: Array,
    may_cut: Array,
    bounds: Array,
    totals: Array,
    letter_counts: Array,
    n_logs: Array,
    log_factorials: Array,
    word_tokens: int,
    weight: float,
) -> tuple[int, float]:
    """Add the words in `order` with the counts `added`, or with none, split them again.

    It stops early when the table is half full, and returns how many words it did and the cost. The helpers
    are closures because Numba then inlines them, where passing these arrays would cost more than their work.
    """
    below, waiting, leaves = np.empty((3, LONGEST_WORD + 1, 2), np.int64)
    # What a node's first letters, or its last, would add to the letters' sum and to the alphabet.
    heads, tails = np.zeros((2, LONGEST_WORD + 1, 2))

    def n_log(n: int) -> float:
        return n_logs[np.uint64(n)] if n < _TABULATED else n * math.log(n)

    def log_factorial(n: int) -> float:
        if n < _TABULATED:
            return log_factorials[np.uint64(max(n, 0))]
        return (n + 0.5) * math.log(n) - n + 0.5 * math.log(2 * math.pi)

    def log_choose(n: int, k: int) -> float:
        return log_factorial(n) - log_factorial(k) - log_factorial(n - k)

    def cost(
        tokens: int, types: int, length: int, morph_sum: float, letter_sum: float, kinds: float
    ) -> float:
        """With these added to the totals."""
        tokens, types = tokens + int(totals[_TOKENS]), types + int(totals[_TYPES])
        spelt, alphabet = length + int(totals[_LETTERS]) + types, int(kinds + totals[_ALPHABET])
        corpus = weight * (n_log(tokens + word_tokens) - n_log(word_tokens) - totals[_MORPH_SUM] - morph_sum)
        lexicon = n_log(spelt) - n_log(types) - totals[_LETTER_SUM] - letter_sum - log_factorial(types)
        return corpus + log_choose(tokens - 1, types - 1) + lexicon + log_choose(spelt - 1, alphabet)

    def count_letters(first: int, stop: int, direction: int, step: int, gains: Array) -> None:
        for done, at in enumerate(range(first, stop, direction)):
            seen = letter_counts[letters[at]]
            letter_counts[letters[at]] = seen + step
            gains[done + 1, 0] = gains[done, 0] + n_log(seen + step) - n_log(seen)
            gains[done + 1, 1] = gains[done, 1] + step * (seen == 0 or seen + step == 0)

    def add(start: int, end: int, change: int) -> None:
        """Change the count of a node, and of all below it."""
        below[0, 0], below[0, 1], depth = start, end, 1
        while depth:
            depth -= 1
            low, high = below[depth, 0], below[depth, 1]
            key = key_of(sums, low, high)
            slot = slot_of(nodes, key)
            totals[_ROWS] += nodes[slot, _KEY] == 0
            count, split = nodes[slot, _COUNT], nodes[slot, _SPLIT]
            nodes[slot, _KEY], nodes[slot, _COUNT] = key, count + change
            if split:
                nodes[slot, _SPLIT] = split if count + change else 0
                below[depth, 1], below[depth + 1, 0], below[depth + 1, 1] = low + split, low + split, high
                depth += 2
                continue
            totals[_TOKENS] += change
            totals[_MORPH_SUM] += n_log(count + change) - n_log(count)
            if count == 0 or count + change == 0:  # The morph enters the lexicon, or leaves it.
                step = 1 if change > 0 else -1
                count_letters(low, high, 1, step, heads)
                totals[_TYPES] += step
                totals[_LETTERS] += step * (high - low)
                totals[_LETTER_SUM] += heads[high - low, 0]
                totals[_ALPHABET] += heads[high - low, 1]

    def cost_of_split(start: int, middle: int, end: int, count: int) -> float:
        """What adding both halves would make the cost. A `middle` at the end leaves the node whole."""
        below[0, 0], below[0, 1], below[1, 0], below[1, 1] = start, middle, middle, end
        depth, found, morph_sum, head, tail = 1 + (middle < end), 0, 0.0, 0, 0
        while depth:
            depth -= 1
            low, high = below[depth, 0], below[depth, 1]
            key = key_of(sums, low, high)
            slot = slot_of(nodes, key)
            split = nodes[slot, _SPLIT]
            if split:
                below[depth, 1], below[depth + 1, 0], below[depth + 1, 1] = low + split, low + split, high
                depth += 2
                continue
            before = nodes[slot, _COUNT]
            for leaf in range(found):
                before += count * (leaves[leaf, 0] == key)
            morph_sum += n_log(before + count) - n_log(before)
            leaves[found, 0], found = key, found + 1
            if not before:  # Only a half can be new: what lies below a node is in use.
                head, tail = (high - low, tail) if low == start else (head, high - low)
        gains, length = (tails, tail) if not head else (heads, head + tail)
        types = (head > 0) + (tail > 0)
        return cost(found * count, types, length, morph_sum, gains[length, 0], gains[length, 1])

    for done, word in enumerate(order):
        if totals[_ROWS] + _ROWS_FOR_A_WORD > len(nodes) // 2:
            return done, 0.0
        if len(added):
            add(bounds[word], bounds[word + 1], added[word])
            continue
        waiting[0, 0], waiting[0, 1], left = bounds[word], bounds[word + 1], 1
        while left:
            left -= 1
            start, end = waiting[left, 0], waiting[left, 1]
            slot = slot_of(nodes, key_of(sums, start, end))
            count, best, least = nodes[slot, _COUNT], end, math.inf
            add(start, end, -count)
            count_letters(end - 1, start - 1, -1, 1, tails)
            for at in range(start, end):
                letter_counts[letters[at]] -= 1
            count_letters(start, end, 1, 1, heads)
            for at in range(start, end):
                letter_counts[letters[at]] -= 1
            for middle in range(end, start, -1):
                tried = cost_of_split(start, middle, end, count) if may_cut[middle] else math.inf
                best, least = (middle, tried) if tried < least else (best, least)
            add(start, best, count)
            if best < end:
                add(best, end, count)
                nodes[slot, _COUNT], nodes[slot, _SPLIT] = count, best - start
                waiting[left, 0], waiting[left, 1] = best, end
                waiting[left + 1, 0], waiting[left + 1, 1] = start, best
                left += 2
    return len(order), cost(0, 0, 0, 0.0, 0.0, 0.0)


@kernel()
def _morph_starts(nodes: Array, sums: Array, bounds: Array) -> Array:
    begins = np.zeros(bounds[-1] + 1, np.bool_)
    begins[bounds] = True
    start = 0
    while start < bounds[-1]:  # The stretch up to the next cut is a node: split it, or step over it.
        end = start + 1
        while not begins[end]:
            end += 1
        slot = slot_of(nodes, key_of(sums, start, end))
        begins[start + nodes[slot, _SPLIT]] = True
        start = start if nodes[slot, _SPLIT] else end
    return begins[:-1]
