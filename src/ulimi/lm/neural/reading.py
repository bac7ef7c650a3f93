"""Scoring a text with a network, many stretches at a time."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from ulimi.jit import Array
from ulimi.lm.neural.network import Network
from ulimi.ngram import EOS

# A recurrent network scores this many units in one lane, having first read some of those before them.
STRETCH, WARM_UP = 2048, 256
UNITS_AT_ONCE = 4096
FEWEST_LANES = 32  # Below this, a recurrent step waits on memory.


@torch.inference_mode()
def log10_probabilities(network: Network, text: Array, context: bool) -> Array:
    settings, (table, output_table) = network.settings, network.tables()
    attends = settings.body == "transformer"
    stretch, warm_up = (max(settings.bptt // 4, 1), settings.bptt * 3 // 4) if attends else (STRETCH, WARM_UP)
    spans = np.array(list(_spans(text, context, stretch, warm_up)), np.int64).reshape(-1, 3)
    spans = spans[np.argsort(spans[:, 0] - spans[:, 2], kind="stable")]  # The longest first.
    inputs, targets = (
        torch.from_numpy(one.astype(np.int64)).to(network.device) for one in (np.roll(text, 1), text)
    )
    inputs[:1] = EOS
    scores = torch.zeros(len(text), device=network.device)
    while len(spans):
        longest = int(spans[0, 2] - spans[0, 0])
        lanes = max(UNITS_AT_ONCE // longest, 1 if attends else FEWEST_LANES)
        (starts, firsts, ends), spans = torch.from_numpy(spans[:lanes].T).to(network.device), spans[lanes:]
        state, recent = network.body.fresh(len(starts)), network.no_ids(len(starts))
        for steps in torch.arange(longest, device=network.device).split(
            max(UNITS_AT_ONCE // lanes, longest * attends)
        ):
            at = steps[:, None] + starts
            embedded, recent = network.embed(inputs[at.clamp_max(len(text) - 1)], recent, table)
            outputs, state = network.body(embedded, state)
            scored = (at >= firsts) & (at < ends)
            every = network.log_probabilities(outputs[scored], output_table)
            scores[at[scored]] = every.gather(1, targets[at[scored], None]).squeeze(1)
    return scores.cpu().numpy() / math.log(10)


def _spans(text: Array, context: bool, stretch: int, warm_up: int) -> Iterator[tuple[int, int, int]]:
    """Where to start reading, to start scoring and to stop."""
    start = 0
    for end in [len(text)] if context else (np.flatnonzero(text == EOS) + 1).tolist():
        first = start
        while first < end:
            reading = max(start, first - warm_up)
            stop = min(reading + warm_up + stretch, end)
            yield reading, first, stop
            first = stop
        start = end
