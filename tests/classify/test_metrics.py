import random

import pytest
from sklearn import metrics as oracle

from ulimi.classify.metrics import Scores, paired_test


@pytest.mark.parametrize("seed", range(20))
def test_every_figure_is_scikit_learns(seed):
    chance = random.Random(seed)
    true = chance.choices("abcd", [8, 4, 2, 1], k=chance.randint(5, 40))
    said = [label if chance.random() < 0.6 else chance.choice("abe") for label in true]
    scores = Scores.of(true, said)
    assert scores.figures() == pytest.approx(
        {
            "accuracy": 100 * oracle.accuracy_score(true, said),
            "f1_weighted": 100 * oracle.f1_score(true, said, average="weighted"),
            "f1_macro": 100 * oracle.f1_score(true, said, average="macro"),
        }
    )
    assert scores.confusion() == oracle.confusion_matrix(true, said).tolist()
    expected = zip(*oracle.precision_recall_fscore_support(true, said, zero_division=0), strict=True)
    for own, (precision, recall, f1, support) in zip(scores.classes().values(), expected, strict=True):
        assert own == pytest.approx((100 * precision, 100 * recall, 100 * f1, support))


def test_the_interval_of_accuracy_is_the_binomial_one():
    low, high = Scores.of(["a"] * 400, ["a"] * 360 + ["b"] * 40).estimates()["accuracy"].interval
    margin = 1.96 * 100 * (0.9 * 0.1 / 400) ** 0.5
    assert (low, high) == pytest.approx((90 - margin, 90 + margin), abs=0.5)


def test_systems_that_answer_with_different_labels_can_be_compared():
    true = ["a", "b"] * 50
    test = paired_test(true, true, ["c"] * 20 + true[20:])["accuracy"]
    assert test.difference == pytest.approx(20) and test.p_value < 0.01
