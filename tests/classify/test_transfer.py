"""Labels in English, texts in Yoruba."""

import pytest

import ulimi
from ulimi import UlimiError, classify, mt, store, text


def accuracy(model, rows):
    return classify.evaluate(model, rows=rows).estimates["accuracy"].score


def test_nothing_crosses_without_a_bridge(files, news, tmp_path):
    classify.train(files / "english.tsv", out=tmp_path)
    assert accuracy(tmp_path, news(45, 1)) < 70


@pytest.mark.parametrize(
    ("table", "option", "values"),
    [
        ("english.tsv", "--parallel", ["pairs.eng", "pairs.yor"]),
        ("english.tsv", "--parallel", ["pairs.yor", "pairs.eng"]),
        ("english.tsv", "--lexicon", ["lexicon.txt"]),
        ("both.tsv", "--translation", ["yoruba"]),
    ],
)
def test_each_bridge_gives_a_model_of_both_languages(
    table, option, values, command, files, news, tmp_path, monkeypatch
):
    monkeypatch.chdir(files)
    said = command("train", table, "--out", tmp_path, *(f"{option}={value}" for value in values))
    assert "Dev is in the first language" in said
    assert min(accuracy(tmp_path, news(45, 1, lang)) for lang in ("yor", "eng")) > 90
    assert ulimi.load(tmp_path).languages == (["eng", "yor"] if option == "--parallel" else [])


def test_a_translator_writes_the_second_version(files, news, tmp_path):
    shape = {"width": 32, "heads": 2, "encoder_layers": 1, "encoder_hidden": 64, "decoder_hidden": 64}
    settings = shape | {
        "units": "word",
        "batch_tokens": 400,
        "dropout": 0,
        "checks": 1,
        "learning_rate": 0.01,
    }
    pairs = [files / "pairs.eng", files / "pairs.yor"]
    mt.train(pairs, out=tmp_path / "mt", steps=120, settings=settings, clean=False, threads=1)
    classify.train(files / "english.tsv", out=tmp_path / "m", translator=tmp_path / "mt", threads=1)
    assert accuracy(tmp_path / "m", news(45, 1)) > 85
    with pytest.raises(UlimiError, match="goes from eng to yor, but the classifier goes from yor"):
        classify.train(files / "train.tsv", out=tmp_path / "n", translator=tmp_path / "mt", lang="yor")


def test_a_few_labels_in_the_second_language(files, news, tmp_path, caplog):
    prayers = [(f"Àdúrà {word}", "religion") for word in ("omi", "ilé", "lónìí", "náà", "ọ̀nà")]
    text.write_table(
        tmp_path / "few.csv", ["text", "label"], news(8, 9, labels=["health", "sports"]) + prayers
    )
    out, bridge = tmp_path / "m", {"lexicon": files / "lexicon.txt", "to_labelled": tmp_path / "few.csv"}
    details = classify.train(files / "english.tsv", out=out, **bridge).details
    assert "Only the first language has the label 'politics'" in caplog.text
    assert "Only the second language has the label 'religion'" in caplog.text
    assert (details["dev_texts"], details["dev_in_second_language"]) == (13, True)
    assert [one.label for one in ulimi.load(out).predict(["àdúrà", "ìdìbò"])] == ["religion", "politics"]
    classify.train(files / "english.tsv", out=out, **bridge, keep=["Health", "sports"], overwrite=True)
    assert store.read_manifest(out).details["labels"] == ["health", "sports"]


def test_a_lexicon_of_other_languages_is_refused(files, tmp_path):
    text.write_lines(tmp_path / "other.txt", ["su amanzi", "ev indlu"])
    with pytest.raises(UlimiError, match="no word of the labelled texts"):
        classify.train(files / "english.tsv", out=tmp_path / "m", lexicon=tmp_path / "other.txt")
