"""Going on from a trained translator, whose vocabulary and languages may differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch
import torch

from ulimi.mt.codec import Codec
from ulimi.mt.directions import directions_of, targets_of
from ulimi.mt.loading import WEIGHTS_FILE, read_translator
from ulimi.mt.network import Network
from ulimi.nn.checkpoint import Weights
from ulimi.text import Direction, same_language

TABLE = "table.vectors"


@dataclass(frozen=True)
class Ancestor:
    codec: Codec
    weights: Weights
    directions: list[Direction]

    @classmethod
    def load(cls, folder: Path) -> Self:
        directions = directions_of(read_translator(folder))
        return cls(
            Codec.load(folder), safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes()), directions
        )

    def shares_a_direction(self, directions: Sequence[Direction]) -> bool:
        return any(old.fits(*new) for old in self.directions for new in directions)

    @torch.no_grad()
    def hand_down(self, network: Network, codec: Codec, targets: Sequence[str | None]) -> None:
        """A new unit starts at the mean of the old ones that spell it, and a new decoder as the first."""
        old, rows = self.weights[TABLE], network.table().clone()
        places = {piece: place for place, piece in enumerate(self.codec.pieces)}
        for place, (piece, text) in enumerate(zip(codec.pieces, codec.texts, strict=True)):
            parts = [places[piece]] if piece in places else self.codec.ids([text])[0]
            if parts:
                rows[place] = old[parts].mean(0)
        network.table.start_from(rows)
        network.encoder.load_state_dict(self._under("encoder."))
        for decoder, target in zip(network.decoders, targets, strict=False):
            known = [same_language(one, target) for one in targets_of(self.directions)]
            own = self._under(f"decoders.{known.index(True)}.") if any(known) else {}
            decoder.load_state_dict(own or self._under("decoders.0."))

    def _under(self, prefix: str) -> Weights:
        return {
            name.removeprefix(prefix): one for name, one in self.weights.items() if name.startswith(prefix)
        }
