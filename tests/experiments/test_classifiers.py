"""The news study's recipe and `compare`, on real but tiny classifiers."""

import random
import re

import pytest
from sklearn.metrics import confusion_matrix, f1_score

from ulimi import classify, experiments, store, text

# Model-written. A label may be anything that a user typed.
TOPICS = {"=water": "omi òjò ẹja", "<b>school</b>": "ẹ̀kọ́ ìwé olùkọ́", "trade: all": "ọjà iṣẹ́ oúnjẹ"}
COMMON = "ọ̀rọ̀ ọmọ ilé ọjọ́ ọ̀nà igi ọ̀rẹ́"
TINY = {"dimensions": 16, "hidden": 8, "dense": 8, "vector_epochs": 2, "seed": [1, 2]}


@pytest.fixture(scope="module")
def data(tmp_path_factory, write_pairs):
    """Stands in for the public corpora. A fifth of the labels are at random, so that some are missed."""
    folder, chance = tmp_path_factory.mktemp("data"), random.Random(0)
    write_pairs(folder / "menyo20k" / "train", ("eng", "yor"), 200)
    for split, count in (("train", 90), ("dev", 21), ("test", 30)):
        rows = []
        for label in list(TOPICS) * (count // 3):
            words = chance.choices(TOPICS[label].split(), k=30) + chance.choices(COMMON.split(), k=60)
            chance.shuffle(words)
            rows.append([label if chance.random() < 0.8 else chance.choice(list(TOPICS)), " ".join(words)])
        text.write_table(folder / "masakhanews-yor" / f"{split}.tsv", ["category", "text"], rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ULIMI_DATA", str(folder))
        yield folder


def run(out, scale, changes):
    settings = {f"{step}.{key}": value for step in ("bilstm", "siamese") for key, value in changes.items()}
    return experiments.run("yoruba-news", out=out, scale=scale, settings=settings, threads=1)


@pytest.fixture(scope="module")
def study(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    report = run(out, "quick", TINY | {"epochs": 6, "check_steps": 3, "crop": 20, "learning_rate": 0.02})
    return out, {row["step"]: out / row["folder"] for row in report.steps}


def test_scores_and_confusion_are_scikit_learns(study, data, read_csv):
    out, folders = study
    test = text.read_labelled(data / "masakhanews-yor/test.tsv")
    said = [one.label for one in classify.load(folders["linear"]).predict(test.texts)]
    scores = {(row["system"], row["metric"]): row for row in read_csv(out / "scores.csv")}
    linear = scores["linear", "f1_weighted"]
    assert 50 < float(linear["score"]) == pytest.approx(100 * f1_score(test.labels, said, average="weighted"))
    assert linear["against"] == "bilstm: seed 1" and ("siamese: seed 2", "accuracy") in scores
    assert linear["test"] == "test"
    cells = [row for row in read_csv(out / "confusion.csv") if row["system"] == "linear"]
    assert [int(row["texts"]) for row in cells] == confusion_matrix(test.labels, said).ravel().tolist()
    assert {row["label"] for row in cells} == {"'=water", "<b>school</b>", "trade: all"}


def test_each_labels_figures_by_epoch(study, read_csv):
    out, _ = study
    curves = [row for row in read_csv(out / "curves.csv") if row["system"] == "siamese: seed 1"]
    for metric in ("precision", "recall", "f1"):
        own = [row for row in curves if (row["metric"], row["label"]) == (metric, "trade: all")]
        assert [float(row["epoch"]) for row in own] == [1, 2, 3, 4, 5, 6]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert (page.count('class="epochs"'), page.count('class="confusion"')) == (2, 3)
    assert "<b>" not in page and "&lt;b&gt;school" in page
    captions = re.findall("<figcaption>(.*?) as training", page)
    assert {"Dev accuracy", "Dev loss", "Training accuracy", "Dev F1 of trade: all"} <= set(captions)


def test_compare(study, data, tmp_path):
    models = [study[1][name] for name in ("linear", "siamese: seed 1")]
    report = experiments.compare(models, on=data / "masakhanews-yor/dev.tsv", out=tmp_path, threads=1)
    scores = [row["score"] for row in report.scores if row["metric"] == "accuracy"]
    recorded = [store.read_manifest(model).scores["dev_accuracy"] for model in models]
    assert scores[:2] == pytest.approx(recorded, abs=0.01)


def test_the_paper_scale_has_the_studys_sizes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "ulimi.experiments.report.charts.curve_charts", lambda curves: []
    )  # Most of the time.
    report = run(tmp_path, "paper", {"steps": 1, "seed": [1], "vector_epochs": 1})
    folder = next(tmp_path / row["folder"] for row in report.steps if row["step"].startswith("siamese"))
    settings = store.read_manifest(folder).settings["model"]
    assert [settings[key] for key in ("dimensions", "hidden", "max_words", "learning_rate")] == [
        300,
        128,
        250,
        1e-4,
    ]
