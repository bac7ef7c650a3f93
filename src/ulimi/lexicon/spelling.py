"""Stand-ins for stems, found without a segmenter.

Most words of an agglutinative language occur once, so nothing can be learned about them whole.
A stem shows as a run of letters that is commoner than the runs which overlap its edges.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ulimi.lexicon.sequences import Ints, Sequences

COMMON_WORD = 20  # Seen this often, a word is best learned whole.
COMMON_RUN = 3
BITS_IN_A_STEM = 17  # Four Latin letters, or three Ethiopic syllables.


def spell(vocabulary: Sequence[str]) -> Sequences:
    """Each word's characters, numbered from 1, with a 0 at either end."""
    text = "".join(f" {word} " for word in vocabulary)
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    points = np.where(points == ord(" "), 0, points)
    numbers = np.cumsum(np.bincount(points, minlength=1) > 0) - 1
    lengths = np.fromiter(map(len, vocabulary), np.int64, len(vocabulary)) + 2
    return Sequences.of_lengths(numbers[points], lengths, int(numbers[-1]) + 1)


def runs(spellings: Sequences, width: int, bits: int) -> Sequences:
    """Every run of `width` characters within each word, hashed to `bits` bits."""
    hashes = np.zeros(len(spellings.ids), np.uint64)
    for shift in range(width):
        hashes += np.roll(spellings.ids, -shift).astype(np.uint64) + np.uint64(1)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    room = np.repeat(spellings.starts[1:], spellings.lengths) - np.arange(len(hashes))
    ids = (hashes >> np.uint64(64 - bits)).astype(np.int32)
    return Sequences(ids, spellings.starts, 1 << bits).where(room >= width)


def stems(spellings: Sequences, counts: Ints, keep_whole: NDArray[np.bool_] | bool = False) -> Sequences:
    """For each word its likely stems, or the word itself if it is common or has none."""
    grams = runs(spellings, _stem_width(spellings), bits=20)
    words = grams.rows
    seen = np.bincount(grams.ids, counts[words], grams.size)[grams.ids]
    before = np.where(np.roll(words, 1) == words, np.roll(seen, 1), 0)
    after = np.where(np.roll(words, -1) == words, np.roll(seen, -1), 0)
    rare = (counts < COMMON_WORD) & ~np.asarray(keep_whole)
    peaks = grams.where((seen >= before) & (seen > after) & (seen >= COMMON_RUN) & rare[words])
    whole = np.flatnonzero(peaks.lengths == 0)
    ids = np.insert(peaks.ids, peaks.starts[whole], grams.size + whole)
    used, ids = np.unique(ids, return_inverse=True)
    return Sequences.of_lengths(ids, np.maximum(peaks.lengths, 1), len(used))


def _stem_width(spellings: Sequences) -> int:
    counts = np.bincount(spellings.ids)[1:]
    shares = counts / max(counts.sum(), 1)
    entropy = -float(shares @ np.log2(shares))
    return int(np.clip(round(BITS_IN_A_STEM / max(entropy, 1)), 2, 4))
