"""A recurrent encoder and decoder that stand in for a Transformer's `Stack`s (Luong et al. 2015)."""

import torch
from torch import Tensor, nn

from ulimi.nn import ops
from ulimi.nn.packing import Packed
from ulimi.nn.recurrent import Lstm
from ulimi.nn.settings import TransformerSettings
from ulimi.nn.transformer import Cache, Context, CrossAttention, Linear, Norm


class _Layers(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.dropout, self.norm = settings.dropout, Norm(settings.width)

    def _dropped(self, rows: Tensor) -> Tensor:
        return ops.dropout(rows, self.dropout * self.training)

    def _joined(self, states: Tensor, branch: Tensor) -> Tensor:
        rate = self.dropout * self.training
        return ops.add_norm(states.float(), branch, self.norm.gain, self.norm.bias, rate)[1]


class RecurrentEncoder(_Layers):
    """Bidirectional LSTM layers, each direction of half the width, added to the embeddings."""

    def __init__(self, settings: TransformerSettings, layers: int) -> None:
        super().__init__(settings)
        self.onward, self.reverse = (
            nn.ModuleList(Lstm(settings.width, settings.width // 2) for _ in range(layers)) for _ in range(2)
        )

    def forward(self, embedded: Tensor, context: Context) -> Tensor:
        rows, states = context.rows, embedded
        for onward, reverse in zip(self.onward, self.reverse, strict=True):
            states = self._dropped(states)
            mirrored = _read(reverse, states.index_select(0, rows.mirror), rows)
            states = torch.cat([_read(onward, states, rows), mirrored.index_select(0, rows.mirror)], 1)
        return self._joined(embedded, states)


class RecurrentDecoder(_Layers):
    """LSTM layers, then global attention over the source. Without input feeding, it trains in one pass."""

    def __init__(self, settings: TransformerSettings, layers: int) -> None:
        super().__init__(settings)
        self.layers = nn.ModuleList(Lstm(settings.width, settings.width) for _ in range(layers))
        self.query, self.outward = (Linear(settings.width, settings.width, 4.0) for _ in range(2))
        self.attention = CrossAttention(settings, 1.0)

    def forward(self, embedded: Tensor, context: Context | Cache) -> Tensor:
        states = embedded
        for layer in self.layers:
            assert isinstance(layer, Lstm)
            states = self._dropped(states)
            if isinstance(context, Cache):
                before = context.past[layer] if context.length else _fresh(layer, len(states), states)
                [states], context.past[layer] = layer(states[None], before)
            else:
                states = _read(layer, states, context.rows)
        if isinstance(context, Cache):
            context.length += 1
        return self._joined(self.outward(states), self.attention(self.query(states), context))

    def start(self, memory: Tensor, memory_rows: Packed) -> Cache:
        cache = Cache()
        self.attention.remember(memory, memory_rows, cache)
        return cache


def _read(layer: nn.Module, states: Tensor, rows: Packed) -> Tensor:
    """(rows, features) through an LSTM, each sentence from a fresh state."""
    assert isinstance(layer, Lstm)
    steps = rows.pad(states).transpose(0, 1).contiguous()
    return rows.unpad(layer(steps, _fresh(layer, steps.shape[1], states))[0].transpose(0, 1))


def _fresh(layer: Lstm, lanes: int, like: Tensor) -> Tensor:
    return like.new_zeros(lanes, layer.state_size, dtype=torch.float32)
