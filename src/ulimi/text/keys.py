"""Lines as numbers that are equal when the lines are the same text."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ulimi.text.unicode import match_key


def line_hashes(lines: Iterable[str]) -> NDArray[np.uint64]:
    """The 64-bit BLAKE2b of each line's `match_key`, little-endian. Models store it: never change it."""
    digests = (blake2b(match_key(line).encode(errors="surrogatepass"), digest_size=8) for line in lines)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), "<u8").astype(np.uint64)
