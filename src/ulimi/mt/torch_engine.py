"""Decoding in PyTorch: for dev checks, for a GPU, and as the oracle of the CTranslate2 engine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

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


class Steps(Protocol):
    """A network part-way through a batch of sentences."""

    def logits(self, tokens: Tensor) -> Tensor: ...

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None: ...


class SearchingEngine(ABC):
    """Batching, bounds and penalties, for any network. A translation starts after `first`."""

    def __init__(
        self,
        device: torch.device,
        size: int,
        writable: Sequence[int],
        first: int,
        end: int,
        threads: int | None,
    ) -> None:
        self.device, self.first, self.end, self.threads = device, first, end, threads
        self.bans = torch.full((size,), -math.inf, device=device)
        self.bans[list(writable)] = 0

    @abstractmethod
    def start(self, sources: Sequence[list[int]]) -> Steps: ...

    @torch.inference_mode()
    def search(
        self, sources: Sequence[list[int]], bounds: Sequence[Bounds], repetition_penalty: float, how: Search
    ) -> list[list[Hypothesis]]:
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        size = max(1, self.hypotheses_per_batch // how.beam)
        found: dict[int, list[Hypothesis]] = {}
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            least, most = map(list, zip(*(bounds[index] for index in batch), strict=True))
            with machine.using_threads(self.threads):
                decoding = _Decoding(self, [sources[index] for index in batch], least, repetition_penalty)
                task = decoding, torch.full((len(batch),), self.first, device=self.device), self.end, most
                if how.temperature is None:
                    results = search.beam_search(*task, how.beam)
                else:
                    results = search.sample(*task, how.temperature, how.top, how.seed + start)
            found.update(zip(batch, results, strict=True))
        return [found[index] for index in range(len(sources))]

    @property
    def hypotheses_per_batch(self) -> int:
        return HYPOTHESES_PER_BATCH.get(self.device.type, HYPOTHESES_PER_BATCH["cpu"])


class _Decoding:
    def __init__(
        self, engine: SearchingEngine, sources: Sequence[list[int]], least: list[int], penalty: float
    ) -> None:
        self.engine, self.penalty, self.steps = engine, penalty, engine.start(sources)
        self.least = torch.tensor(least, device=engine.device)
        self.written = self.least.new_empty(len(sources), 0)

    def step(self, tokens: Tensor) -> Tensor:
        too_short = self.least > self.written.shape[1]
        logits = self.steps.logits(tokens) + self.engine.bans
        self.written = torch.cat([self.written, tokens[:, None]], 1)
        repeats = logits.gather(1, self.written[:, 1:])
        logits.scatter_(1, self.written[:, 1:], torch.minimum(repeats / self.penalty, repeats * self.penalty))
        logits[:, self.engine.end].masked_fill_(too_short, -math.inf)
        return logits.log_softmax(1)

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.steps.select(hypotheses, sentences)
        self.least, self.written = self.least[hypotheses], self.written[hypotheses]


class TorchEngine(SearchingEngine):
    def __init__(self, network: Network, codec: Codec, language: int = 0, threads: int | None = None) -> None:
        super().__init__(network.device, len(codec.pieces), codec.writable, BOS, EOS, threads)
        self.network, self.language = network, language

    def start(self, sources: Sequence[list[int]]) -> Steps:
        return _OwnSteps(self.network, self.language, sources)


class _OwnSteps:
    def __init__(self, network: Network, language: int, sources: Sequence[list[int]]) -> None:
        self.network, self.language, self.cache = network, language, network.start(sources, language)

    def logits(self, tokens: Tensor) -> Tensor:
        return self.network.step(tokens, self.cache, self.language)

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self.cache.select(hypotheses, sentences)


def load_network(weights: Path, settings: dict[str, Any], codec: Codec, device: str) -> Network:
    place = machine.choose_device(device)
    # On a CPU, a step's matrices are too small to gain from bf16.
    precision = "fp32" if place.type == "cpu" else machine.fast_precision(place)
    network = Network(TranslatorSettings.of(settings, {"precision": precision}), codec)
    network.load_state_dict(safetensors.torch.load_file(weights))
    return network.to(place).eval()
