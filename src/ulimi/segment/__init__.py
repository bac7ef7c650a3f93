"""Text to units and back, without loss."""

from ulimi.segment.base import BOS, EOS, PAD, SPACE, UNK, Segmenter
from ulimi.segment.commands import apply, join, train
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
    "join",
    "learn",
    "load",
    "train",
]
