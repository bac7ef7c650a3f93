"""Text to units and back, without loss."""

from ulimi.segment.base import BOS, EOS, PAD, SPACE, UNK, Segmenter
from ulimi.segment.commands import apply, evaluate, join, train
from ulimi.segment.exchange import export_morfessor, import_morfessor
from ulimi.segment.methods import METHODS, learn, load

__all__ = [
    "BOS",
    "EOS",
    "METHODS",
    "PAD",
    "SPACE",
    "UNK",
    "Segmenter",
    "apply",
    "evaluate",
    "export_morfessor",
    "import_morfessor",
    "join",
    "learn",
    "load",
    "train",
]
