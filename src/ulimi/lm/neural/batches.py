"""An epoch of text as batches. Each lane reads on from the batch before, unless it is marked fresh."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ulimi.jit import Array
from ulimi.lm.neural.settings import NeuralSettings
from ulimi.ngram import EOS, PAD

SHORT_WINDOW_CHANCE = 0.05
WINDOW_DEVIATION = 5
SHORTEST_WINDOW = 5


@dataclass(frozen=True)
class Batch:
    inputs: Array  # (steps, lanes)
    targets: Array
    fresh: Array  # (lanes,)
    pace: float = 1.0

    @property
    def tokens(self) -> int:
        return self.targets.size

    def arrays(self) -> tuple[Array, Array, Array]:
        return self.inputs.astype(np.int64, order="C"), self.targets.astype(np.int64, order="C"), self.fresh


def epoch(
    text: Array,
    donors: Sequence[Array],
    settings: NeuralSettings,
    processes: int,
    random: np.random.Generator,
) -> list[Batch]:
    """With several processes, consecutive batches are their shares of one step."""
    lanes, window = settings.lanes * processes, settings.bptt
    run = 1 if settings.body == "transformer" else settings.run
    # A lane is never longer than its share of the text, or it would read a small one several times over.
    windows = max(1, min(run or len(text), round(len(text) / lanes / window)))
    length = windows * window if run else max(len(text) // lanes, 1)
    runs = [_runs(text, EOS, length, random) if run else _in_order(text, lanes, length)]
    for donor in donors:
        # A donor's lines follow `PAD` in place of `EOS`, which tells the network whose they are.
        wanted = math.ceil(settings.donor_ratio * len(runs[0]) / len(donors))
        runs.append(random.permutation(_runs(donor, PAD, length, random))[:wanted])
    order = np.arange(sum(map(len, runs)))
    order = np.resize(
        random.permutation(order) if run or donors else order, math.ceil(len(order) / lanes) * lanes
    )
    pairs = np.concatenate(runs)[order].reshape(lanes, -1, 2)  # (lanes, steps, input and target)
    starts = np.tile(np.arange(pairs.shape[1]) % length == 0, (lanes, 1))
    for lane in range(lanes if run else 0):  # Lanes take turns to jump, so that every batch is alike.
        pairs[lane], starts[lane] = (
            np.roll(one[lane], lane % windows * window, 0) for one in (pairs, starts)
        )
    starts[:, 0] = True
    return [
        Batch(
            pairs[own, low:high, 0].T,
            pairs[own, low:high, 1].T,
            starts[own, low:high].max(1),
            (high - low) / window,
        )
        for low, high in pairwise(_cuts(pairs.shape[1], settings, random))
        for own in (slice(first, first + settings.lanes) for first in range(0, lanes, settings.lanes))
    ]


def _pairs(text: Array, positions: Array, line_mark: int) -> Array:
    inputs = text.take(positions - 1, mode="wrap")
    return np.stack([np.where(inputs == EOS, line_mark, inputs), text.take(positions, mode="wrap")], -1)


def _in_order(text: Array, lanes: int, length: int) -> Array:
    return _pairs(text, np.arange(lanes * length).reshape(lanes, length), EOS)


def _runs(text: Array, line_mark: int, length: int, random: np.random.Generator) -> Array:
    """Stretches that cover the text. Each begins a line, as a query does, unless the line is very long."""
    line_starts = np.append(0, np.flatnonzero(text == EOS) + 1)
    at = int(random.choice(line_starts[:-1]))
    starts, covered = [], 0
    while covered < len(text):
        starts.append(at)
        end = (at + length) % len(text)
        into_line = end - int(line_starts[np.searchsorted(line_starts, end, side="right") - 1])
        stride = length - (into_line if into_line < length // 2 else 0)
        at, covered = (at + stride) % len(text), covered + stride
    return _pairs(text, np.add.outer(starts, np.arange(length)), line_mark)


def _cuts(steps: int, settings: NeuralSettings, random: np.random.Generator) -> list[int]:
    cuts = [0]
    while cuts[-1] < steps:
        window = settings.bptt
        if settings.variable_bptt:
            usual = window / 2 if random.random() < SHORT_WINDOW_CHANCE else window
            window = max(SHORTEST_WINDOW, round(random.normal(usual, WINDOW_DEVIATION)))
        cuts.append(min(cuts[-1] + window, steps))
    return cuts
