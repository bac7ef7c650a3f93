"""Tables as people keep them, through the command line."""

import csv
import json
import shutil

import pytest

import ulimi
from ulimi import UlimiError, classify, store, text


def test_train_predict_and_eval(command, files, tmp_path):
    trained = json.loads(command("train", files / "train.tsv", "--out", tmp_path / "m", "--json"))
    assert trained["dev_f1_weighted"] > 90 and trained["label_counts"] == dict.fromkeys(trained["labels"], 30)
    lines = command("predict", tmp_path / "m", stdin="Ìdìbò ààrẹ\n\nbọ́ọ̀lù\n").split("\n")
    assert [line.split("\t")[0] for line in lines] == ["politics", "", "sports", ""]
    scored = json.loads(command("eval", tmp_path / "m", files / "test.tsv", "--json"))
    assert scored["f1_weighted"] > 90 and sum(map(sum, scored["confusion"])) == 45
    assert scored["majority"]["accuracy"] == pytest.approx(100 / 3)
    assert f"{scored['accuracy']:.1f}" in command("eval", tmp_path / "m", files / "test.tsv")


def test_an_address_is_never_read(news, tmp_path):
    rows = [
        (f"https://example.org/{label}/{at}", at, "Omi ilé", label) for at, (_, label) in enumerate(news(30))
    ]
    rows = [(url, at, f"{line} {at}", label) for url, at, line, label in rows]
    text.write_table(tmp_path / "t.csv", ["URL", "id", "Story", "Category"], rows)
    assert classify.train(tmp_path / "t.csv", out=tmp_path / "m").scores["dev_accuracy"] < 60
    assert (
        classify.train(tmp_path / "t.csv", out=tmp_path / "u", columns=["url"]).scores["dev_accuracy"] == 100
    )
    assert classify.evaluate(tmp_path / "u", tmp_path / "t.csv").texts[0] == rows[0][0]


def test_untidy_labels_and_empty_texts(news, tmp_path, caplog):
    rows = [*news(30), ("ibà oògùn", " Health "), ("", "sports"), ("ìdíje", ""), ("Àdúrà", "religion")]
    text.write_table(tmp_path / "t.tsv", ["text", "label"], rows)
    counts = classify.train(tmp_path / "t.tsv", out=tmp_path / "m").details["label_counts"]
    assert counts == {"health": 11, "politics": 10, "religion": 1, "sports": 10}
    for message in (
        "'Health' as 'health'",
        "line 33: skipped a row with no text",
        "line 34",
        "label 'religion'",
    ):
        assert message in caplog.text
    assert (
        classify.evaluate(tmp_path / "m", rows=[("ibà oògùn", "HEALTH.")]).estimates["accuracy"].score == 100
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a", "x"), ("b", "X")], {}, "only the label 'x'"),
        ([(f"text {at}", str(at)) for at in range(50)], {}, "wrong column"),
        ([("a", "x"), ("b", "y")], {}, "none can be held out"),
        ([("a", 0), ("b", None)], {}, "Row 2 is not a text and a label"),
        (None, {"keep": ["sport"]}, "Did you mean 'sports'"),
        (None, {"settings": {"bays": 1}}, "Did you mean 'bayes'"),
        (None, {"arch": "siamese"}, "two languages"),
        (None, {"to": "eng"}, "a way into the second language"),
        (None, {"epochs": 3}, "for the neural classifiers"),
    ],
)
def test_mistakes_are_named(rows, options, message, news, tmp_path):
    with pytest.raises(UlimiError, match=message):
        classify.train(rows=rows or news(9), out=tmp_path / "m", **options)
    assert not (tmp_path / "m").exists()


def test_dev_and_excluded_texts_stay_out_and_eval_counts_those_seen(files, news, model, tmp_path):
    rows = news(90)
    text.write_table(
        tmp_path / "dev.csv", ["text", "label"], [(line.upper(), label) for line, label in rows[:6]]
    )
    text.write_lines(tmp_path / "test.txt", [line.rstrip(".") for line, _ in rows[6:15]])
    classify.train(
        files / "train.tsv", out=tmp_path / "m", dev=tmp_path / "dev.csv", exclude=tmp_path / "test.txt"
    )
    scored = classify.evaluate(tmp_path / "m", rows=rows[:20])
    assert (scored.seen, scored.unseen["texts"]) == (5, 15)


def test_running_again(files, model, tmp_path):
    out = shutil.copytree(model, tmp_path / "moved")
    assert classify.train(files / "train.tsv", out=out, lang="yor") == store.read_manifest(model)
    with pytest.raises(UlimiError, match=r"cost was not set and is now 2\.0"):
        classify.train(files / "train.tsv", out=out, lang="yor", settings={"cost": 2})
    classify.train(files / "train.tsv", out=out, lang="yor", overwrite=True)
    assert (out / "weights.safetensors").read_bytes() == (model / "weights.safetensors").read_bytes()


def test_labels_that_only_one_side_has(model, news):
    rows = [*news(8, 1, labels=["health", "politics"]), ("bọ́ọ̀lù ìdíje ibà", "health"), ("Àdúrà", "religion")]
    scored = classify.evaluate(model, rows=rows)
    assert (scored.unknown_labels, scored.absent_labels) == (["religion"], ["sports"])
    assert (scored.estimates["accuracy"].score, scored.shared["accuracy"], scored.shared["texts"]) == (
        80,
        100,
        9,
    )
    with pytest.raises(UlimiError, match="the same names"):
        classify.evaluate(model, rows=[("ibà", "0")])


def test_a_table_keeps_its_columns_and_its_text_stays_text(command, model, tmp_path):
    rows = [["-7", "=1+1", "Ìdìbò\nààrẹ", "x"], ["8", "", "", "y"]]
    text.write_table(tmp_path / "in.csv", ["id", "note", "Headline", "predicted"], rows)
    command("predict", model, tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--all", "--explain", 2)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert list(first.values())[:5] == ["-7", "'=1+1", "Ìdìbò\nààrẹ", "x", "politics"]
    assert first["probability"] == first["p(politics)"] and set(first["features"].split(", ")) == {
        "idibo",
        "aare",
    }
    assert (second["id"], second["predicted_new"]) == ("8", "")
    printed = command("predict", model, tmp_path / "in.csv").splitlines()
    assert [len(line.split("\t")) for line in printed] == [6, 6, 6]
    one = json.loads(command("predict", model, tmp_path / "in.csv", "--json").splitlines()[0])
    assert one["row"]["note"] == "=1+1"
    assert one["probabilities"] == pytest.approx(ulimi.load(model).predict("Ìdìbò ààrẹ").probabilities)


def test_a_table_with_no_rows_keeps_its_header(command, model, tmp_path):
    text.write_table(tmp_path / "in.csv", ["id", "text"], [])
    assert command("predict", model, tmp_path / "in.csv") == "id\ttext\tpredicted\tprobability\n"


def test_an_output_is_never_an_input(files, model):
    for out in (files / "test.tsv", model / "out.csv"):
        with pytest.raises(UlimiError, match="must stay as it is"):
            classify.predict(model, files / "test.tsv", out=out, overwrite=True)
    with pytest.raises(UlimiError, match="already exists"):
        classify.predict(model, files / "test.tsv", out=files / "train.tsv")
