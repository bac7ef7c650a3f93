"""A trained network as a predictor."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ulimi.jit import Array
from ulimi.lm.neural.network import Network
from ulimi.lm.neural.reading import log10_probabilities
from ulimi.lm.neural.settings import NeuralSettings
from ulimi.lm.predictor import Cursor, Predictor
from ulimi.ngram import EOS
from ulimi.nn import machine
from ulimi.nn.checkpoint import save_weights

WEIGHTS_FILE = "weights.safetensors"


class Neural(Predictor):
    uses_context = True

    def __init__(self, network: Network, threads: int | None = None) -> None:
        self.network, self.threads = network.eval(), threads

    @classmethod
    def load(cls, folder: Path, saved: dict[str, Any], device: str | None, threads: int | None) -> Self:
        # In float32 whatever it was trained in, so that a score does not depend on the processor.
        settings = NeuralSettings.of(saved["settings"], {"precision": "fp32"})
        weights = safetensors.torch.load_file(folder / WEIGHTS_FILE)
        network = Network(settings, saved["size"], phrase_keys=weights.get("phrases.keys"))
        network.load_weights(weights)
        return cls(network.to(machine.choose_device(device)), threads)

    def save(self, folder: Path) -> dict[str, Any]:
        save_weights(folder / WEIGHTS_FILE, self.network.weights())
        return {"type": "neural", "size": self.network.size, "settings": self.network.settings.model_dump()}

    def log10(self, ids: Array, context: bool) -> Array:
        with machine.using_threads(self.threads):
            return log10_probabilities(self.network, ids, context)

    def begin(self, history: Array) -> Cursor:
        start = _Cursor(self.network, torch.zeros(0), self.network.no_ids(1), None)
        return start.read(np.zeros(1, int), np.append(EOS, history)[:, None])


@dataclass(frozen=True)
class _Cursor:
    network: Network
    outputs: Tensor
    recent: Tensor
    state: Any

    @torch.inference_mode()
    def probabilities(self) -> Array:
        return self.network.log_probabilities(self.outputs, self.network.tables()[1]).exp().cpu().numpy()

    def extend(self, lines: Array, ids: Array) -> Cursor:
        return self.read(lines, ids[None])

    @torch.inference_mode()
    def read(self, lines: Array, ids: Array) -> "_Cursor":
        """`ids` is (steps, lines)."""
        network = self.network
        units, rows = (torch.tensor(one, dtype=torch.int64, device=network.device) for one in (ids, lines))
        embedded, recent = network.embed(units, self.recent[:, rows], network.table())
        outputs, state = network.body.go_on(embedded, self.state, rows)
        return _Cursor(network, outputs[-1], recent, state)
