"""From raw text in a low-resource language to a scored model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ulimi.errors import UlimiError

if TYPE_CHECKING:
    from ulimi import classify, corpus, embed, experiments, lm, mt, segment, server, text
    from ulimi.models import info, load

__all__ = [
    "UlimiError",
    "classify",
    "corpus",
    "embed",
    "experiments",
    "info",
    "lm",
    "load",
    "mt",
    "segment",
    "server",
    "text",
]


def __getattr__(name: str) -> Any:
    """Packages load on first use, so that each command pays only for its own."""
    if name in ("info", "load"):
        return getattr(import_module("ulimi.models"), name)
    if name in __all__:
        return import_module(f"ulimi.{name}")
    raise AttributeError(f"module 'ulimi' has no attribute '{name}'")
