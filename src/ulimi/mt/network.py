"""The encoder-decoder network, with one embedding table for source, target and output."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from ulimi.mt.codec import Codec
from ulimi.mt.mixture import Batch
from ulimi.mt.settings import TranslatorSettings
from ulimi.nn import ops
from ulimi.nn.embedding import Table
from ulimi.nn.kernels.lanes import LANES
from ulimi.nn.machine import DTYPES
from ulimi.nn.packing import Packed
from ulimi.nn.seq2seq import RecurrentDecoder, RecurrentEncoder
from ulimi.nn.transformer import Cache, Context, CrossAttention, Stack
from ulimi.segment import BOS, EOS, PAD, UNK

# With this gain, what attention reads from the source starts out louder than the decoder's own input.
PASS_THROUGH = 2.0


class Network(nn.Module):
    outputs: Tensor  # The units that the softmax is over: in a joint vocabulary, often only half of them.
    output_of: Tensor  # Each unit's place among those, or -1.

    def __init__(self, settings: TranslatorSettings, codec: Codec, blend: csr_array | None = None) -> None:
        super().__init__()
        self.settings, self.dtype, size = settings, DTYPES[settings.precision], len(codec.pieces)
        self.tags = codec.target_tags
        self.table = Table(size, settings.width, blend)
        self.encoder = _encoder(settings)
        count = len(self.tags) if self.tags and settings.decoders == "separate" else 1
        self.decoders = nn.ModuleList(_decoder(settings) for _ in range(count))
        # The loss kernel reads whole lanes. The spare place at the end of `output_of` serves filler rows.
        outputs = torch.tensor([*codec.writable, *[PAD] * (-len(codec.writable) % LANES)])
        output_of = torch.full((size + 1,), -1)
        output_of[list(codec.writable)] = torch.arange(len(codec.writable))
        self.register_buffer("outputs", outputs, persistent=False)
        self.register_buffer("output_of", output_of, persistent=False)

    @property
    def device(self) -> torch.device:
        return self.outputs.device

    def decoder(self, language: int) -> Any:
        return self.decoders[language % len(self.decoders)]

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the target tokens."""
        table = self.table()
        weight = table.index_select(0, self.outputs).to(self.dtype)
        return torch.stack(list(self._losses(batch, table, weight))).sum()

    def start(self, sources: Sequence[Sequence[int]], language: int = 0) -> Cache:
        return self.decoder(language).start(*self._encode(sources, self.table()))

    def step(self, tokens: Tensor, cache: Cache, language: int = 0) -> Tensor:
        """(hypotheses,) latest tokens to (hypotheses, vocabulary) logits. Bake the table first."""
        table = self.table()
        embedded = self._embed(tokens, table)
        if self.tags:
            embedded = embedded + self._embed(tokens.new_tensor([self.tags[language]]), table)
        return functional.linear(self.decoder(language)(embedded, cache), table.to(self.dtype))

    def _losses(self, batch: Batch, table: Tensor, weight: Tensor) -> Iterator[Tensor]:
        for number, decoder in enumerate(self.decoders):
            own = batch.into(number) if len(self.decoders) > 1 else batch
            if not own.targets:  # The optimiser and the other processes expect every gradient.
                yield 0 * torch.stack([parameter.sum() for parameter in decoder.parameters()]).sum()
                continue
            memory, source = self._encode(own.sources, table)
            target = Packed.of([[BOS, *target] for target in own.targets], self.device, self.dtype)
            embedded = self._embed(target.ids, table, self.settings.target_dropout)
            if self.tags:  # So that a shallow decoder need not attend to the source's first token.
                tags = target.spread(np.array(self.tags)[list(own.languages)])
                embedded = embedded + self._embed(tags, table)
            states, wanted = decoder(embedded, Context(target, memory, source)), target.next_ids(EOS)
            yield ops.cross_entropy(states, weight, self.output_of[wanted], self.settings.label_smoothing)

    def _encode(self, sources: Sequence[Sequence[int]], table: Tensor) -> tuple[Tensor, Packed]:
        rows = Packed.of([[*source, EOS] for source in sources], self.device, self.dtype)
        return self.encoder(self._embed(rows.ids, table, self.settings.source_dropout), Context(rows)), rows

    def _embed(self, ids: Tensor, table: Tensor, hide: float = 0.0) -> Tensor:
        if self.training and hide:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < hide, UNK)
        # `index_select` has a much faster backward pass on a CPU than the embedding layer's own.
        return (table.index_select(0, ids) * math.sqrt(self.settings.width)).to(self.dtype)


def _encoder(settings: TranslatorSettings) -> nn.Module:
    if settings.arch == "rnn":
        return RecurrentEncoder(settings, settings.encoder_layers)
    return Stack(settings, settings.encoder_layers, settings.encoder_hidden, causal=False)


def _decoder(settings: TranslatorSettings) -> nn.Module:
    decoder = (
        RecurrentDecoder(settings, settings.decoder_layers)
        if settings.arch == "rnn"
        else Stack(settings, settings.decoder_layers, settings.decoder_hidden, causal=True, cross=True)
    )
    if settings.lexicon_weight:  # A source unit starts next to its translation, so copying it translates.
        [one for one in decoder.modules() if isinstance(one, CrossAttention)][-1].pass_through(PASS_THROUGH)
    return decoder
