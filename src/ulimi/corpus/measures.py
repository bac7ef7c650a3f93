"""Everything that the simple filters need to know about a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ulimi.text.keys import line_hashes

Counts = NDArray[np.int32]
Keys = NDArray[np.uint64]

WINDOW = 8  # Letters. Shorter runs recur in any sentence.


@dataclass(frozen=True)
class Measures:
    words: Counts  # Runs of anything but white space.
    signs: Counts
    letters: Counts  # Without their marks, so that a count does not depend on tones being written.
    digits: Counts
    repeats: Counts  # Runs of WINDOW letters that stand earlier in the line too.
    keys: Keys  # Equal where `match_key` is.

    @property
    def sizes(self) -> Counts:
        return self.letters + self.digits


def measure(lines: Sequence[str], find_repeats: bool = False) -> Measures:
    """Without `find_repeats`, which takes as long as all the rest, every line has none."""
    from ulimi.corpus.scan import scan  # Numba takes a third of a second to import.

    counts, keys = scan(lines, find_repeats)
    words, signs, letters, digits, repeats = counts
    only_signs = np.flatnonzero(letters + digits == 0)
    keys[only_signs] = line_hashes(lines[row] for row in only_signs.tolist())
    return Measures(words, signs, letters, digits, repeats, keys)
