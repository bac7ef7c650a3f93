"""A pretrained encoder as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ulimi import pretrained
from ulimi.classify.network import Batch, Ids
from ulimi.classify.neural import logits_of
from ulimi.nn.machine import choose_device, using_threads
from ulimi.pretrained.hub import Base
from ulimi.pretrained.seq2seq import padded, precision
from ulimi.pretrained.tuning import Tuned
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.store import Manifest

LONGEST_PIECE = 16  # characters. Only so much of an article can fill its pieces, so the rest is not cut up.


class TunedNetwork(nn.Module):
    def __init__(self, model: Any, vocabulary: Vocabulary, numbers: str = "fp32") -> None:
        super().__init__()
        self.model, self.numbers = model, numbers
        self.first, self.last, self.pad = map(vocabulary.role, ("cls", "sep", "pad"))

    def forward(self, batch: Batch) -> Tensor:
        logits = self.logits(batch.texts)
        return functional.cross_entropy(
            logits, torch.from_numpy(batch.labels).to(logits.device), reduction="sum"
        )

    def logits(self, texts: Sequence[Ids]) -> Tensor:
        device = next(self.parameters()).device
        ids = padded([[self.first, *text.tolist(), self.last] for text in texts], self.pad, device)
        with precision(device, self.numbers):
            return self.model(input_ids=ids, attention_mask=ids != self.pad).logits.float()


def encode(vocabulary: Vocabulary, texts: Sequence[str], most: int) -> list[Ids]:
    return [
        np.array(row[:most], np.int64)
        for row in vocabulary.encode([one[: most * LONGEST_PIECE] for one in texts])
    ]


@dataclass(frozen=True)
class TunedScorer:
    vocabulary: Vocabulary
    network: TunedNetwork
    most: int  # pieces of a text
    threads: int | None = None
    tuned: Tuned | None = None  # Only when it has just been trained.

    def ids(self, texts: Sequence[str]) -> list[Ids]:
        return encode(self.vocabulary, texts, self.most)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with using_threads(self.threads):
            return logits_of(self.network, self.ids(texts))

    def save(self, folder: Path) -> None:
        assert self.tuned is not None
        roles = self.vocabulary.roles
        self.tuned.save(folder / pretrained.FOLDER)
        self.vocabulary.save(folder / pretrained.FOLDER, [roles["cls_token"]], [roles["sep_token"]])

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, device: str | None, threads: int | None) -> Self:
        base = Base(str(folder / pretrained.FOLDER), translates=False)
        network = TunedNetwork(base.model(), base.vocabulary).to(choose_device(device or "cpu")).eval()
        return cls(base.vocabulary, network, manifest.settings["model"]["max_pieces"], threads)
