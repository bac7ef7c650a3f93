"""Which test lines a model met in training. It keeps a hash of each line, not the line."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ulimi.corpus import line_hashes
from ulimi.text import Pairs

SEEN_FILE = "seen.safetensors"


def remember(train: Pairs, folder: Path) -> None:
    hashes = {"source": np.unique(line_hashes(train.source)), "target": np.unique(line_hashes(train.target))}
    (folder / SEEN_FILE).write_bytes(safetensors.numpy.save(hashes))


def seen(folder: Path, sources: Sequence[str], references: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """For each line, whether training held its source or one of its references."""
    hashes = safetensors.numpy.load((folder / SEEN_FILE).read_bytes())
    sides = [("source", sources), *(("target", reference) for reference in references)]
    return np.any([np.isin(line_hashes(lines), hashes[side]) for side, lines in sides], axis=0)
