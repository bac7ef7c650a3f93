"""AdamW, alone or with Muon on the hidden matrices, and plain SGD."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from ulimi.nn.embedding import Table
from ulimi.nn.settings import TrainingSettings

ITERATIONS = 4


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each (rows <= columns) matrix towards 1, by Newton-Schulz iteration.

    The Gram matrix bounds the largest singular value more tightly than the usual Frobenius norm does,
    which saves one of the usual five iterations.
    """
    a, b, c = 3.4445, -4.7750, 2.0315  # Jordan's quintic, as steep at zero as it can be
    for iteration in range(ITERATIONS):
        gram = matrices @ matrices.mT
        if iteration == 0:
            bound = gram.float().norm(dim=(1, 2), keepdim=True).clamp_min(1e-30)
            gram, matrices = gram.mul_((1 / bound).to(gram.dtype)), matrices * bound.rsqrt().to(gram.dtype)
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        matrices = factor @ matrices
    return matrices


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al. 2024) and scaled to the size of an AdamW step.

    Unlike `torch.optim.Muon`, it takes matrices of one shape together, in the device's fast type.
    """

    def __init__(self, matrices: list[nn.Parameter], settings: TrainingSettings, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": settings.learning_rate})
        self.settings, self.dtype = settings, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        momentum = self.settings.momentum
        for group in self.param_groups:
            matrices = group["params"]
            rows, columns = matrices[0].shape
            directions = matrices[0].new_empty(len(matrices), rows, columns, dtype=self.dtype)
            for matrix, direction in zip(matrices, directions, strict=True):
                if not self.state[matrix]:
                    self.state[matrix]["velocity"] = torch.zeros_like(matrix)
                velocity = self.state[matrix]["velocity"].lerp_(matrix.grad, 1 - momentum)
                direction.copy_(matrix.grad.lerp_(velocity, momentum))
            updates = orthogonalise(directions) if rows <= columns else orthogonalise(directions.mT).mT
            size = 0.2 * math.sqrt(max(rows, columns))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * self.settings.weight_decay)
                matrix.add_(matrix.grad.copy_(update), alpha=-group["lr"] * size)


class Optimiser:
    """One step for all of a model's parameters, and a state that is nothing but tensors."""

    def __init__(self, model: nn.Module, settings: TrainingSettings, dtype: torch.dtype) -> None:
        self.settings, self.parameters = settings, [p for p in model.parameters() if p.requires_grad]
        tables = [module.vectors for module in model.modules() if isinstance(module, Table)]
        matrices = [p for p in self.parameters if p.ndim == 2 and not any(p is table for table in tables)]
        groups: list[dict[str, Any]] = [
            {"params": tables, "multiple": settings.embedding_rate},
            {"params": [p for p in self.parameters if p.ndim != 2], "weight_decay": 0.0},
        ]
        self.parts: list[torch.optim.Optimizer] = []
        if settings.optimiser == "muon":
            self.parts.append(Muon(matrices, settings, dtype))
        else:
            groups.append({"params": matrices})
        betas, decay = (settings.momentum, settings.beta2), settings.weight_decay
        if settings.optimiser == "sgd":
            self.parts.append(torch.optim.SGD(groups, 0.0, weight_decay=decay, foreach=True))
        else:
            self.parts.append(torch.optim.AdamW(groups, 0.0, betas, settings.epsilon, decay, fused=True))

    def step(self, rate: float) -> bool:
        """Apply and clear the gradients. If they are not finite, change nothing and return False."""
        norm = nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None], foreach=True)
        finite = math.isfinite(norm)
        if finite and 0 < self.settings.clip < norm:
            nn.utils.clip_grads_with_norm_(self.parameters, self.settings.clip, norm, foreach=True)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate * group.get("multiple", 1.0)
            if finite:
                part.step()
            part.zero_grad()
        return finite

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": tensor
            for number, part in enumerate(self.parts)
            for index, state in part.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        states: list[dict[int, dict[str, Tensor]]] = [defaultdict(dict) for _ in self.parts]
        for key, tensor in tensors.items():
            number, index, name = key.split(".")
            states[int(number)][int(index)][name] = tensor
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict({**part.state_dict(), "state": dict(state)})
