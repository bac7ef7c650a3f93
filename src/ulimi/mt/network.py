"""The encoder-decoder Transformer, with one embedding table for source, target and output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from ulimi.mt.codec import Codec
from ulimi.mt.settings import TranslatorSettings
from ulimi.nn import ops
from ulimi.nn.embedding import Table
from ulimi.nn.kernels.lanes import LANES
from ulimi.nn.machine import DTYPES
from ulimi.nn.packing import Packed
from ulimi.nn.transformer import Cache, Context, CrossAttention, Stack
from ulimi.segment import BOS, EOS, PAD, UNK

# With this gain, what attention reads from the source starts out louder than the decoder's own input.
PASS_THROUGH = 2.0


@dataclass(frozen=True)
class Batch:
    sources: Sequence[Sequence[int]]
    targets: Sequence[Sequence[int]]

    @property
    def tokens(self) -> int:
        return sum(len(target) + 1 for target in self.targets)


class Network(nn.Module):
    outputs: Tensor  # The units that the softmax is over: in a joint vocabulary, often only half of them.
    output_of: Tensor  # Each unit's place among those, or -1.

    def __init__(self, settings: TranslatorSettings, codec: Codec, blend: csr_array | None = None) -> None:
        super().__init__()
        self.settings, self.dtype, size = settings, DTYPES[settings.precision], len(codec.segmenter)
        self.table = Table(size, settings.width, blend)
        self.encoder = Stack(settings, settings.encoder_layers, settings.encoder_hidden, causal=False)
        self.decoder = Stack(
            settings, settings.decoder_layers, settings.decoder_hidden, causal=True, cross=True
        )
        if settings.lexicon_weight:  # A source unit starts next to its translation, so copying it translates.
            last = [branch for branch in self.decoder.branches if isinstance(branch, CrossAttention)][-1]
            last.pass_through(PASS_THROUGH)
        # The loss kernel reads whole lanes. The spare place at the end of `output_of` serves filler rows.
        outputs = torch.tensor([*codec.writable, *[PAD] * (-len(codec.writable) % LANES)])
        output_of = torch.full((size + 1,), -1)
        output_of[list(codec.writable)] = torch.arange(len(codec.writable))
        self.register_buffer("outputs", outputs, persistent=False)
        self.register_buffer("output_of", output_of, persistent=False)

    @property
    def device(self) -> torch.device:
        return self.outputs.device

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the target tokens."""
        table = self.table()
        memory, source = self._encode(batch.sources, table)
        target = Packed.of([[BOS, *target] for target in batch.targets], self.device, self.dtype)
        embedded = self._embed(target.ids, table, self.settings.target_dropout)
        states = self.decoder(embedded, Context(target, memory, source))
        weight, wanted = table.index_select(0, self.outputs), self.output_of[target.next_ids(EOS)]
        return ops.cross_entropy(states, weight.to(self.dtype), wanted, self.settings.label_smoothing)

    def start(self, sources: Sequence[Sequence[int]]) -> Cache:
        return self.decoder.start(*self._encode(sources, self.table()))

    def step(self, tokens: Tensor, cache: Cache) -> Tensor:
        """(hypotheses,) latest tokens to (hypotheses, vocabulary) logits. Bake the table first."""
        table = self.table()
        return functional.linear(self.decoder(self._embed(tokens, table), cache), table.to(self.dtype))

    def _encode(self, sources: Sequence[Sequence[int]], table: Tensor) -> tuple[Tensor, Packed]:
        rows = Packed.of([[*source, EOS] for source in sources], self.device, self.dtype)
        return self.encoder(self._embed(rows.ids, table, self.settings.source_dropout), Context(rows)), rows

    def _embed(self, ids: Tensor, table: Tensor, hide: float = 0.0) -> Tensor:
        if self.training and hide:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < hide, UNK)
        # `index_select` has a much faster backward pass on a CPU than the embedding layer's own.
        return (table.index_select(0, ids) * math.sqrt(self.settings.width)).to(self.dtype)
