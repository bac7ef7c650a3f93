"""The fused CPU kernels against ordinary PyTorch, forward and backward."""

import pytest
import torch

from ulimi.nn import ops, plain
from ulimi.nn.packing import Packed

CPU = torch.device("cpu")
TOLERANCE = {torch.float32: 2e-4, torch.bfloat16: 3e-2}
each_type = pytest.mark.parametrize("dtype", TOLERANCE)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def packed(lengths):
    return Packed.of([[5] * length for length in lengths], CPU)


def assert_agree(fused, reference, inputs, dtype):
    """Outputs and gradients match those of the reference, which is given float32 copies."""
    results = []
    for function, widen in ((fused, False), (reference, True)):
        leaves = [(x.float() if widen else x).clone().requires_grad_() for x in inputs]
        outputs = function(*leaves)
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        generator = torch.Generator().manual_seed(1)
        sum((y * torch.randn(y.shape, generator=generator)).sum() for y in outputs).backward()
        results.append([*outputs, *(leaf.grad for leaf in leaves)])
    for ours, expected in zip(*results, strict=True):
        assert (ours.float() - expected).abs().max() <= TOLERANCE[dtype] * expected.abs().max()


@each_type
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("rotary", [False, True])
def test_self_attention(dtype, causal, rotary):
    rows = packed([1, 16, 17, 3, 70, 2, 33, 5, 8, 31, 4])
    assert_agree(
        lambda x: ops.self_attend(x, rows, 3, causal=causal, rotary=rotary),
        lambda x: plain.attend(x, x, rows, rows, 96, 3, causal, rotary),
        [torch.randn(len(rows.ids), 3 * 96).to(dtype)],
        dtype,
    )


@each_type
def test_cross_attention(dtype):
    rows, sources = packed([4, 1, 50]), packed([37, 9, 1])
    assert_agree(
        lambda queries, memory: ops.cross_attend(queries, memory, rows, sources, 2),
        lambda queries, memory: plain.attend(queries, memory, rows, sources, 32, 2, False, False),
        [torch.randn(len(rows.ids), 32).to(dtype), torch.randn(len(sources.ids), 64).to(dtype)],
        dtype,
    )


@each_type
@pytest.mark.parametrize("rows", [1, 70])
def test_add_norm(dtype, rows):
    inputs = [torch.randn(rows, 48) + 3, torch.randn(rows, 48).to(dtype), torch.randn(48), torch.randn(48)]
    assert_agree(lambda *x: ops.add_norm(*x, 0.0), lambda *x: plain.add_norm(*x, 0.0), inputs, dtype)


def test_dropout_has_its_rate_and_one_mask_for_both_passes():
    branch = torch.ones(1000, 64, requires_grad=True)
    arguments = torch.zeros(1000, 64), branch, torch.ones(64), torch.zeros(64), 0.3
    summed, _ = ops.add_norm(*arguments)
    summed.sum().backward()
    dropped = (summed == 0).float()
    assert dropped.mean() == pytest.approx(0.3, abs=0.01)
    assert (dropped[:, 1:] * dropped[:, :-1]).mean() == pytest.approx(0.09, abs=0.01)
    assert summed.max().item() == pytest.approx(1 / 0.7)
    assert torch.equal(branch.grad, summed)
    assert not torch.equal(ops.add_norm(*arguments)[0], summed)


@each_type
@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_cross_entropy(dtype, smoothing):
    targets = torch.tensor([0, 15, 16, -1, 79, 40, -1])
    assert_agree(
        lambda states, weight: ops.cross_entropy(states, weight, targets, smoothing),
        lambda states, weight: plain.cross_entropy(states, weight, targets, smoothing),
        [torch.randn(7, 32).to(dtype), (torch.randn(80, 32) / 2).to(dtype)],
        dtype,
    )
