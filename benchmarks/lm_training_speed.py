"""Forward and backward passes of the study's LSTM and QRNN, beside stock PyTorch, with no dropout."""

import statistics
import time

import harness
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ulimi.lm.neural.batches import Batch
from ulimi.lm.neural.network import Network
from ulimi.lm.neural.settings import NeuralSettings

LANES, STEPS, WIDTH, VOCABULARY, ROUNDS = 40, 70, 400, 5000, 4
DEVICE = harness.device()
SHAPES = {"lstm": (3, 1150), "qrnn": (4, 1550)}


class StockQrnn(nn.Module):
    """Pooling as a Python loop, over slices taken once, which is the fastest plain way."""

    def __init__(self, inputs, outputs, window):
        super().__init__()
        self.window, self.gates = window, nn.Linear(window * inputs, 3 * outputs)

    def forward(self, sequence):
        if self.window == 2:
            sequence = torch.cat([sequence, functional.pad(sequence, (0, 0, 0, 0, 1, 0))[:-1]], 2)
        news, keep, show = self.gates(sequence).chunk(3, 2)
        keep, cells = keep.sigmoid(), [torch.zeros_like(news[0])]
        for kept, added in zip(keep.unbind(), ((1 - keep) * news.tanh()).unbind(), strict=True):
            cells.append(torch.addcmul(added, kept, cells[-1]))
        return show.sigmoid() * torch.stack(cells[1:]), None


def stock(body, ids, dtype):
    layers, hidden = SHAPES[body]
    sizes = [WIDTH, *[hidden] * (layers - 1), WIDTH]
    make = (
        (lambda at: nn.LSTM(*sizes[at : at + 2]))
        if body == "lstm"
        else (lambda at: StockQrnn(*sizes[at : at + 2], 1 if at else 2))
    )
    model = nn.ModuleList([nn.Embedding(VOCABULARY, WIDTH), *map(make, range(layers))]).to(DEVICE, dtype)
    nn.init.uniform_(model[0].weight, -0.1, 0.1)
    ids = ids.to(DEVICE)

    def step():
        model.zero_grad()
        sequence = model[0](ids[:-1])
        for layer in model[1:]:
            sequence = layer(sequence)[0]
        functional.cross_entropy((sequence @ model[0].weight.T).flatten(0, 1), ids[1:].flatten()).backward()

    return step


def ours(body, ids):
    layers, hidden = SHAPES[body]
    shape = {
        "body": body,
        "layers": layers,
        "hidden": hidden,
        "width": WIDTH,
        "wiring": "stacked",
        "lanes": LANES,
    }
    network = Network(
        NeuralSettings.of(shape, {"precision": harness.precision(), "scale_inputs": False}), VOCABULARY
    ).to(DEVICE)
    batch = Batch(ids[:-1].numpy(), ids[1:].numpy(), np.ones(LANES, bool))

    def step():
        network.zero_grad()
        (network(batch) / batch.tokens).backward()

    return step, 6 * sum(parameter.numel() for parameter in network.parameters())


def seconds(step):
    began = time.perf_counter()
    step()
    torch.get_device_module(DEVICE).synchronize()
    return time.perf_counter() - began


if __name__ == "__main__":
    ids, square = torch.randint(4, VOCABULARY, (STEPS + 1, LANES)), torch.randn(2048, 2048, device=DEVICE)
    for body in SHAPES:
        step, flops = ours(body, ids)
        steps = {
            "ours": step,
            "stock_fp32": stock(body, ids, torch.float32),
            "product": lambda: square @ square,
        }
        if harness.precision() == "bf16":
            steps["stock_bf16"] = stock(body, ids, torch.bfloat16)
        # In turns, so that a drift in the machine's speed falls on all alike. The first round warms up.
        rounds = [{name: seconds(step) for name, step in steps.items()} for _ in range(1 + ROUNDS)][1:]
        usual = {name: statistics.median(one[name] for one in rounds) for name in steps}
        limit = 2 * 2048**3 / usual.pop("product") / flops
        rates = {name: LANES * STEPS / time for name, time in usual.items()}
        ratios = {f"times_{name}": rates["ours"] / rate for name, rate in rates.items() if name != "ours"}
        harness.report(body, precision=harness.precision(), **rates, **ratios, fp32_product_limit=limit)
