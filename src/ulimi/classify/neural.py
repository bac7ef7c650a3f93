"""A neural classifier in use: its words, and its network's logits."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from ulimi.classify.classifier import VOCABULARY_FILE, WEIGHTS_FILE
from ulimi.classify.network import Ids, Network
from ulimi.classify.settings import NetworkSettings
from ulimi.embed.skipgram import split_words
from ulimi.nn.checkpoint import save_weights
from ulimi.nn.machine import choose_device, using_threads
from ulimi.store import Manifest

TEXTS_IN_A_BATCH = 64


@dataclass(frozen=True)
class Vocabulary:
    """One list for both languages, so a text needs no language tag. Stop words are not in it.

    The first word is "", which stands for a text with no known word.
    """

    words: list[str]
    stop_words: list[str]
    language: str | None
    marks: bool

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, texts: Sequence[str], most: int) -> list[Ids]:
        split = split_words(texts, self.language, self.marks)
        ids = np.array([self.numbers.get(word, 0) for word in split.vocabulary], np.int64)[split.lines.ids]
        starts, ids = split.lines.where(ids > 0).starts.tolist(), ids[ids > 0]
        return [
            ids[start:end][:most] if end > start else np.zeros(1, np.int64) for start, end in pairwise(starts)
        ]


class Reader(Protocol):
    def logits(self, texts: Sequence[Ids]) -> torch.Tensor: ...


def logits_of(network: Reader, texts: Sequence[Ids]) -> NDArray[np.float32]:
    order = np.argsort(list(map(len, texts)), kind="stable")  # Texts of one length need little padding.
    batches = np.split(order, range(TEXTS_IN_A_BATCH, len(order), TEXTS_IN_A_BATCH))
    with torch.inference_mode():
        logits = torch.cat([network.logits([texts[row] for row in rows]) for rows in batches])
    return logits.cpu().numpy()[np.argsort(order)]


@dataclass(frozen=True)
class NeuralScorer:
    vocabulary: Vocabulary
    network: Network
    threads: int | None = None

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with using_threads(self.threads):
            return logits_of(self.network, self.vocabulary.ids(texts, self.network.settings.max_words))

    def save(self, folder: Path) -> None:
        (folder / VOCABULARY_FILE).write_bytes(
            json.dumps(asdict(self.vocabulary), ensure_ascii=False).encode()
        )
        save_weights(
            folder / WEIGHTS_FILE,
            {name: one.cpu().clone() for name, one in self.network.state_dict().items()},
        )

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, device: str | None, threads: int | None) -> Self:
        vocabulary = Vocabulary(**json.loads((folder / VOCABULARY_FILE).read_bytes()))
        settings, siamese = (
            NetworkSettings.of(manifest.settings["model"]),
            manifest.settings["arch"] == "siamese",
        )
        network = Network(settings, len(vocabulary.words), len(manifest.details["labels"]), siamese)
        network.load_state_dict(safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes()))
        return cls(vocabulary, network.to(choose_device(device or "cpu")).eval(), threads)
