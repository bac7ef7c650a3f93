"""Sentences laid end to end, so that no work is spent on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor

from ulimi.jit import Array

# bf16 products go through oneDNN, which builds and keeps a kernel for each shape, so they get few row counts.
ROW_MULTIPLES = {torch.bfloat16: 64, torch.float32: 8}


@dataclass(frozen=True)
class Packed:
    """`ids` and `positions` are (rows,): every sentence's tokens, then a few filler rows."""

    ids: Tensor
    positions: Tensor
    starts: Array  # (sentences + 1,)

    @classmethod
    def of(
        cls, sentences: Sequence[Sequence[int]], device: torch.device, dtype: torch.dtype = torch.float32
    ) -> "Packed":
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        starts = np.concatenate([[0], lengths.cumsum()])
        tokens = starts[-1]
        table = np.zeros((2, tokens + -tokens % ROW_MULTIPLES[dtype]), np.int64)
        table[0, :tokens] = np.fromiter(chain.from_iterable(sentences), np.int64, tokens)
        table[1, :tokens] = np.arange(tokens) - starts[:-1].repeat(lengths)
        ids, positions = torch.from_numpy(table).to(device)
        return cls(ids, positions, starts)

    @classmethod
    def even(cls, sentences: int, length: int, device: torch.device) -> "Packed":
        """The layout alone of sentences that are equally long."""
        positions = torch.arange(length, device=device).repeat(sentences)
        return cls(torch.zeros_like(positions), positions, np.arange(sentences + 1) * length)

    @property
    def tokens(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def longest(self) -> int:
        return int(np.diff(self.starts).max())

    @cached_property
    def mask(self) -> Tensor:
        """(sentences, longest): where the padded form holds a token."""
        return torch.from_numpy(np.arange(self.longest) < np.diff(self.starts)[:, None]).to(self.ids.device)

    @cached_property
    def _cells(self) -> Tensor:
        return self.mask.flatten().nonzero().squeeze(1)

    @cached_property
    def mirror(self) -> Tensor:
        """(rows,): the order that turns each sentence back to front."""
        mirrored = self.spread(self.starts[1:] - 1) - self.positions
        mirrored[self.tokens :] = torch.arange(self.tokens, len(self.ids))
        return mirrored

    def spread(self, values: Array) -> Tensor:
        """(sentences,) whole numbers to (rows,), with 0 on filler rows."""
        rows = np.pad(values.repeat(np.diff(self.starts)), (0, len(self.ids) - self.tokens))
        return torch.from_numpy(rows).to(self.ids.device)

    def pad(self, rows: Tensor) -> Tensor:
        """(rows, width) to (sentences, longest, width)."""
        empty = rows.new_zeros(self.mask.numel(), rows.shape[1])
        return empty.index_copy(0, self._cells, rows[: self.tokens]).unflatten(0, self.mask.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        rows = padded.flatten(0, 1).index_select(0, self._cells)
        return torch.nn.functional.pad(rows, (0, 0, 0, len(self.ids) - self.tokens))

    def next_ids(self, end: int) -> Tensor:
        """What follows each row: `end` after a sentence's last token, and -1 on filler rows."""
        following = self.ids.roll(-1)
        following[torch.from_numpy(self.starts[1:] - 1)] = end
        following[self.tokens :] = -1
        return following


def even_cuts(order: Array, lengths: Array, budget: int) -> list[Array]:
    """Deal the examples `order` into batches of about `budget` tokens.

    All batches are about the same size: a small last one would give a noisy step.
    """
    ends = lengths[order].cumsum()
    count = max(1, round(ends[-1] / budget))
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], count + 1), side="right")
    return [order[low:high] for low, high in pairwise(cuts) if high > low]
