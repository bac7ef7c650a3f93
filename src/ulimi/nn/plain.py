"""The operations of `ulimi.nn.ops` in ordinary PyTorch: what a GPU runs, and the CPU kernels' oracle."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ulimi.nn.packing import Packed


@cache
@torch.inference_mode(False)
def _rotations(length: int, size: int, device: torch.device) -> Tensor:
    angles = torch.outer(torch.arange(length), 10_000 ** (-torch.arange(0, size, 2) / size))
    sines = torch.stack([-angles.sin(), angles.sin()], -1).flatten(1)
    return torch.stack([angles.cos().repeat_interleave(2, 1), sines], 1).to(device)


def rotations(length: int, size: int, device: torch.device) -> Tensor:
    """(length, 2, size): for rotary positions, the factors of each feature and of its neighbour."""
    return _rotations(1 << length.bit_length(), size, device)[:length]


def rotate(heads: Tensor, turns: Tensor) -> Tensor:
    """Turn neighbouring features of (..., length, size) by `rotations`."""
    neighbours = heads.unflatten(-1, (-1, 2)).flip(-1).flatten(-2)
    return (heads * turns[:, 0] + neighbours * turns[:, 1]).to(heads.dtype)


def split_heads(padded: Tensor, heads: int) -> Tensor:
    """(sentences, length, width) to (sentences, heads, length, size)."""
    return padded.unflatten(-1, (heads, -1)).transpose(1, 2)


def join_heads(heads: Tensor) -> Tensor:
    return heads.transpose(1, 2).flatten(2)


def attend(
    queries: Tensor,
    memory: Tensor,
    query_rows: Packed,
    memory_rows: Packed,
    width: int,
    heads: int,
    causal: bool,
    rotary: bool,
) -> Tensor:
    query = split_heads(query_rows.pad(queries[:, :width]), heads)
    key, value = split_heads(memory_rows.pad(memory[:, -2 * width :]), 2 * heads).chunk(2, 1)
    if rotary:
        turns = rotations(query_rows.longest, width // heads, query.device)
        query, key = rotate(query, turns), rotate(key, turns)
    mask = None if causal else memory_rows.mask[:, None, None]
    attended = functional.scaled_dot_product_attention(query, key, value, mask, is_causal=causal)
    return query_rows.unpad(join_heads(attended))


def add_norm(
    stream: Tensor, branch: Tensor, gain: Tensor, bias: Tensor, rate: float
) -> tuple[Tensor, Tensor]:
    summed = stream + functional.dropout(branch, rate)
    return summed, functional.layer_norm(summed, gain.shape, gain, bias).to(branch.dtype)


def cross_entropy(states: Tensor, weight: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    logits = functional.linear(states, weight).float()
    return functional.cross_entropy(
        logits, targets, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )
