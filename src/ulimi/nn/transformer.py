"""Transformer blocks: a `Stack` is an encoder, a decoder or a language model's body.

Weights are float32 and are cast to the type of the activations as they are used. Linear layers have no bias.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ulimi.nn import ops, plain
from ulimi.nn.packing import Packed
from ulimi.nn.settings import TransformerSettings


class Linear(nn.Module):
    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / math.sqrt(inputs))

    def forward(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.weight.to(rows.dtype))


class Norm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))


@dataclass(frozen=True)
class Context:
    """The sentences that a stack is reading and, for a decoder, their encoded sources."""

    rows: Packed
    memory: Tensor | None = None
    memory_rows: Packed | None = None


class Cache:
    """What a decoder remembers between steps. Every sentence has as many hypotheses, side by side."""

    def __init__(self) -> None:
        self.length = 0
        self.past: dict[nn.Module, Tensor] = {}  # (hypotheses, 2 * heads, length, size)
        self.sources: dict[nn.Module, tuple[Tensor, Tensor]] = {}  # the same for each sentence, and a mask

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.past = {layer: past[hypotheses] for layer, past in self.past.items()}
        if sentences is not None:
            self.sources = {
                layer: (kv[sentences], mask[sentences]) for layer, (kv, mask) in self.sources.items()
            }


class SelfAttention(nn.Module):
    def __init__(self, settings: TransformerSettings, gain: float, causal: bool) -> None:
        super().__init__()
        self.heads, self.causal, self.rotary = settings.heads, causal, settings.positions == "rotary"
        self.inward = Linear(settings.width, 3 * settings.width, 0.7)
        self.outward = Linear(settings.width, settings.width, gain)

    def forward(self, states: Tensor, context: Context | Cache) -> Tensor:
        projected = self.inward(states)
        if isinstance(context, Cache):
            return self.outward(self._step(projected, context))
        attended = ops.self_attend(
            projected, context.rows, self.heads, causal=self.causal, rotary=self.rotary
        )
        return self.outward(attended)

    def _step(self, projected: Tensor, cache: Cache) -> Tensor:
        query, key, value = plain.split_heads(projected[:, None], 3 * self.heads).chunk(3, 1)
        if self.rotary:
            turn = plain.rotations(cache.length + 1, query.shape[-1], query.device)[-1:]
            query, key = plain.rotate(query, turn), plain.rotate(key, turn)
        latest = torch.cat([key, value], 1)
        cache.past[self] = torch.cat([cache.past[self], latest], 2) if cache.length else latest
        keys, values = cache.past[self].chunk(2, 1)
        return functional.scaled_dot_product_attention(query, keys, values).flatten(1)


class CrossAttention(nn.Module):
    def __init__(self, settings: TransformerSettings, gain: float) -> None:
        super().__init__()
        self.heads = settings.heads
        self.inward = Linear(settings.width, settings.width, 0.7)
        self.memory = Linear(settings.width, 2 * settings.width, 0.7)
        self.outward = Linear(settings.width, settings.width, gain)

    def forward(self, states: Tensor, context: Context | Cache) -> Tensor:
        queries = self.inward(states)
        if isinstance(context, Cache):
            return self.outward(self._step(queries, context))
        assert context.memory_rows is not None
        memory = self.memory(context.memory)
        return self.outward(ops.cross_attend(queries, memory, context.rows, context.memory_rows, self.heads))

    @torch.no_grad()
    def pass_through(self, gain: float) -> None:
        """Start out giving back what is attended to, times `gain`."""
        values = nn.init.orthogonal_(self.memory.weight[len(self.outward.weight) :])
        self.outward.weight.copy_(gain * values.T)

    def remember(self, memory: Tensor, rows: Packed, cache: Cache) -> None:
        keys_and_values = plain.split_heads(rows.pad(self.memory(memory)), 2 * self.heads)
        cache.sources[self] = keys_and_values.contiguous(), rows.mask[:, None, None]

    def _step(self, queries: Tensor, cache: Cache) -> Tensor:
        memory, mask = cache.sources[self]
        # A sentence's hypotheses are its queries, so its source is never copied for each of them.
        query = plain.split_heads(queries.unflatten(0, (len(memory), -1)), self.heads)
        key, value = memory.chunk(2, 1)
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        return plain.join_heads(attended).flatten(0, 1)


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int, gain: float) -> None:
        super().__init__()
        self.inward = Linear(width, hidden)
        self.outward = Linear(hidden, width, gain)

    def forward(self, states: Tensor, context: Context | Cache) -> Tensor:
        return self.outward(self.inward(states).relu_())


class Stack(nn.Module):
    """Branches on a float32 residual stream.

    There is one norm more than there are branches: the first normalises the embeddings, and each of the
    others is fused with the sum that ends a branch. Post-norm differs only in feeding that norm's output
    back into the stream.
    """

    def __init__(
        self, settings: TransformerSettings, layers: int, hidden: int, *, causal: bool, cross: bool = False
    ) -> None:
        super().__init__()
        self.settings = settings
        # The stream then starts with a variance that depth does not change.
        gain = 1 / math.sqrt(2 * layers)
        self.branches = nn.ModuleList()
        for _ in range(layers):
            self.branches.append(SelfAttention(settings, gain, causal))
            if cross:
                self.branches.append(CrossAttention(settings, gain))
            self.branches.append(FeedForward(settings.width, hidden, gain))
        self.norms = nn.ModuleList(Norm(settings.width) for _ in range(len(self.branches) + 1))

    def forward(self, embedded: Tensor, context: Context | Cache) -> Tensor:
        """(rows, width) to the same. With a `Cache`, the rows are each hypothesis's latest token."""
        if self.settings.positions == "sinusoidal":
            embedded = embedded + _sinusoids(context, embedded).to(embedded.dtype)
        stream, states = self._add(torch.zeros_like(embedded, dtype=torch.float32), embedded, self.norms[0])
        for index, branch in enumerate(self.branches, 1):
            stream, states = self._add(stream, branch(states, context), self.norms[index])
        if isinstance(context, Cache):
            context.length += 1
        return states

    def _add(self, stream: Tensor, branch: Tensor, norm: nn.Module) -> tuple[Tensor, Tensor]:
        assert isinstance(norm, Norm)
        rate = self.settings.dropout if self.training else 0.0
        stream, states = ops.add_norm(stream, branch, norm.gain, norm.bias, rate)
        return states.float() if self.settings.norm == "post" else stream, states

    def start(self, memory: Tensor, memory_rows: Packed) -> Cache:
        cache = Cache()
        for branch in self.branches:
            if isinstance(branch, CrossAttention):
                branch.remember(memory, memory_rows, cache)
        return cache


def _sinusoids(context: Context | Cache, like: Tensor) -> Tensor:
    """CTranslate2's own table, which has no limit on length: sines then cosines, counted from 1."""
    half = like.shape[1] // 2
    length = context.length + 1 if isinstance(context, Cache) else context.rows.longest
    frequencies = 10_000 ** (-torch.arange(half, device=like.device) / (half - 1))
    angles = torch.outer(torch.arange(1, length + 1, device=like.device), frequencies)
    table = torch.cat([angles.sin(), angles.cos()], 1)
    return table[-1:] if isinstance(context, Cache) else table[context.rows.positions]
