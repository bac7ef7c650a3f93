"""A transformers encoder-decoder, as Ulimi's training loop and beam search see it."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ulimi.nn import ops
from ulimi.nn.kernels.lanes import LANES
from ulimi.pretrained.tuning import Rows

Ids = Sequence[Sequence[int]]


class Pairs(Protocol):
    @property
    def sources(self) -> Ids: ...

    @property
    def targets(self) -> Ids: ...


def padded(rows: Ids, filler: int, device: torch.device) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler).to(
        device
    )


def precision(device: torch.device, name: str) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=name == "bf16")


class Seq2Seq(nn.Module):
    """With `outputs`, the softmax is over those rows alone. A target's first `forced` ids are given."""

    def __init__(
        self,
        model: Any,
        outputs: Rows | None = None,
        forced: int = 0,
        smoothing: float = 0.0,
        numbers: str = "fp32",
    ) -> None:
        super().__init__()
        self.model, self.outputs, self.config = model, outputs, model.config
        self.forced, self.smoothing, self.numbers = forced, smoothing, numbers
        scaled = getattr(model.config, "scale_decoder_outputs", False)
        self.scale = model.config.d_model**-0.5 if scaled else 1.0

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, batch: Pairs) -> Tensor:
        """The loss, summed over the target tokens. Padding never reaches the softmax."""
        assert self.outputs is not None
        config, device = self.config, self.device
        read = padded(
            [[config.decoder_start_token_id, *row] for row in batch.targets], config.pad_token_id, device
        )
        wanted = padded([[*row, config.eos_token_id] for row in batch.targets], -1, device)
        wanted[:, : self.forced] = -1
        with precision(device, self.numbers):
            states = self._decode(read, *self.encode(batch.sources))[wanted >= 0]
        states, weight = self._with_bias(states, self.outputs(), self.outputs.used)
        # The loss kernel reads whole lanes, so a last feature holds the filling rows out of the softmax.
        filler = weight.new_zeros(-len(weight) % LANES, weight.shape[1])
        filler[:, -1] = -30
        dtype = torch.bfloat16 if self.numbers == "bf16" else torch.float32
        places = self.outputs.places[wanted[wanted >= 0]]
        return ops.cross_entropy(
            states.to(dtype), torch.cat([weight, filler]).to(dtype), places, self.smoothing
        )

    def encode(self, sources: Ids) -> tuple[Tensor, Tensor]:
        rows = [[*row, self.config.eos_token_id] for row in sources]
        mask = padded(rows, -1, self.device) >= 0
        ids = padded(rows, self.config.pad_token_id, self.device)
        return self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state, mask

    def step(self, tokens: Tensor, memory: Tensor, mask: Tensor, cache: Any) -> Tensor:
        """(hypotheses, length) new tokens to (hypotheses, vocabulary) logits after the last of them."""
        states = self._decode(tokens, memory, mask, cache)[:, -1]
        bias = getattr(self.model, "final_logits_bias", 0.0)
        if self.outputs is None:
            return self.model.get_output_embeddings()(states) + bias
        logits = states.new_full((len(states), self.config.vocab_size), -torch.inf)
        return logits.index_copy(1, self.outputs.used, functional.linear(states, self.outputs())) + bias

    def _decode(self, ids: Tensor, memory: Tensor, mask: Tensor, cache: Any = None) -> Tensor:
        decoded = self.model.get_decoder()(
            input_ids=ids,
            encoder_hidden_states=memory,
            encoder_attention_mask=mask,
            cache=cache,
            use_cache=cache is not None,
        )
        return decoded.last_hidden_state * self.scale

    def _with_bias(self, states: Tensor, weight: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
        bias = getattr(self.model, "final_logits_bias", None)
        column = weight.new_zeros(len(weight), 1) if bias is None else bias[0, used, None]
        return functional.pad(states, (0, 1), value=1.0), torch.cat([weight, column], 1)
