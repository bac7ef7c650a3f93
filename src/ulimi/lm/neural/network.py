"""Embeddings, a body and a softmax, with the regularisers of Merity et al. (2018)."""

import math

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from ulimi.lm.neural.batches import Batch
from ulimi.lm.neural.bodies import drop, make_body
from ulimi.lm.neural.phrases import REACH, Phrases
from ulimi.lm.neural.settings import LANES, NeuralSettings
from ulimi.ngram import BOS, PAD
from ulimi.nn import ops
from ulimi.nn.embedding import Table
from ulimi.nn.machine import DTYPES


def table_rows(size: int) -> int:
    """The loss kernel reads whole lanes, so the table has a few rows that are no unit."""
    return size + -size % LANES


class Network(nn.Module):
    # Each lane's state after the last batch, and its last ids. As buffers, they are in every checkpoint.
    carried: Tensor
    recent: Tensor

    def __init__(
        self,
        settings: NeuralSettings,
        size: int,
        blend: csr_array | None = None,
        phrase_keys: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.settings, self.size, self.dtype = settings, size, DTYPES[settings.precision]
        self.table = Table(table_rows(size), settings.width, blend)
        self.untied = None if settings.tied else Table(table_rows(size), settings.width, blend)
        self.body = make_body(settings)
        # A normalised body ends in a bias of its own.
        normalised = settings.body == "transformer" or settings.wiring == "residual"
        self.bias = None if normalised else nn.Parameter(torch.zeros(table_rows(size)))
        features = settings.phrase_width, settings.width, settings.phrase_dropout
        self.phrases = None if phrase_keys is None else Phrases(phrase_keys, size, *features)
        self.register_buffer("carried", self.body.fresh(settings.lanes))
        self.register_buffer("recent", self.no_ids(settings.lanes))
        self.input_scale = math.sqrt(settings.width) if settings.scale_inputs else 1.0

    @property
    def device(self) -> torch.device:
        return self.carried.device

    def no_ids(self, lanes: int) -> Tensor:
        """What `embed` takes as the ids before a fresh start."""
        return torch.full((REACH, lanes), BOS, device=self.device)

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the batch, going on from the batch before."""
        settings, table = self.settings, self.table()
        inputs, targets, fresh = (torch.from_numpy(one).to(self.device) for one in batch.arrays())
        embedded, self.recent = self.embed(inputs, self.recent.masked_fill(fresh, BOS), table)
        outputs, self.carried = self.body(embedded, self.carried * ~fresh[:, None])
        dropped = drop(outputs, settings.output_dropout * self.training, settings)
        weight = (self.untied() if self.untied else table).to(self.dtype)
        rows = dropped.flatten(0, 1)
        # The fused loss has no bias, so it rides as one more feature, in a lane of its own.
        if self.bias is not None:
            rows = functional.pad(rows, (0, LANES), value=1.0)
            weight = torch.cat([weight, functional.pad(self.bias[:, None], (0, LANES - 1)).to(self.dtype)], 1)
        loss = ops.cross_entropy(rows, weight, targets.flatten(), 0.0)
        if settings.activation_penalty:
            loss = loss + batch.tokens * settings.activation_penalty * dropped.float().square().mean()
        if settings.change_penalty and len(outputs) > 1:
            loss = loss + batch.tokens * settings.change_penalty * outputs.diff(dim=0).float().square().mean()
        return loss

    def embed(self, ids: Tensor, recent: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """(steps, lanes) to (steps, lanes, width), and what is `recent` after them."""
        scale = torch.full((len(table), 1), self.input_scale, device=ids.device)
        scale = functional.dropout(scale, self.settings.embedding_dropout, self.training)
        rows = table.index_select(0, ids.flatten()) * scale[ids.flatten()]
        sequence, longer = rows.to(self.dtype).unflatten(0, ids.shape), torch.cat([recent, ids])
        if self.phrases:
            sequence = sequence + self.phrases(longer, self.dtype)
        dropped = drop(sequence, self.settings.input_dropout * self.training, self.settings)
        return dropped, longer[-REACH:].clone()

    def log_probabilities(self, outputs: Tensor, table: Tensor) -> Tensor:
        """(rows, width) to (rows, units), in nats. `table` is the output layer's."""
        logits = functional.linear(outputs, table[: self.size].to(self.dtype)).float()
        if self.bias is not None:
            logits += self.bias[: self.size]
        logits[:, [PAD, BOS]] = -math.inf
        return logits.log_softmax(1)

    def tables(self) -> tuple[Tensor, Tensor]:
        """The embeddings, and the output layer's."""
        table = self.table()
        return table, self.untied() if self.untied else table

    def weights(self) -> dict[str, Tensor]:
        return {
            name: tensor for name, tensor in self.state_dict().items() if name not in ("carried", "recent")
        }

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        self.load_state_dict(weights | {"carried": self.carried, "recent": self.recent})

    def bake(self) -> None:
        for table in filter(None, (self.table, self.untied)):
            table.bake()
