"""From raw text in a low-resource language to a scored model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ulimi.errors import UlimiError

if TYPE_CHECKING:
    from ulimi import corpus, experiments, mt, segment, text
    from ulimi.models import info, load

__all__ = ["UlimiError", "corpus", "experiments", "info", "load", "mt", "segment", "text"]


def __getattr__(name: str) -> Any:
    """Packages load on first use, so that each command pays only for its own."""
    if name in ("info", "load"):
        return getattr(import_module("ulimi.models"), name)
    if name in __all__:
        return import_module(f"ulimi.{name}")
    raise AttributeError(f"module 'ulimi' has no attribute '{name}'")
