"""An embedding table whose rows can share what they learn."""

import math
from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional


class _Sparse(nn.Module):
    """A fixed sparse matrix. Unlike PyTorch's sparse tensors, `embedding_bag` is fast on every device."""

    columns: Tensor
    starts: Tensor
    values: Tensor

    def __init__(self, matrix: csr_array) -> None:
        super().__init__()
        self.register_buffer("columns", torch.tensor(matrix.indices, dtype=torch.int64), persistent=False)
        self.register_buffer("starts", torch.tensor(matrix.indptr[:-1], dtype=torch.int64), persistent=False)
        self.register_buffer("values", torch.tensor(matrix.data, dtype=torch.float32), persistent=False)

    def forward(self, dense: Tensor) -> Tensor:
        return functional.embedding_bag(
            self.columns, dense.detach(), self.starts, mode="sum", per_sample_weights=self.values
        )


class _Mix(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, mix: _Sparse, transposed: _Sparse) -> Tensor:
        context.transposed = transposed
        return mix(vectors)

    @staticmethod
    def backward(context: Any, d_table: Tensor) -> tuple[Tensor | None, ...]:
        return context.transposed(d_table.contiguous()), None, None


class Table(nn.Module):
    """Called, it gives (rows, width): `mix @ vectors`, or the vectors themselves if there is no `mix`."""

    start: Tensor | None  # Trained rows, to which `vectors` then add.

    def __init__(self, rows: int, width: int, mix: csr_array | None = None) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(rows if mix is None else mix.shape[1], width))
        self.vectors.data *= 0.5 / math.sqrt(width)
        self.mixes = nn.ModuleList([] if mix is None else [_Sparse(mix), _Sparse(mix.T.tocsr())])
        self.register_buffer("start", None, persistent=False)

    def forward(self) -> Tensor:
        rows = _Mix.apply(self.vectors, *self.mixes) if self.mixes else self.vectors
        return rows if self.start is None else rows + self.start

    @torch.no_grad()
    def start_from(self, rows: Tensor) -> None:
        """Finished rows cannot be taken apart again, but what is learned from here on is still shared."""
        self.start = rows
        self.vectors.zero_()

    @torch.no_grad()
    def bake(self) -> None:
        """Keep the rows and forget how they were made, so that using them costs nothing."""
        self.vectors, self.mixes, self.start = nn.Parameter(self()), nn.ModuleList(), None
