"""The fused recurrences, forward and backward, against plain references."""

import pytest
import torch

from ulimi.nn import ops, scans
from ulimi.nn.recurrent import Lstm, Qrnn, locked_dropout

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
STEPS, LANES, INPUTS, WIDTH = 11, 3, 16, 32


def looped_qrnn(inputs, weight, bias, cell):
    outputs = []
    for news, keep, show in (step.chunk(3, 1) for step in inputs @ weight.T + bias):
        cell = keep.sigmoid() * cell + (1 - keep.sigmoid()) * news.tanh()
        outputs.append(show.sigmoid() * cell)
    return torch.stack(outputs), cell


def stock_lstm(inputs, inward, recurrent, bias, output, cell):
    weights = {"weight_ih_l0": inward, "weight_hh_l0": recurrent, "bias_ih_l0": bias, "bias_hh_l0": 0 * bias}
    outputs, (_, last) = torch.func.functional_call(
        torch.nn.LSTM(INPUTS, WIDTH), weights, (inputs, (output[None], cell[None]))
    )
    return outputs, last[0]


LSTM_SHAPES = [(STEPS, LANES, INPUTS), (4 * WIDTH, INPUTS), (4 * WIDTH, WIDTH), (4 * WIDTH,)], 2
QRNN_SHAPES = [(STEPS, LANES, INPUTS), (3 * WIDTH, INPUTS), (3 * WIDTH,)], 1


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-3), (torch.bfloat16, 0.06)])
@pytest.mark.parametrize(
    ("scan", "reference", "shapes"),
    [
        (scans.lstm, stock_lstm, LSTM_SHAPES),
        (scans.plain_lstm, stock_lstm, LSTM_SHAPES),
        (scans.qrnn, looped_qrnn, QRNN_SHAPES),
        (scans.plain_qrnn, looped_qrnn, QRNN_SHAPES),
    ],
)
def test_outputs_and_gradients(scan, reference, shapes, dtype, tolerance, device):
    if scan is scans.plain_lstm and (device, dtype) == ("cpu", torch.bfloat16):
        pytest.skip("PyTorch's own LSTM has no bf16 on every CPU")
    torch.manual_seed(0)
    leaves = [(torch.randn(shape) * (1 if len(shape) == 3 else 0.3)).requires_grad_() for shape in shapes[0]]
    state, push = [torch.randn(LANES, WIDTH) for _ in range(shapes[1])], torch.randn(STEPS, LANES, WIDTH)
    cast = [leaf.to(device, dtype if leaf.ndim > 1 else torch.float32) for leaf in leaves]
    results = []
    for outputs, cell in (scan(*cast, *(one.to(device) for one in state)), reference(*leaves, *state)):
        outputs = outputs.float().cpu()
        results.append([outputs, cell.cpu(), *torch.autograd.grad((outputs * push).sum(), leaves)])
    for ours, theirs in zip(*results, strict=True):
        assert (ours - theirs).abs().max() <= tolerance * theirs.abs().max()


@pytest.mark.parametrize("layer", [Lstm(INPUTS, WIDTH), Qrnn(INPUTS, WIDTH), Qrnn(INPUTS, WIDTH, window=2)])
def test_the_state_carries_everything_across_batches(layer):
    inputs, fresh = torch.randn(STEPS, LANES, INPUTS), torch.zeros(LANES, layer.state_size)
    first, state = layer(inputs[:4], fresh)
    torch.testing.assert_close(torch.cat([first, layer(inputs[4:], state)[0]]), layer(inputs, fresh)[0])


def test_huge_inputs_saturate_the_gates_and_stay_numbers():
    layer = Lstm(INPUTS, WIDTH)
    outputs, _ = layer(1e4 * torch.randn(STEPS, LANES, INPUTS), torch.zeros(LANES, layer.state_size))
    assert 0.7 < outputs.abs().max() <= 1


def test_dropconnect_masks_the_recurrent_weights_once_a_batch():
    layer = Lstm(INPUTS, WIDTH, weight_dropout=0.5)
    layer(torch.randn(STEPS, LANES, INPUTS), torch.zeros(LANES, layer.state_size))[0].sum().backward()
    assert (layer.recurrent.grad == 0).float().mean() == pytest.approx(0.5, abs=0.05)
    assert layer.inward.grad.all()


def test_a_locked_mask_is_fixed_over_time_and_a_plain_one_is_not():
    ones = torch.ones(STEPS, 40, WIDTH, requires_grad=True)
    locked, plain = locked_dropout(ones, 0.25), ops.dropout(ones, 0.25)
    assert (
        (locked == locked[0]).all() and not (locked == locked[:, :1]).all() and not (plain == plain[0]).all()
    )
    for dropped in (locked, plain):
        assert dropped.unique().tolist() == pytest.approx(
            [0, 4 / 3]
        ) and dropped.mean().item() == pytest.approx(1, abs=0.06)
        assert torch.equal(torch.autograd.grad(dropped.sum(), ones)[0], dropped)
