"""Vectors for the commonest runs of two and three units, added to the embedding of a run's last unit.

A small network spends much of its training on learning to recognise such runs. Looking them up costs nothing.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from ulimi.jit import Array
from ulimi.nn.embedding import Table
from ulimi.nn.transformer import Linear

REACH = 2  # units before the last


def _keys(ids: Tensor, size: int) -> Tensor:
    """(REACH + steps, lanes) to (steps, lanes, REACH). Counting from 1 keeps the lengths apart."""
    digits, keys = ids + 1, []
    key = digits[REACH:]
    for back in range(1, REACH + 1):
        key = key * (size + 1) + digits[REACH - back : -back]
        keys.append(key)
    return torch.stack(keys, -1)


def common_phrases(text: Array, size: int, fewest: int, most: int) -> Tensor:
    """The keys, in order, of at most `most` runs that occur `fewest` times or more.

    Rarer ones are only memorised.
    """
    keys, counts = np.unique(
        _keys(torch.from_numpy(text.astype(np.int64))[:, None], size).numpy(), return_counts=True
    )
    ranked = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= fewest))]
    return torch.from_numpy(np.append(0, np.sort(keys[ranked])))


class Phrases(nn.Module):
    keys: Tensor  # Row 0 is no run.

    def __init__(self, keys: Tensor, size: int, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("keys", keys)
        self.size, self.dropout = size, dropout
        self.table, self.projection = Table(len(keys), features), Linear(REACH * features, width)
        self.table.vectors.data *= 0.2

    def forward(self, ids: Tensor, dtype: torch.dtype) -> Tensor:
        """(REACH + steps, lanes) to (steps, lanes, width)."""
        wanted, table = _keys(ids, self.size), self.table()
        rows = torch.searchsorted(self.keys, wanted).clamp_max(len(self.keys) - 1)
        found = self.keys[rows] == wanted
        if self.training and self.dropout:  # A dropped run looks like an unknown one.
            found &= torch.rand(found.shape, device=found.device) >= self.dropout
        vectors = table.index_select(0, (rows * found).flatten()) * math.sqrt(table.shape[1])
        return self.projection(vectors.view(*wanted.shape[:2], -1).to(dtype))
