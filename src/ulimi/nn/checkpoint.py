"""A run's tensors and state in one safetensors file, replaced atomically."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.nn.schedule import State
from ulimi.settings import Settings

FILE = "checkpoint.safetensors"

Weights = dict[str, Tensor]


def save_weights(path: Path, weights: Weights, metadata: dict[str, str] | None = None) -> None:
    with store.atomic_write(path) as file:
        file.close()  # Given a name, safetensors writes without making copies of a large model in memory.
        usual = Path(file.name).stat().st_mode  # It would leave the file to its owner alone.
        with writing_tensors():
            safetensors.torch.save_file(weights, file.name, metadata)
        Path(file.name).chmod(usual)


@contextmanager
def writing_tensors() -> Iterator[None]:
    """So that a full disk is reported as it is for any other file."""
    try:
        yield
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from None


def save(path: Path, settings: Settings, state: State, groups: dict[str, Weights]) -> None:
    tensors = {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}
    save_weights(path, tensors, {"settings": settings.model_dump_json(), "state": json.dumps(asdict(state))})


def load(path: Path) -> tuple[State, dict[str, Weights]]:
    groups: dict[str, Weights] = defaultdict(dict)
    with _opened(path) as file:
        for key in file.keys():  # noqa: SIM118
            group, name = key.split("/", 1)
            groups[group][name] = file.get_tensor(key).clone()  # Windows cannot replace a mapped file.
        return State(**json.loads(file.metadata()["state"])), groups


def settings_in(path: Path) -> dict[str, Any]:
    with _opened(path) as file:
        return json.loads(file.metadata()["settings"])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            yield file
    except safetensors.SafetensorError as error:
        raise UlimiError(f"The checkpoint {path} is damaged ({error}). Delete it to start again.") from None
