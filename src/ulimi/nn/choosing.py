"""Settling the settings that a user left open, once for a run."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ulimi import store
from ulimi.nn import checkpoint
from ulimi.nn.machine import Team, fast_precision, nominal_flops
from ulimi.settings import Overrides, Settings

logger = logging.getLogger(__name__)

Chosen = TypeVar("Chosen", bound=Settings)


def choose(
    kind: type[Chosen], asked: Overrides, suited: Callable[[float], dict[str, Any]], team: Team, scratch: Path
) -> Chosen:
    """`suited` is told the operations a second that the team can do, and returns every setting but precision.

    A resumed run keeps its first choice, which another machine or `--threads` could change.
    """
    for path in scratch.rglob(checkpoint.FILE):
        return kind.of(checkpoint.settings_in(path))
    for path in scratch.glob(f"*/{store.MANIFEST_FILE}"):  # A finished stage of a longer run.
        return kind.of(store.read_manifest(path.parent, verify=()).settings["model"])
    precision = asked.get("precision", "auto")
    precision = fast_precision(team.device) if precision == "auto" else precision
    values = suited(team.size * nominal_flops(team.device, precision)) | {"precision": precision}
    settings = kind.of(values)
    automatic = (f"{name}={value}" for name, value in values.items() if asked.get(name) != value)
    logger.info(f"Chosen for this text and budget, on {team.device.type}: {' '.join(automatic)}")
    return settings
