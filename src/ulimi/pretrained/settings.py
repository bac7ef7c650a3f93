"""The settings of fine-tuning, and those that suit a base model and a machine."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import NonNegativeFloat, PositiveInt

from ulimi.nn.settings import Share, TrainingSettings
from ulimi.settings import Overrides

if TYPE_CHECKING:
    import torch

    from ulimi.pretrained.hub import Base

# A weight, its gradient, Adam's two moments and the best copy, in float32, and as much again for the rest.
BYTES_FOR_A_WEIGHT = 40
# T5 was trained by Adafactor, and its weights are ten times the size of others'.
RATES = {("t5", "full"): 1e-3, ("t5", "lora"): 2e-3, ("other", "full"): 5e-5, ("other", "lora"): 5e-4}
ROW_RATES = {"t5": 1e-2, "other": 2e-3}  # Of an embedding, as a share of their spread.


class TuningSettings(TrainingSettings):
    method: Literal["full", "lora"] = "full"
    rank: PositiveInt = 16  # of LoRA
    trim: bool = True
    dropout: Share = 0.1
    optimiser: Literal["muon", "adamw", "sgd"] = "adamw"
    weight_decay: NonNegativeFloat = 0.0
    average: Share = 0.0  # An average would be one more copy of every weight.
    warmup: PositiveInt = 20
    checks: PositiveInt = 2


def suited(base: "Base", device: "torch.device", epochs: float, given: Overrides) -> dict[str, Any]:
    """`given`, with full fine-tuning if memory allows it, and LoRA if not."""
    fits = BYTES_FOR_A_WEIGHT * base.inner_weights < free_memory(device)
    method = given.get("method", "full" if fits else "lora")
    family = "t5" if "t5" in base.config.model_type else "other"
    rate = given.get("learning_rate", RATES[family, method])
    chosen = {
        "method": method,
        "learning_rate": rate,
        "embedding_rate": round(ROW_RATES[family] / RATES[family, method], 2),
    }
    # Dropout only slows a run down until it has seen its text twice.
    return chosen | {"dropout": 0.1 if epochs > 2 else 0.0} | dict(given)


def free_memory(device: "torch.device") -> float:
    import psutil
    import torch

    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return psutil.virtual_memory().available
