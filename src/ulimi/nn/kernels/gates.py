"""The gates of an LSTM and of a QRNN, forward and backward.

`gates` is (steps, lanes, gates * width). It comes in as a matrix product, is replaced by the activations, and
on the way back by the product's gradient. `cells` and `outputs` are (steps + 1, lanes, width), the first step
being the state carried in. Cells stay in float32.
"""

from typing import Any

from numba import prange

from ulimi.jit import Array, kernel
from ulimi.nn.kernels.lanes import LANES, exp, load, maximum, splat, store


@kernel(inline="always")
def _sigmoid(value: Any) -> Any:
    # Both bounds keep the result, and one minus it, away from denormal floats.
    return splat(1) / (splat(1) + exp(splat(0) - maximum(splat(-30), value)))


@kernel(inline="always")
def _tanh(value: Any) -> Any:
    return splat(2) * _sigmoid(value + value) - splat(1)


@kernel(parallel=True)
def lstm_step(step: int, lanes: int, gates: Array, bias: Array, cells: Array, outputs: Array) -> None:
    width = len(bias) // 4
    for lane in prange(lanes):
        row = step * lanes + lane
        for unit in range(0, width, LANES):
            at, before = 4 * row * width + unit, row * width + unit
            admit = _sigmoid(load(gates, at) + load(bias, unit))
            keep = _sigmoid(load(gates, at + width) + load(bias, unit + width))
            news = _tanh(load(gates, at + 2 * width) + load(bias, unit + 2 * width))
            show = _sigmoid(load(gates, at + 3 * width) + load(bias, unit + 3 * width))
            cell = keep * load(cells, before) + admit * news
            store(gates, at, admit)
            store(gates, at + width, keep)
            store(gates, at + 2 * width, news)
            store(gates, at + 3 * width, show)
            store(cells, before + lanes * width, cell)
            store(outputs, before + lanes * width, show * _tanh(cell))


@kernel(parallel=True)
def lstm_step_back(
    step: int, lanes: int, gates: Array, cells: Array, d_outputs: Array, d_cell: Array
) -> None:
    """`d_outputs` is (steps, lanes, width). `d_cell`, (lanes, width), is carried to the step before."""
    width = len(d_cell) // lanes
    for lane in prange(lanes):
        row, one = step * lanes + lane, splat(1)
        for unit in range(0, width, LANES):
            at, before = 4 * row * width + unit, row * width + unit
            admit, keep = load(gates, at), load(gates, at + width)
            news, show = load(gates, at + 2 * width), load(gates, at + 3 * width)
            squashed, d_output = _tanh(load(cells, before + lanes * width)), load(d_outputs, before)
            d = load(d_cell, lane * width + unit) + d_output * show * (one - squashed * squashed)
            store(gates, at, d * news * admit * (one - admit))
            store(gates, at + width, d * load(cells, before) * keep * (one - keep))
            store(gates, at + 2 * width, d * admit * (one - news * news))
            store(gates, at + 3 * width, d_output * squashed * show * (one - show))
            store(d_cell, lane * width + unit, d * keep)


@kernel(parallel=True)
def pool(lanes: int, gates: Array, bias: Array, cells: Array, outputs: Array) -> None:
    """fo-pooling over every step. `outputs` is (steps, lanes, width)."""
    width = len(bias) // 3
    for lane in prange(lanes):
        for row in range(lane, len(outputs) // width, lanes):
            for unit in range(0, width, LANES):
                at, before = 3 * row * width + unit, row * width + unit
                news = _tanh(load(gates, at) + load(bias, unit))
                keep = _sigmoid(load(gates, at + width) + load(bias, unit + width))
                show = _sigmoid(load(gates, at + 2 * width) + load(bias, unit + 2 * width))
                cell = news + keep * (load(cells, before) - news)
                store(gates, at, news)
                store(gates, at + width, keep)
                store(gates, at + 2 * width, show)
                store(cells, before + lanes * width, cell)
                store(outputs, before, show * cell)


@kernel(parallel=True)
def pool_back(lanes: int, gates: Array, cells: Array, d_outputs: Array, d_cell: Array) -> None:
    width = len(d_cell) // lanes
    steps = len(d_outputs) // len(d_cell)
    for lane in prange(lanes):
        one = splat(1)
        for step in range(steps - 1, -1, -1):
            row = step * lanes + lane
            for unit in range(0, width, LANES):
                at, before = 3 * row * width + unit, row * width + unit
                news, keep, show = load(gates, at), load(gates, at + width), load(gates, at + 2 * width)
                d_output = load(d_outputs, before)
                d = load(d_cell, lane * width + unit) + d_output * show
                cell = load(cells, before + lanes * width)
                store(gates, at, d * (one - keep) * (one - news * news))
                store(gates, at + width, d * (load(cells, before) - news) * keep * (one - keep))
                store(gates, at + 2 * width, d_output * cell * show * (one - show))
                store(d_cell, lane * width + unit, d * keep)
