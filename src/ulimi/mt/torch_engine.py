"""Decoding in PyTorch: for dev checks, for a GPU, and as the oracle of the CTranslate2 engine."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from torch import Tensor

from ulimi.mt.codec import Codec
from ulimi.mt.engine import Bounds, Hypothesis, Search
from ulimi.mt.network import Network
from ulimi.mt.settings import TranslatorSettings
from ulimi.nn import machine, search
from ulimi.segment import BOS, EOS

HYPOTHESES_PER_BATCH = {"cpu": 256, "cuda": 2560}


class TorchEngine:
    def __init__(self, network: Network, codec: Codec, threads: int | None = None) -> None:
        self.network, self.threads, self.device = network, threads, network.device
        self.bans = torch.full((len(codec.segmenter),), -math.inf, device=self.device)
        self.bans[list(codec.writable)] = 0

    @classmethod
    def load(
        cls, weights: Path, settings: dict[str, Any], codec: Codec, device: str | None, threads: int | None
    ) -> Self:
        place = machine.choose_device(device)
        # On a CPU, a step's matrices are too small to gain from bf16.
        precision = "fp32" if place.type == "cpu" else machine.fast_precision(place)
        network = Network(TranslatorSettings.of(settings, {"precision": precision}), codec)
        network.load_state_dict(safetensors.torch.load_file(weights))
        return cls(network.to(place).eval(), codec, threads)

    @torch.inference_mode()
    def search(
        self, sources: Sequence[list[int]], bounds: Sequence[Bounds], repetition_penalty: float, how: Search
    ) -> list[list[Hypothesis]]:
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        size = max(1, HYPOTHESES_PER_BATCH.get(self.device.type, 256) // how.beam)
        found: dict[int, list[Hypothesis]] = {}
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            least, most = map(list, zip(*(bounds[index] for index in batch), strict=True))
            with machine.using_threads(self.threads):
                decoding = _Decoding(self, [sources[index] for index in batch], least, repetition_penalty)
                task = decoding, torch.full((len(batch),), BOS, device=self.device), EOS, most
                if how.temperature is None:
                    results = search.beam_search(*task, how.beam)
                else:
                    results = search.sample(*task, how.temperature, how.top, how.seed + start)
            found.update(zip(batch, results, strict=True))
        return [found[index] for index in range(len(sources))]


class _Decoding:
    def __init__(
        self, engine: TorchEngine, sources: Sequence[list[int]], least: list[int], penalty: float
    ) -> None:
        self.engine, self.penalty, self.cache = engine, penalty, engine.network.start(sources)
        self.least = torch.tensor(least, device=engine.device)
        self.written = self.least.new_empty(len(sources), 0)

    def step(self, tokens: Tensor) -> Tensor:
        too_short = self.least > self.cache.length
        logits = self.engine.network.step(tokens, self.cache) + self.engine.bans
        self.written = torch.cat([self.written, tokens[:, None]], 1)
        repeats = logits.gather(1, self.written)
        logits.scatter_(1, self.written, torch.minimum(repeats / self.penalty, repeats * self.penalty))
        logits[:, EOS].masked_fill_(too_short, -math.inf)
        return logits.log_softmax(1)

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.cache.select(hypotheses, sentences)
        self.least, self.written = self.least[hypotheses], self.written[hypotheses]
