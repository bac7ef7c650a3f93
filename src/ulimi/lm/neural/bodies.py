"""What lies between a language model's embeddings and its softmax.

A body reads (steps, lanes, width) and a state, and gives the same shape and the next state.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from ulimi.lm.neural.settings import NeuralSettings
from ulimi.nn import ops
from ulimi.nn.packing import Packed
from ulimi.nn.recurrent import Lstm, Qrnn, locked_dropout
from ulimi.nn.transformer import Cache, Context, FeedForward, Linear, Norm, Stack


def drop(sequence: Tensor, rate: float, settings: NeuralSettings) -> Tensor:
    return (locked_dropout if settings.variational else ops.dropout)(sequence, rate)


class Recurrent(nn.Module):
    """The state is (lanes, `state_size`): every layer's, side by side."""

    def __init__(self, settings: NeuralSettings, sizes: list[tuple[int, int]]) -> None:
        super().__init__()
        self.settings = settings
        layers = [
            Lstm(*size, settings.weight_dropout)
            if settings.body == "lstm"
            else Qrnn(*size, settings.weight_dropout, window=1 if index else 2)
            for index, size in enumerate(sizes)
        ]
        self.layers, self.state_sizes = nn.ModuleList(layers), [layer.state_size for layer in layers]
        self.state_size = sum(self.state_sizes)

    def fresh(self, lanes: int) -> Tensor:
        return torch.zeros(lanes, self.state_size, device=next(self.parameters()).device)

    def go_on(self, embedded: Tensor, state: Tensor | None, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Continue the lanes `rows` of `state`, which is left as it was."""
        return self(embedded, self.fresh(len(rows)) if state is None else state[rows])


class Stacked(Recurrent):
    def __init__(self, settings: NeuralSettings) -> None:
        projected = settings.wiring == "projected"
        sizes = [settings.hidden] * (settings.layers - 1) + [settings.hidden if projected else settings.width]
        super().__init__(settings, list(zip([settings.width, *sizes], sizes, strict=False)))
        self.projection = Linear(settings.hidden, settings.width) if projected else nn.Identity()

    def forward(self, sequence: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        states = list(state.split(self.state_sizes, 1))
        for index, layer in enumerate(self.layers):
            if index and self.training:
                sequence = drop(sequence, self.settings.hidden_dropout, self.settings)
            sequence, states[index] = layer(sequence, states[index])
        return self.projection(sequence), torch.cat(states, 1)


class Residual(Recurrent):
    def __init__(self, settings: NeuralSettings) -> None:
        width, layers, wide = settings.width, settings.layers, settings.feed_forward
        super().__init__(settings, [(width, settings.hidden)] * layers)
        self.projections = nn.ModuleList(Linear(settings.hidden, width) for _ in range(layers))
        self.feeds = nn.ModuleList(FeedForward(width, wide, 0.5) for _ in range(layers if wide else 0))
        self.norms = nn.ModuleList(Norm(width) for _ in range(1 + layers + len(self.feeds)))

    def forward(self, sequence: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        states, norms, shape = list(state.split(self.state_sizes, 1)), iter(self.norms), sequence.shape[:2]

        def add(stream: Tensor, branch: Tensor) -> tuple[Tensor, Tensor]:
            norm: Any = next(norms)
            return ops.add_norm(stream, branch, norm.gain, norm.bias, self.settings.dropout * self.training)

        rows = sequence.flatten(0, 1)
        stream, rows = add(torch.zeros_like(rows, dtype=torch.float32), rows)
        for index, layer in enumerate(self.layers):
            outputs, states[index] = layer(rows.unflatten(0, shape), states[index])
            stream, rows = add(stream, self.projections[index](outputs.flatten(0, 1)))
            if self.feeds:
                stream, rows = add(stream, self.feeds[index](rows, None))
        return rows.unflatten(0, shape), torch.cat(states, 1)


class Attentive(nn.Module):
    """A Transformer. It carries nothing from one batch to the next."""

    state_size = 0

    def __init__(self, settings: NeuralSettings) -> None:
        super().__init__()
        self.window = settings.bptt
        self.stack = Stack(settings, settings.layers, settings.feed_forward, causal=True)

    def fresh(self, lanes: int) -> Tensor:
        return torch.zeros(lanes, 0, device=next(self.parameters()).device)

    def forward(self, sequence: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        steps, lanes, _ = sequence.shape
        context = Context(Packed.even(lanes, steps, sequence.device))
        rows = self.stack(sequence.transpose(0, 1).flatten(0, 1).contiguous(), context)
        return rows.unflatten(0, (lanes, steps)).transpose(0, 1), state

    def go_on(self, embedded: Tensor, state: Cache | None, rows: Tensor) -> tuple[Tensor, Cache]:
        cache = Cache() if state is None else copy.copy(state)
        cache.select(rows, None)
        outputs = []
        for step in embedded[-self.window :]:
            cache.past = {layer: past[:, :, 1 - self.window :] for layer, past in cache.past.items()}
            outputs.append(self.stack(step, cache))
        return torch.stack(outputs), cache


def make_body(settings: NeuralSettings) -> Recurrent | Attentive:
    if settings.body == "transformer":
        return Attentive(settings)
    return Residual(settings) if settings.wiring == "residual" else Stacked(settings)
