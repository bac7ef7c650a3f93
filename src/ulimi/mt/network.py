"""The encoder-decoder Transformer, with one embedding table for source, target and output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ulimi.mt.settings import TranslatorSettings
from ulimi.nn import ops
from ulimi.nn.packing import Packed
from ulimi.nn.transformer import Cache, Context, Stack
from ulimi.segment import BOS, EOS, UNK


@dataclass(frozen=True)
class Batch:
    sources: Sequence[Sequence[int]]
    targets: Sequence[Sequence[int]]

    @property
    def tokens(self) -> int:
        return sum(len(target) + 1 for target in self.targets)


class Network(nn.Module):
    def __init__(self, settings: TranslatorSettings, vocabulary: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.settings, self.dtype = settings, dtype
        # The loss kernel reads whole lanes. The spare rows are never a target, and search bans them.
        self.embedding = nn.Embedding(vocabulary + -vocabulary % 16, settings.width)
        nn.init.normal_(self.embedding.weight, std=0.5 / math.sqrt(settings.width))
        self.encoder = Stack(settings, settings.encoder_layers, settings.encoder_hidden, causal=False)
        self.decoder = Stack(
            settings, settings.decoder_layers, settings.decoder_hidden, causal=True, cross=True
        )

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the target tokens."""
        memory, source = self.encode(batch.sources)
        target = Packed.of([[BOS, *target] for target in batch.targets], memory.device)
        embedded = self._embed(target.ids, self.settings.target_dropout)
        states = self.decoder(embedded, Context(target, memory, source))
        weight = self.embedding.weight.to(self.dtype)
        return ops.cross_entropy(states, weight, target.next_ids(EOS), self.settings.label_smoothing)

    def encode(self, sources: Sequence[Sequence[int]]) -> tuple[Tensor, Packed]:
        rows = Packed.of([[*source, EOS] for source in sources], self.embedding.weight.device)
        return self.encoder(self._embed(rows.ids, self.settings.source_dropout), Context(rows)), rows

    def start(self, sources: Sequence[Sequence[int]]) -> Cache:
        return self.decoder.start(*self.encode(sources))

    def step(self, tokens: Tensor, cache: Cache) -> Tensor:
        """(hypotheses,) latest tokens to (hypotheses, vocabulary) logits of the next."""
        return functional.linear(
            self.decoder(self._embed(tokens), cache), self.embedding.weight.to(self.dtype)
        )

    def _embed(self, ids: Tensor, hide: float = 0.0) -> Tensor:
        if self.training and hide:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < hide, UNK)
        # `index_select` has a much faster backward pass on a CPU than the embedding layer's own.
        return (self.embedding.weight.index_select(0, ids) * math.sqrt(self.settings.width)).to(self.dtype)
