"""Text classifiers: train, predict and score, in one language or across two."""

from ulimi.classify.classifier import Classifier, Prediction, load
from ulimi.classify.evaluation import Evaluation, evaluate
from ulimi.classify.metrics import Scores
from ulimi.classify.predicting import Predictions, predict
from ulimi.classify.training import train

__all__ = [
    "Classifier",
    "Evaluation",
    "Prediction",
    "Predictions",
    "Scores",
    "evaluate",
    "load",
    "predict",
    "train",
]
