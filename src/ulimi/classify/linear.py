"""The linear classifier in use. It needs neither scikit-learn nor PyTorch."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from ulimi.classify.classifier import VOCABULARY_FILE, WEIGHTS_FILE
from ulimi.classify.features import Block, Counting, Features, Floats


@dataclass(frozen=True)
class LinearScorer:
    features: Features
    weights: Floats  # (features, labels)
    bias: Floats

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.features.weigh(texts) @ self.weights + self.bias

    def contributions(self, text: str, label: int) -> dict[str, float]:
        """What each word and pair adds to the label's logit, over the mean label's.

        An n-gram's part is shared among the words that hold it, so that the parts still add up.
        """
        tallies, parts, start = self.features.counting.tally([text]), [], 0
        for block, tally in zip(self.features.blocks, tallies.blocks, strict=True):
            columns, values = block.find(tally.names), block.weigh(tally).toarray()[0]
            known, part = columns >= 0, np.zeros(len(columns))
            weights = self.weights[start + columns[known]]
            part[known] = values[columns[known]] * (weights[:, label] - weights.mean(axis=1))
            parts.append(part)
            start += len(values)
        words, pairs, grams = parts
        for_each_count = tallies.spellings @ (grams / tallies.grams.counts.toarray()[0])
        words += tallies.words.counts.toarray()[0] * for_each_count
        names = tallies.words.names + tallies.pairs.names
        return dict(zip(names, [*words.tolist(), *pairs.tolist()], strict=True))

    def save(self, folder: Path) -> None:
        counting, blocks = self.features.counting, self.features.blocks
        listed = {"counting": asdict(counting), "names": [list(block.columns) for block in blocks]}
        (folder / VOCABULARY_FILE).write_bytes(json.dumps(listed, ensure_ascii=False).encode())
        tensors = {f"rarity.{number}": block.rarity for number, block in enumerate(blocks)}
        tensors |= {"weights": np.ascontiguousarray(self.weights), "bias": self.bias}
        (folder / WEIGHTS_FILE).write_bytes(safetensors.numpy.save(tensors))

    @classmethod
    def load(cls, folder: Path) -> Self:
        listed = json.loads((folder / VOCABULARY_FILE).read_bytes())
        tensors = safetensors.numpy.load((folder / WEIGHTS_FILE).read_bytes())
        blocks = [
            Block.of(names, tensors[f"rarity.{number}"]) for number, names in enumerate(listed["names"])
        ]
        return cls(Features(Counting(**listed["counting"]), blocks), tensors["weights"], tensors["bias"])
