"""Recurrent layers.

A layer's state is one float32 tensor, (lanes, `state_size`), and zeros are a fresh one.
"""

import math

import torch
from torch import Tensor, nn

from ulimi.nn import ops, scans


def _weights(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, columns) / math.sqrt(3 * columns))


def locked_dropout(sequence: Tensor, rate: float) -> Tensor:
    """Variational dropout: each lane loses the same features at every step."""
    return sequence * ops.dropout(sequence.new_ones(sequence.shape[1:]), rate) if rate else sequence


class Lstm(nn.Module):
    """`weight_dropout` is DropConnect: one mask on the recurrent matrix for a whole batch."""

    def __init__(self, inputs: int, width: int, weight_dropout: float = 0.0) -> None:
        super().__init__()
        self.weight_dropout, self.state_size = weight_dropout, 2 * width
        self.inward, self.recurrent = _weights(4 * width, inputs), _weights(4 * width, width)
        self.bias = nn.Parameter(torch.zeros(4 * width))

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        recurrent = ops.dropout(self.recurrent.to(inputs.dtype), self.weight_dropout * self.training)
        outputs, cell = scans.lstm(
            inputs, self.inward.to(inputs.dtype), recurrent, self.bias, *state.chunk(2, 1)
        )
        return outputs, torch.cat([outputs[-1].detach().float(), cell], 1)


class Qrnn(nn.Module):
    """With a `window` of 2, gates also read the input before, which the state carries across batches."""

    def __init__(self, inputs: int, width: int, weight_dropout: float = 0.0, window: int = 1) -> None:
        super().__init__()
        self.weight_dropout, self.width, self.state_size = (
            weight_dropout,
            width,
            width + (window - 1) * inputs,
        )
        self.weight, self.bias = _weights(3 * width, window * inputs), nn.Parameter(torch.zeros(3 * width))

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        cell, before = state[:, : self.width], state[:, self.width :]
        if before.shape[1]:
            delayed = torch.cat([before[None].to(inputs.dtype), inputs[:-1]])
            before, inputs = inputs[-1].detach().float(), torch.cat([inputs, delayed], 2)
        weight = ops.dropout(self.weight.to(inputs.dtype), self.weight_dropout * self.training)
        outputs, cell = scans.qrnn(inputs, weight, self.bias, cell)
        return outputs, torch.cat([cell, before], 1)
