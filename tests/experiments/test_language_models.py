"""The two language-model recipes, and `compare`, on tiny stand-ins for their corpora."""

import re

import pytest

from ulimi import experiments, lm

TINY = {"width": 16, "hidden": 16, "lanes": 4, "bptt": 8, "checks": 1, "steps": 2}


@pytest.fixture(scope="module")
def data(tmp_path_factory, write_pairs):
    folder = tmp_path_factory.mktemp("data")
    corpora = {"ud-uyghur": ["uig"], "ud-turkish": ["eng"], "autshumato-lm": ["zul", "yor"]}
    for name, languages in corpora.items():
        for split, count in {"train": 60, "dev": 10, "test": 10}.items():
            for path in write_pairs(folder / name / split, languages, count):
                path.rename(path.with_suffix({".eng": ".tur", ".yor": ".nso"}.get(path.suffix, path.suffix)))
    for split in ("train", "dev", "test"):
        (folder / f"ud-uyghur/{split}.uig-Arab").write_bytes((folder / f"ud-uyghur/{split}.uig").read_bytes())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ULIMI_DATA", str(folder))
        yield folder


def test_the_donor_study_reports_what_eval_gives(data, tmp_path, read_csv):
    steps = [f"{units}{donor}" for units in ("words", "morphs", "ready_morphs") for donor in ("", "_donor")]
    changes = {f"{step}.{key}": value for step in steps for key, value in (("sentences", 20), ("order", 3))}
    report = experiments.run("uyghur-donor", out=tmp_path, settings=changes | {"subsets.subsets": [20]})
    rows = [row for row in read_csv(tmp_path / "scores.csv") if row["system"].startswith("words: ")][:6]
    model = next(tmp_path / step["folder"] for step in report.steps if step["kind"] == "lm.train")
    result = lm.evaluate(model, data / "ud-uyghur/test.uig")
    expected = [result.bpc, result.perplexity_known, result.unit_perplexity, result.unit_oov_rate]
    assert [float(row["score"]) for row in rows] == pytest.approx(
        [*expected, result.coverage[2], result.coverage[3]]
    )
    assert len({row["system"] for row in report.scores}) == 13
    assert "None" not in (tmp_path / "report.html").read_text(encoding="utf-8").replace("None of these", "")


def test_the_recurrent_study_scores_each_language_apart_with_curves(data, tmp_path, read_csv):
    changes = {
        f"{step}.{key}": value
        for step in ("lstm", "awd_lstm", "qrnn", "transformer")
        for key, value in TINY.items()
    }
    report = experiments.run("recurrent-lms", out=tmp_path, settings=changes | {"ngram.order": 2}, threads=1)
    bits = [row for row in report.scores if row["metric"] == "bpc" and "low" in row]
    assert len(bits) == 16 and len({row["test"] for row in bits}) == 2
    assert all("read in order" in row["signature"] for row in bits)
    assert len({row["system"] for row in read_csv(tmp_path / "curves.csv")}) == 14


def test_its_paper_scale_sweeps_the_qrnn_on_one_corpus(tmp_path):
    steps = experiments.run("recurrent-lms", out=tmp_path, scale="paper", dry_run=True).steps
    qrnns = [step["step"] for step in steps if step["step"].startswith("qrnn")]
    assert len(qrnns) == 13 and sum("name nchlt, language zul" in step for step in qrnns) == 9


def test_compare_tests_bits_per_character_between_any_units(data, tmp_path):
    train, test = data / "autshumato-lm/train.zul", data / "autshumato-lm/test.zul"
    lm.train(train, out=tmp_path / "letters", units="char", order=1)
    lm.train(train, out=tmp_path / "words", units="word", order=2)
    report = experiments.compare([tmp_path / "letters", tmp_path / "words"], on=test, out=tmp_path / "report")
    (tested,) = [row for row in report.scores if "p_value" in row]
    assert (tested["metric"], tested["system"]) == ("bpc", "words")
    assert tested["difference"] < -1 and tested["p_value"] < 0.01


def test_a_report_leads_with_bits_and_tables_the_other_figures_and_the_leakage(data, tmp_path):
    train, test = data / "autshumato-lm/train.zul", data / "autshumato-lm/test.zul"
    lm.train(train, out=tmp_path / "words", units="word", order=3)
    report = experiments.compare(tmp_path / "words", on=[train, test], out=tmp_path / "report")
    tables = dict(re.findall(r'<table class="(\w+)(.*?)</table>', report.page.read_text("utf-8"), re.DOTALL))
    assert "perplexity" in tables["others"] and "perplexity" not in tables["scores"] + report.summary()
    unseen = lm.evaluate(tmp_path / "words", test).bpc
    assert re.findall(r">([\d.]+)<", tables["leakage"]) == ["60", f"{unseen:.3f}"]
