"""The text format of word2vec, fastText and GloVe: a word and its numbers on each line."""

import logging
import re
from pathlib import Path

import numpy as np

from ulimi import text
from ulimi.embed.vectors import Vectors
from ulimi.errors import UlimiError

logger = logging.getLogger(__name__)


def read(path: Path, encoding: str | None = None) -> Vectors:
    """The first line may give the count and the width. Of a word that comes twice, the first is kept."""
    file = text.read_lines(path, encoding=encoding)
    lines = [(number, line) for number, line in zip(file.numbers, file.lines, strict=True) if line.strip()]
    first = lines[0][1].split()
    has_header = len(first) == 2 and all(map(str.isdecimal, first))
    count, width = map(int, first) if has_header else (len(lines), len(first) - 1)
    if count != len(lines) - has_header or not count:
        raise UlimiError(
            f"{path}, line {lines[0][0]}: the header says {count:,} words, but {len(lines) - 1:,} follow. "
            "Copy or download the file again, or correct the header."
        )
    vectors: dict[str, np.ndarray] = {}
    for number, line in lines[has_header:]:
        fields = line.split()
        try:
            vector = np.array(fields[-width:], np.float32)
            sound = width > 0 and len(vector) == width and np.isfinite(vector).all()
        except ValueError:
            sound = False
        # A word may hold spaces, or be nothing but a no-break space, so its numbers are counted from the end.
        if not sound or (len(fields) == width and not line[0].isspace()) or _has_spare_number(fields, width):
            raise UlimiError(
                f"{path}, line {number}: this is not a word and {width} numbers. "
                "Give vectors in the text format of word2vec or fastText, or a folder of `embed train`."
            )
        if len(fields) > width:
            vectors.setdefault("_".join(fields[:-width]), vector)
    if len(vectors) < count:
        logger.warning(f"{path}: skipped {count - len(vectors):,} words that were blank or repeated.")
    if not vectors:
        raise UlimiError(f"{path} has numbers but no words. Begin each line with its word.")
    # `vec` is also the code of Venetian, and fastText names its files as in cc.zu.300.vec.
    language = text.language_of(re.sub(r"(\.\d+)?(\.vec)?(\.gz)?$", "", path.name.lower()))
    return Vectors(list(vectors), np.stack(list(vectors.values())), language)


def _has_spare_number(fields: list[str], width: int) -> bool:
    return len(fields) > width + 1 and "." in fields[-width - 1] and fields[-width - 1][-1].isdigit()


def write(path: Path, vectors: Vectors) -> None:
    width = vectors.matrix.shape[1]
    pattern = " ".join(["%s"] + ["%.6g"] * width)
    rows = (pattern % (word, *row) for word, row in zip(vectors.words, vectors.matrix, strict=False))
    text.write_lines(path, [f"{len(vectors)} {width}", *rows])
