"""Machine translation: train, translate, score and export."""

from ulimi.mt.engine import Search
from ulimi.mt.evaluation import Evaluation, evaluate, score, translate
from ulimi.mt.exporting import export
from ulimi.mt.loading import load
from ulimi.mt.metrics import Scores
from ulimi.mt.training import train
from ulimi.mt.translator import Translator

__all__ = [
    "Evaluation",
    "Scores",
    "Search",
    "Translator",
    "evaluate",
    "export",
    "load",
    "score",
    "train",
    "translate",
]
