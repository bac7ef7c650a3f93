"""Recipes, `compare` and the demo, on real but tiny translators."""

import json
import subprocess
import sys
import time
from functools import partial

import pytest
from sacrebleu.metrics import CHRF
from typer.testing import CliRunner

from ulimi import UlimiError, experiments, mt, store, text
from ulimi.cli import app


@pytest.fixture(scope="module")
def data(tmp_path_factory, write_pairs):
    """Stands in for the public corpora of the shipped recipe."""
    folder, write = tmp_path_factory.mktemp("data"), partial(write_pairs, languages=("eng", "zul"))
    write(folder / "autshumato-eng-zul" / "train", count=200)
    write(folder / "flores200" / "dev", count=8)
    for name in ("test", "test.ref1", "test.ref2", "test.ref3", "test.ref4"):
        write(folder / "autshumato-eval" / name, count=6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ULIMI_DATA", str(folder))
        yield folder


@pytest.fixture(scope="module")
def small(tiny):
    changes = {**tiny, "steps": 60, "vocabulary": [400, 300], "dropout": 0.1}
    return {f"model.{key}": value for key, value in changes.items()}


@pytest.fixture(scope="module")
def resumed(data, small, tmp_path_factory):
    """The shipped recipe, killed during its second training and run again."""
    out = tmp_path_factory.mktemp("run") / "out"
    command = [sys.executable, "-m", "ulimi", "run", "zulu-vocabulary", "--out", out, "--threads", "1"]
    command += [f"--set={key}={value}" for key, value in small.items()]
    with subprocess.Popen(command) as process:
        while not (list(out.glob("steps/mt*/model.json")) and list(out.glob("steps/*/.*/*/checkpoint.*"))):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    finished = {path: path.stat().st_mtime_ns for path in out.glob("steps/*/model.json")}
    again = subprocess.run([*command, "--json"], capture_output=True, encoding="utf-8", check=True)
    return out, finished, json.loads(again.stdout), again.stderr


def folders(out, result, kind):
    return [out / row["folder"] for row in result["steps"] if row["kind"] == kind]


def test_a_killed_run_resumes_without_repeating_a_step(resumed):
    _, finished, result, messages = resumed
    assert [row["state"] for row in result["steps"]] == ["kept"] * 4 + ["ran"] * 5
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert "Resuming from step" in messages


def test_only_the_best_on_dev_is_scored_on_test(resumed, data, read_csv):
    out, _, result, _ = resumed
    rows = [row for row in read_csv(out / "scores.csv") if row["metric"] == "chrf" and row["low"]]
    assert [row["test"] for row in rows] == ["dev", "dev", "test"]
    assert rows[2]["system"] == max(rows[:2], key=lambda row: float(row["score"]))["system"]
    output = text.read_lines(folders(out, result, "evaluate")[-1] / "output.txt", allow_empty=True).lines
    reference = text.read_lines(data / "autshumato-eval" / "test.zul").lines
    assert float(rows[2]["score"]) == pytest.approx(
        CHRF(word_order=2).corpus_score(output, [reference]).score
    )
    assert "CTexT" in (out / "report.html").read_text(encoding="utf-8")


def test_changing_one_setting_trains_one_model(resumed, small):
    report = experiments.run(
        "zulu-vocabulary", out=resumed[0], settings=small | {"model.vocabulary": [400, 320]}, threads=1
    )
    ran = [row["step"] for row in report.steps if row["state"] == "ran"]
    assert ran[:3] == ["model: vocabulary 320, dropout 0.1", "dev: vocabulary 320, dropout 0.1", "chosen"]
    assert ran[3:] in ([], ["test"])  # Only if another model now wins.


def test_the_paper_scale_runs_at_a_few_steps(data, tiny, tmp_path):
    changes = {f"model.{key}": value for key, value in (tiny | {"steps": 2, "checks": 1}).items()}
    planned = experiments.run("zulu-vocabulary", out=tmp_path, scale="paper", dry_run=True)
    assert [row["kind"] for row in planned.steps].count("mt.train") == 8
    changes |= {"model.vocabulary": 10_000, "model.dropout": 0.2, "dev.beam": 1, "test.beam": 1}
    report = experiments.run("zulu-vocabulary", out=tmp_path, scale="paper", settings=changes, threads=1)
    (model,) = folders(tmp_path, report.as_dict(), "mt.train")
    used = store.read_manifest(model).settings["model"]
    assert (used["norm"], used["schedule"], used["dropout"]) == ("post", "inverse_sqrt", 0.2)
    assert {row["lines"] for row in report.scores if row["test"] == "test" and "lines" in row} == {24}


def test_compare_agrees_with_mt_score_and_is_done_once(resumed, data, tmp_path):
    out, _, result, _ = resumed
    models = folders(out, result, "mt.train")
    on = [data / "flores200" / "dev.eng", data / "flores200" / "dev.zul"]
    command = ["compare", *models, "--on", on[0], "--on", on[1], "--out", tmp_path / "report", "--json"]
    answer = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    scores = json.loads(answer.stdout)["scores"]
    first, second = (folder / "output.txt" for folder in folders(out, result, "evaluate")[:2])
    expected = mt.score(second, on[1], against=first)
    assert (scores[2]["system"], scores[2]["against"]) == (models[1].name, models[0].name)
    assert scores[2]["score"] == expected.chrf
    assert scores[2]["difference"] == expected.comparison.chrf_difference
    assert scores[2]["p_value"] == expected.comparison.chrf_p_value

    assert experiments.compare(models, on=on, out=tmp_path / "report").scores == scores
    with pytest.raises(UlimiError, match="beam was 5 and is now 1"):
        experiments.compare(models, on=on, out=tmp_path / "report", beam=1)
    with pytest.raises(UlimiError, match="sides look swapped"):
        experiments.compare(models, on=on[::-1], out=tmp_path / "swapped")
    with pytest.raises(UlimiError, match="kind 'data', which has no score"):
        experiments.compare(folders(out, result, "data"), on=on, out=tmp_path / "other")


def test_the_demo_runs_once_and_its_next_command_works(tmp_path, monkeypatch, caplog):
    elotl = pytest.importorskip("elotl.corpus")
    rows = [row for row in elotl.load("axolotl") if len(row[0]) < 40][::10]
    monkeypatch.setattr(elotl, "load", lambda name: rows)
    monkeypatch.setattr("ulimi.experiments.demonstration.DEV_PAIRS", 8)
    monkeypatch.setattr("ulimi.experiments.demonstration.TEST_PAIRS", 12)
    monkeypatch.setattr("ulimi.experiments.dialects.SMALL_LINES", 20)
    monkeypatch.chdir(tmp_path)
    command = ["demo", "--minutes", "0.01", "--threads", "1"]
    shown = CliRunner().invoke(app, command, catch_exceptions=False).stdout
    assert shown.count("  Reference  ") == 4
    assert "copying the source" in shown and "Comunidad Elotl" in shown
    assert "Nahuatl as donor" in shown and "A classifier of" in shown
    assert "Nahuatl to Spanish" in (tmp_path / "ulimi-demo/report/report.html").read_text(encoding="utf-8")

    with caplog.at_level("INFO", "ulimi"):
        assert CliRunner().invoke(app, command, catch_exceptions=False).stdout == shown
    assert caplog.text.count("already") == 6
    suggested = next(line for line in shown.splitlines() if "mt translate" in line).split()[1:]
    assert CliRunner().invoke(app, suggested, catch_exceptions=False).stdout.count("\n") == 12


def test_the_demo_says_which_extra_is_missing(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "elotl.corpus", None)
    with pytest.raises(UlimiError, match="pip install elotl"):
        experiments.demo(tmp_path / "demo")
    assert not (tmp_path / "demo").exists()
