"""The operations that a network spends its time in, other than matrix products.

On a CPU each is one fused kernel forward and one backward. Elsewhere `ulimi.nn.plain` does the same work.
Widths are multiples of 16, and tensors are (rows, width) in float32 or bfloat16.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ulimi.jit import Array
from ulimi.nn import plain
from ulimi.nn.kernels import attention, loss, masks, norm
from ulimi.nn.packing import Packed

# Enough blocks of rows to occupy a large CPU. Fixed, so that sums do not depend on the thread count.
_ROW_BLOCKS = 32


def flat(tensor: Tensor) -> Array:
    """The tensor's own memory, as the kernels take it."""
    values = tensor.detach().view(-1)
    return (values.view(torch.uint16) if values.dtype == torch.bfloat16 else values).numpy()


def run(kernel: Callable[..., None], *arguments: Any) -> None:
    kernel(*(flat(one) if isinstance(one, Tensor) else one for one in arguments))


class _Dropout(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, rate: float) -> Tensor:
        context.dropout = float(rate), int(torch.randint(2**31, ()))
        return _Dropout.backward(context, values)[0]

    @staticmethod
    def backward(context: Any, values: Tensor) -> tuple[Tensor, None]:
        dropped = values.new_empty(values.shape)
        run(masks.drop, values.contiguous(), *context.dropout, dropped)
        return dropped, None


def dropout(values: Tensor, rate: float) -> Tensor:
    if not rate:
        return values
    return _Dropout.apply(values, rate) if values.is_cpu else functional.dropout(values, rate)


class _AddNorm(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, stream: Tensor, branch: Tensor, gain: Tensor, bias: Tensor, rate: float
    ) -> tuple[Tensor, Tensor]:
        context.dropout = float(rate), int(torch.randint(2**31, ())) if rate else 0
        summed, normed = torch.empty_like(stream), torch.empty_like(branch)
        moments = stream.new_empty(len(stream), 2)
        run(norm.forward, stream, branch, gain, bias, *context.dropout, summed, normed, moments)
        context.save_for_backward(summed, moments, gain)
        return summed, normed

    @staticmethod
    def backward(context: Any, d_summed: Tensor, d_normed: Tensor) -> tuple[Tensor | None, ...]:
        d_summed, d_normed = d_summed.contiguous(), d_normed.contiguous()
        d_stream, d_branch = torch.empty_like(d_summed), torch.empty_like(d_normed)
        d_affine = d_stream.new_zeros(2, _ROW_BLOCKS, d_stream.shape[1])
        inputs = d_summed, d_normed, *context.saved_tensors
        run(norm.backward, *inputs, *context.dropout, d_stream, d_branch, *d_affine)
        return d_stream, d_branch, *d_affine.sum(1), None


def add_norm(
    stream: Tensor, branch: Tensor, gain: Tensor, bias: Tensor, rate: float
) -> tuple[Tensor, Tensor]:
    """`stream + dropout(branch)` in float32, and its layer normalisation in the branch's type."""
    return (_AddNorm.apply if stream.is_cpu else plain.add_norm)(stream, branch, gain, bias, rate)


def _with_blank_filler(like: Tensor, width: int, rows: Packed) -> Tensor:
    """Kernels write only the rows of real tokens."""
    tensor = like.new_empty(len(like), width)
    tensor[rows.tokens :] = 0
    return tensor


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        queries: Tensor,
        memory: Tensor,
        query_rows: Packed,
        memory_rows: Packed,
        width: int,
        heads: int,
        causal: bool,
        rotary: bool,
    ) -> Tensor:
        longest = max(query_rows.longest, memory_rows.longest)
        turns = plain.rotations(longest if rotary else 0, width // heads, queries.device)
        shape = width, heads, queries.shape[1], memory.shape[1], longest
        context.arguments = query_rows.starts, memory_rows.starts, shape, turns, causal
        context.rows, context.shared = (query_rows, memory_rows), memory is queries
        context.save_for_backward(queries, memory)
        output = _with_blank_filler(queries, width, query_rows)
        run(attention.attend, queries, memory, queries, memory, output, *context.arguments, False)
        return output

    @staticmethod
    def backward(context: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        queries, memory = context.saved_tensors
        d_queries = _with_blank_filler(queries, queries.shape[1], context.rows[0])
        d_memory = (
            d_queries if context.shared else _with_blank_filler(memory, memory.shape[1], context.rows[1])
        )
        tensors = queries, memory, d_queries, d_memory, d_output.contiguous()
        run(attention.attend, *tensors, *context.arguments, True)
        return d_queries, None if context.shared else d_memory, *[None] * 6


def self_attend(projected: Tensor, rows: Packed, heads: int, *, causal: bool, rotary: bool) -> Tensor:
    """Attention within each sentence. A row of `projected` is a query, a key and a value."""
    attend = _Attend.apply if projected.is_cpu else plain.attend
    return attend(projected, projected, rows, rows, projected.shape[1] // 3, heads, causal, rotary)


def cross_attend(queries: Tensor, memory: Tensor, rows: Packed, memory_rows: Packed, heads: int) -> Tensor:
    """Attention from each sentence to its counterpart. A row of `memory` is a key and a value."""
    attend = _Attend.apply if queries.is_cpu else plain.attend
    return attend(queries, memory, rows, memory_rows, queries.shape[1], heads, False, False)


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, targets: Tensor, smoothing: float) -> Tensor:
        logits, losses = states @ weight.T, torch.empty(len(targets))
        run(loss.cross_entropy, logits, targets, float(smoothing), losses)
        context.save_for_backward(states, weight, logits)
        return losses.sum()

    @staticmethod
    def backward(context: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        states, weight, d_logits = context.saved_tensors
        scale = d_loss.item()
        return (d_logits @ weight).mul_(scale), (d_logits.T @ states).mul_(scale), None, None


def cross_entropy(states: Tensor, weight: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The summed loss of the logits `states @ weight.T`. Rows whose target is -1 do not count."""
    return (_CrossEntropy.apply if states.is_cpu else plain.cross_entropy)(states, weight, targets, smoothing)
