"""A bidirectional LSTM classifier, alone or as the two arms of a Siamese network (Abdullah et al. 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ulimi.classify.settings import NetworkSettings
from ulimi.nn.embedding import Table

Ids = NDArray[np.int64]  # One text's words. There is always at least one.


@dataclass(frozen=True)
class Batch:
    texts: Sequence[Ids]
    translations: Sequence[Ids]  # Empty for one language.
    labels: Ids

    @property
    def tokens(self) -> int:
        return len(self.labels)


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, words: int, labels: int, siamese: bool) -> None:
        super().__init__()
        self.settings, self.siamese = settings, siamese
        self.table = Table(words, settings.dimensions)
        # Padding follows the text in both, so it changes nothing. Packed sequences are several times slower.
        self.onward, self.reverse = (
            nn.LSTM(settings.dimensions, settings.hidden, batch_first=True) for _ in range(2)
        )
        self.dense = nn.Linear((3 if siamese else 1) * settings.hidden, settings.dense)
        self.output = nn.Linear(settings.dense, labels)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, batch: Batch) -> Tensor:
        """The summed loss. A Siamese network also learns from each version alone, as it will be used."""
        encoded = self.encode([*batch.texts, *batch.translations])
        first, second = encoded[: batch.tokens], encoded[-batch.tokens :]
        views = [(first, second), (first, first), (second, second)] if self.siamese else [(first, first)]
        labels = torch.from_numpy(batch.labels).to(encoded.device)
        losses = [functional.cross_entropy(self.classify(*view), labels, reduction="sum") for view in views]
        return torch.stack(losses).mean() + batch.tokens * self.settings.delta * self.class_distances()

    def class_distances(self) -> Tensor:
        """The squared distances between the classes' weight vectors, summed over ordered pairs."""
        weights = self.output.weight
        return 2 * len(weights) * (weights - weights.mean(dim=0)).square().sum()

    def logits(self, texts: Sequence[Ids]) -> Tensor:
        """(texts, labels). A text in one language stands on both arms."""
        encoded = self.encode(texts)
        return self.classify(encoded, encoded)

    def classify(self, first: Tensor, second: Tensor) -> Tensor:
        merged = torch.cat([first, second, (first - second).abs()], dim=1) if self.siamese else first
        return self.output(self.dropout(self.dense(merged).relu()))

    def encode(self, texts: Sequence[Ids]) -> Tensor:
        """(texts, hidden): the two directions summed, and pooled over the words."""
        table = self.table()
        ids = pad_sequence(list(map(torch.from_numpy, texts)), batch_first=True).to(table.device)
        lengths = torch.tensor(list(map(len, texts)), device=table.device)[:, None]
        rows = torch.arange(len(texts), device=table.device)[:, None]
        places = torch.arange(ids.shape[1], device=table.device)
        mirror, inside = (lengths - 1 - places).clamp_min(0), (places < lengths)[:, :, None]
        # One mask for all of a text's words (Gal and Ghahramani 2016).
        words = functional.embedding(ids, table) * self.dropout(table.new_ones(len(texts), 1, table.shape[1]))
        onward, reverse = self.onward(words)[0], self.reverse(words[rows, mirror])[0]
        if self.settings.pooling == "last":
            return (onward + reverse)[rows, lengths - 1].squeeze(1)
        if self.settings.pooling == "mean":
            return ((onward + reverse) * inside).sum(dim=1) / lengths
        return (onward + reverse[rows, mirror]).masked_fill(~inside, -torch.inf).amax(dim=1)
