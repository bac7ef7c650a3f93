"""The settings that suit a text and a budget. Nothing here is timed, so the same request gets the same."""

import math
from dataclasses import dataclass
from typing import Any

from ulimi.lm.neural.presets import ARCHITECTURES, DROPOUTS
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides

BEST = "qrnn"
WIDTHS = (64, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768)
# A wider network wins once the budget lets it read this many units for each of its weights.
UNITS_PER_WEIGHT = 2.0
# Past this many weights for each unit of the text, a wider network only learns it by heart.
WEIGHTS_PER_UNIT = 2.0
MOST_PHRASES = 200_000
EPOCHS_WITHOUT_A_BUDGET = 20


@dataclass(frozen=True)
class Job:
    tokens: int
    donated: int
    budget: Budget
    flops: float  # a second, over all the processes
    processes: int
    continues: bool  # from trained weights


def merges(words: int) -> int:
    return int(round(min(50 * words**0.3, words / 25), -1)) or 10


def suited(arch: str, job: Job, given: Overrides) -> dict[str, Any]:
    """`given`, and the rest to suit it."""
    if arch == "neural":
        arch = given.get("body", BEST)
    kind = ARCHITECTURES[arch]
    epoch = job.tokens + min(job.donated, given.get("donor_ratio", 4) * job.tokens)

    def shaped(width: int) -> dict[str, Any]:
        return {**_shape(arch, given.get("width", width)), **kind, **given}

    def planned(shape: Overrides) -> float:
        """The units that this shape would read before the budget ends."""
        batch = shape.get("lanes", 0) * shape.get("bptt", 64) or _batch_units(math.inf, epoch)
        limits = [
            job.budget.minutes and 60 * job.budget.minutes * job.flops / (6 * _weights(shape)),
            job.budget.steps and job.budget.steps * batch * job.processes,
            job.budget.epochs and job.budget.epochs * epoch,
        ]
        return min(filter(None, limits), default=EPOCHS_WITHOUT_A_BUDGET * epoch)

    def affordable(shape: Overrides) -> bool:
        return _weights(shape) <= min(planned(shape) / UNITS_PER_WEIGHT, WEIGHTS_PER_UNIT * epoch)

    shape = [shaped(WIDTHS[0]), *filter(affordable, map(shaped, WIDTHS))][-1]
    # Regularisation only slows a run down until it has seen the text a few times.
    epochs = planned(shape) / job.tokens
    strength = min(max(math.log(epochs / 4) / math.log(30), 0.0), 1.0)
    dropouts = {"dropout": 0.3, "embedding_dropout": 0.1} if shape.get("wiring") != "stacked" else {}
    dropouts |= {"output_dropout": 0.4, "input_dropout": 0.3} if shape.get("wiring") == "projected" else {}
    dropouts |= {name: kind[name] for name in DROPOUTS if name in kind}
    units = _batch_units(planned(shape), epoch)
    window = shape.get("bptt", 64 if units > 512 else 32)
    chosen = {
        "learning_rate": round(
            1e-2 * math.sqrt(192 / max(shape["width"], 192)) * (0.3 if job.continues else 1), 4
        ),
        "embedding_rate": 0.35,
        "phrases": MOST_PHRASES if arch == BEST else 0,
        "phrase_dropout": round(min(max(0.15 * (epochs - 1), 0.0), 0.5), 2),
        "bptt": window,
        "lanes": max(units // window, 1),
        **shape,
        **{name: round(rate * strength, 2) for name, rate in dropouts.items()},
    }
    return chosen | dict(given)


def _shape(arch: str, width: int) -> dict[str, Any]:
    if arch in ("lstm", "awd-lstm"):
        return {"width": width, "hidden": 2 * width if arch == "lstm" else 3 * width // 2}
    layers = 2 + (width >= 192) + (width >= 384) + 2 * (width >= 640)
    if arch == "transformer":
        return {
            "width": width,
            "layers": layers,
            "feed_forward": 3 * width,
            "heads": math.gcd(width // 16, 4),
        }
    return {"width": width, "layers": layers, "hidden": width, "feed_forward": 2 * width}


def _weights(shape: Overrides) -> float:
    """Roughly those that every unit is multiplied by."""
    width, hidden, layers = shape["width"], shape.get("hidden", 0), shape["layers"]
    if shape["body"] == "transformer":
        layer = 4 * width * width + 2 * width * shape["bptt"]
    else:
        inputs = hidden if shape["wiring"] == "stacked" else width
        layer = 4 * hidden * (inputs + hidden) if shape["body"] == "lstm" else 4 * hidden * inputs
    return layers * (layer + 2 * width * shape.get("feed_forward", 0)) + width * shape["vocabulary"]


def _batch_units(planned: float, epoch: float) -> int:
    """Small batches learn more from each unit, and large ones read faster."""
    return 2 ** int(min(max(math.log2(min(planned / 800, epoch / 50, 4096)), 8), 12))
