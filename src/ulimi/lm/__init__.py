"""Language models: n-gram and neural, their mixtures, and donor languages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ulimi.lm.evaluation import Evaluation
from ulimi.lm.model import LanguageModel, load
from ulimi.lm.querying import evaluate, generate, score, suggest
from ulimi.lm.scores import Scores
from ulimi.lm.suggesting import Suggestion

if TYPE_CHECKING:
    from ulimi.lm.exchange import export, import_arpa
    from ulimi.lm.mixing import mix
    from ulimi.lm.training import train

__all__ = [
    "Evaluation",
    "LanguageModel",
    "Scores",
    "Suggestion",
    "evaluate",
    "export",
    "generate",
    "import_arpa",
    "load",
    "mix",
    "score",
    "suggest",
    "train",
]

_WRITERS = {"train": "training", "mix": "mixing", "export": "exchange", "import_arpa": "exchange"}


def __getattr__(name: str) -> Any:
    """What makes a model loads on first use, so that a query does not wait for it."""
    if name in _WRITERS:
        return getattr(import_module(f"ulimi.lm.{_WRITERS[name]}"), name)
    raise AttributeError(f"module 'ulimi.lm' has no attribute '{name}'")
