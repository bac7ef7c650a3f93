"""Decoding a pretrained model in PyTorch, by the same search as Ulimi's own."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from ulimi.mt.torch_engine import SearchingEngine
from ulimi.pretrained.seq2seq import Seq2Seq
from ulimi.pretrained.vocabulary import Vocabulary


class TunedEngine(SearchingEngine):
    def __init__(
        self, network: Seq2Seq, vocabulary: Vocabulary, prompt: Sequence[str], threads: int | None = None
    ) -> None:
        end = vocabulary.role("eos")
        writable = sorted(
            {*range(len(vocabulary.pieces))} - {*map(vocabulary.ids.get, vocabulary.specials)} | {end}
        )
        *self.before, first = network.config.decoder_start_token_id, *(vocabulary.ids[one] for one in prompt)
        super().__init__(network.device, len(vocabulary.pieces), writable, first, end, threads)
        self.network = network

    def start(self, sources: Sequence[list[int]]) -> "_Steps":
        return _Steps(self.network, sources, self.before)


class _Steps:
    def __init__(self, network: Seq2Seq, sources: Sequence[list[int]], before: list[int]) -> None:
        self.network, self.cache = network, EncoderDecoderCache(DynamicCache(), DynamicCache())
        self.memory, self.mask = network.encode(sources)
        self.before = self.mask.new_tensor([before] * len(sources), dtype=torch.int64)

    def logits(self, tokens: Tensor) -> Tensor:
        ids, self.before = torch.cat([self.before[: len(tokens)], tokens[:, None]], 1), self.before[:, :0]
        return self.network.step(ids, self.memory, self.mask, self.cache)

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.cache.reorder_cache(hypotheses)  # type: ignore[arg-type]
        self.memory, self.mask, self.before = (
            one[hypotheses] for one in (self.memory, self.mask, self.before)
        )
