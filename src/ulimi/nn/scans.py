"""The recurrences of an LSTM and a QRNN: fused kernels on a CPU, cuDNN and a parallel scan elsewhere.

Sequences are (steps, lanes, features). No gradient flows into the state carried in, or out of the last cell.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ulimi.nn.kernels import gates as kernels
from ulimi.nn.kernels.lanes import LANES
from ulimi.nn.kernels.product import add_product
from ulimi.nn.ops import flat, run

_STEPS_WORTH_PACKING = 8


def _starting_with(first: Tensor, steps: int) -> Tensor:
    sequence = first.new_empty(steps + 1, *first.shape)
    sequence[0] = first
    return sequence


def _adding_products(matrix: Tensor, steps: int) -> Callable[[Tensor, Tensor], object]:
    """A function that does `out += rows @ matrix`, for use at each of `steps`."""
    # The kernel is shaped for 256-bit vectors and float32. Beyond those, PyTorch's own products are faster.
    wide = matrix.dtype != torch.float32 or torch.backends.cpu.get_cpu_capability() == "AVX512"
    if wide or steps < _STEPS_WORTH_PACKING:
        return lambda out, rows: out.addmm_(rows, matrix)
    panels = flat(matrix.unflatten(1, (-1, LANES)).transpose(0, 1).contiguous())
    return lambda out, rows: add_product(flat(out), flat(rows), panels, len(rows))


class _Lstm(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        inputs: Tensor,
        inward: Tensor,
        recurrent: Tensor,
        bias: Tensor,
        output: Tensor,
        cell: Tensor,
    ) -> tuple[Tensor, Tensor]:
        steps, lanes, _ = inputs.shape
        gates = inputs @ inward.T
        outputs, cells = _starting_with(output.to(gates.dtype), steps), _starting_with(cell, steps)
        arrays = [flat(one) for one in (gates, bias, cells, outputs)]
        recur = _adding_products(recurrent.T, steps)
        for step, (gate, before) in enumerate(zip(gates, outputs, strict=False)):
            recur(gate, before)
            kernels.lstm_step(step, lanes, *arrays)
        context.save_for_backward(inputs, inward, recurrent, gates, cells, outputs)
        context.mark_non_differentiable(last := cells[-1].clone())
        return outputs[1:], last

    @staticmethod
    def backward(context: Any, d_outputs: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        inputs, inward, recurrent, gates, cells, outputs = context.saved_tensors
        steps, lanes, _ = inputs.shape
        d_outputs = d_outputs.clone(memory_format=torch.contiguous_format)
        arrays = [flat(one) for one in (gates, cells, d_outputs, torch.zeros_like(cells[0]))]
        recur = _adding_products(recurrent, steps)
        for step in reversed(range(steps)):
            kernels.lstm_step_back(step, lanes, *arrays)
            if step:
                recur(d_outputs[step - 1], gates[step])
        # One product for all the steps, which is more efficient than one for each.
        d_gates = gates.flatten(0, 1)
        d_weights = (d_gates.T @ one.flatten(0, 1) for one in (inputs, outputs[:-1]))
        return gates @ inward, *d_weights, d_gates.sum(0, dtype=torch.float32), None, None


def plain_lstm(
    inputs: Tensor, inward: Tensor, recurrent: Tensor, bias: Tensor, output: Tensor, cell: Tensor
) -> tuple[Tensor, Tensor]:
    parts = [one.to(inputs.dtype) for one in (inward, recurrent, bias, torch.zeros_like(bias))]
    # cuDNN wants its weights in one block, and DropConnect has just made a new matrix.
    block = torch.cat([part.flatten() for part in parts]).split([part.numel() for part in parts])
    weights = [values.view_as(part) for values, part in zip(block, parts, strict=True)]
    state = [one[None].to(inputs.dtype) for one in (output, cell)]
    outputs, _, last = torch.lstm(inputs, state, weights, True, 1, 0.0, torch.is_grad_enabled(), False, False)
    return outputs, last[0].detach().float()


def lstm(
    inputs: Tensor, inward: Tensor, recurrent: Tensor, bias: Tensor, output: Tensor, cell: Tensor
) -> tuple[Tensor, Tensor]:
    """Every step's output and the last cell, from the `output` and `cell` before.

    Gates are in PyTorch's order.
    """
    return (_Lstm.apply if inputs.is_cpu else plain_lstm)(inputs, inward, recurrent, bias, output, cell)


class _Qrnn(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weight: Tensor, bias: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor]:
        steps, lanes, _ = inputs.shape
        gates, cells, outputs = (
            inputs @ weight.T,
            _starting_with(cell, steps),
            inputs.new_empty(steps, *cell.shape),
        )
        run(kernels.pool, lanes, gates, bias, cells, outputs)
        context.save_for_backward(inputs, weight, gates, cells)
        context.mark_non_differentiable(last := cells[-1].clone())
        return outputs, last

    @staticmethod
    def backward(context: Any, d_outputs: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight, gates, cells = context.saved_tensors
        run(
            kernels.pool_back,
            gates.shape[1],
            gates,
            cells,
            d_outputs.contiguous(),
            torch.zeros_like(cells[0]),
        )
        d_gates = gates.flatten(0, 1)
        return gates @ weight, d_gates.T @ inputs.flatten(0, 1), d_gates.sum(0, dtype=torch.float32), None


def plain_qrnn(inputs: Tensor, weight: Tensor, bias: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Each step is an affine map of the cell. Such maps compose, so each round doubles their reach."""
    news, keep, show = (functional.linear(inputs, weight).float() + bias).chunk(3, -1)
    scale = keep.sigmoid()
    shift = (1 - scale) * news.tanh()
    for reach in (2**power for power in range((len(inputs) - 1).bit_length())):
        shift = torch.cat([shift[:reach], shift[reach:] + scale[reach:] * shift[:-reach]])
        scale = torch.cat([scale[:reach], scale[reach:] * scale[:-reach]])
    cells = scale * cell + shift
    return (show.sigmoid() * cells).to(inputs.dtype), cells[-1].detach()


def qrnn(inputs: Tensor, weight: Tensor, bias: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Every step's output and the last cell, by fo-pooling (Bradbury et al., 2017)."""
    return (_Qrnn.apply if inputs.is_cpu else plain_qrnn)(inputs, weight, bias, cell)
