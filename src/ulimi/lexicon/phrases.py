"""Where short phrases occur in a corpus."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from ulimi.lexicon.sequences import Sequences

LONGEST = 4  # ids. As the digits of one number, they fit 63 bits if there are under 55,000.


class Phrases:
    """Places are sorted by the ids that follow them, so those of any one phrase lie side by side."""

    def __init__(self, lines: Sequences) -> None:
        self.base = lines.size + 1  # The digit 0 is past a line's end.
        places, ends = np.arange(len(lines.ids)), lines.starts[1:][lines.rows]
        codes = np.zeros(len(places), np.int64)
        for ahead in range(LONGEST):
            codes = codes * self.base + np.where(places + ahead < ends, np.roll(lines.ids, -ahead) + 1, 0)
        order = np.argsort(codes, kind="stable")
        self.places: list[int] = order.tolist()
        self.codes: list[int] = codes[order].tolist()

    def cover(self, ids: Sequence[int], chance: random.Random) -> Iterator[tuple[int | None, int]]:
        """From left to right, the longest known phrase: one of its places, or None, and its length."""
        at = 0
        while at < len(ids):
            low, high, length, code, span = 0, len(self.codes), 0, 0, self.base**LONGEST
            for one in ids[at : at + LONGEST]:
                span //= self.base
                code += (one + 1) * span
                first = bisect_left(self.codes, code, low, high)
                last = bisect_left(self.codes, code + span, first, high)
                if first == last:
                    break
                low, high, length = first, last, length + 1
            yield (self.places[chance.randrange(low, high)], length) if length else (None, 1)
            at += length or 1
