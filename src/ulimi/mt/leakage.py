"""Which test lines a model met in training. It keeps a hash of each line, not the line."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ulimi.corpus import line_hashes
from ulimi.mt.lesson import Lesson

SEEN_FILE = "seen.safetensors"


def remember(lesson: Lesson, folder: Path) -> None:
    """With what the model that it started from met, in either direction."""
    lines = [line for pairs in (*lesson.real, *lesson.synthetic) for line in pairs.source + pairs.target]
    earlier = [_hashes(lesson.start)] if lesson.start else []
    hashes = {"lines": np.unique(np.concatenate([line_hashes(lines), *earlier]))}
    (folder / SEEN_FILE).write_bytes(safetensors.numpy.save(hashes))


def seen(folder: Path, sources: Sequence[str], references: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """For each line, whether training held its source or one of its references."""
    hashes = _hashes(folder)
    return np.any([np.isin(line_hashes(lines), hashes) for lines in (sources, *references)], axis=0)


def _hashes(folder: Path) -> NDArray[np.uint64]:
    if not (folder / SEEN_FILE).exists():  # Someone else's model.
        return np.empty(0, np.uint64)
    return safetensors.numpy.load((folder / SEEN_FILE).read_bytes())["lines"]
