"""Word vectors: train them, map two languages into one space, look words up, and export."""

from ulimi.embed.aligning import align
from ulimi.embed.space import Neighbour, Space, export, load, near
from ulimi.embed.training import train
from ulimi.embed.vectors import Vectors

__all__ = ["Neighbour", "Space", "Vectors", "align", "export", "load", "near", "train"]
