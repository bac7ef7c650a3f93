"""What every kind of model does through the one interface."""

import json
import math
import random
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
import regex
from typer.testing import CliRunner

import ulimi
from ulimi import lm, text
from ulimi.cli import app
from ulimi.lm import bulk, cache
from ulimi.lm.passage import Passage


def cli(*arguments, **options):
    return CliRunner().invoke(app, ["lm", *map(str, arguments)], catch_exceptions=False, **options).stdout


def test_each_step_sums_to_one_and_gives_the_lines_score(any_model):
    line = "men bugün chalo 字"
    ids, cursor = (
        any_model.units.encode(Passage([line])).ids,
        any_model.predictor.begin(np.zeros(0, np.int32)),
    )
    for at, (unit, score) in enumerate(zip(ids[:14], any_model.score(line).unit_log10, strict=False)):
        for chances in (cursor.probabilities()[0], any_model.predictor.begin(ids[:at]).probabilities()[0]):
            assert chances.sum() == pytest.approx(1, abs=1e-4)
            assert math.log10(chances[unit]) == pytest.approx(score, abs=1e-3)
        cursor = cursor.extend(np.zeros(1, int), np.array([unit]))


def test_lines_are_scored_independently_in_any_normal_form(any_model, sentences):
    lines = [*sentences(7, 5), "", "<s> ▁ </s>", " ".join(sentences(8, 30))]
    together = any_model.score(lines).log10
    untidy = [f" {unicodedata.normalize('NFD', line)}\u00a0".replace(" ", " \t") for line in lines]
    assert [any_model.score(line).log10[0] for line in untidy] == pytest.approx(together, rel=1e-4)
    assert np.isfinite(together).all() and not len(any_model.score([]).log10)


def test_suggestions_are_whole_words_that_fit_what_was_typed(any_model):
    assert any_model.suggest("men ")[0].word == "bugün"
    assert any_model.suggest("")[0].word in ("men", "sen")
    found = any_model.suggest("sen ete ch")
    assert found and all(one.word.startswith("ch") for one in found)
    chances = [one.probability for one in found]
    assert chances == sorted(chances, reverse=True) and sum(chances) <= 1.001
    assert any_model.suggest("men " + "x" * 500) == []


def test_a_suggestions_probability_is_the_models(folder):
    model = lm.load(folder / "char")
    best = model.suggest("sen e")[0]
    *_, t, e, space, _, _ = model.score("sen ete b").unit_log10
    assert best.word == "ete" and best.probability == pytest.approx(10 ** (t + e + space), rel=0.01)


def test_samples_are_seeded_limited_and_well_formed(any_model):
    lines = any_model.generate("men", count=8, words=3, temperature=1.5, seed=2)
    assert (
        lines
        == any_model.generate("men", count=8, words=3, temperature=1.5, seed=2)
        != any_model.generate("men", count=8)
    )
    assert all(
        line.startswith("men") and len(line.split()) <= 4 and not regex.search(r"\s\p{M}|\p{Cc}", line)
        for line in lines
    )
    assert any_model.generate("men", words=1, top=1) == ["men bugün"]


def test_the_figures_by_hand(tmp_path):
    lm.train(lines=["a b", "a c", "b a c"], out=tmp_path, units="word", order=2)
    model = ulimi.load(tmp_path)
    result = model.evaluate(["a  b", "", "ẹ̀ a"])
    first, second = model.score(["a b", "ẹ̀ a"])
    log10 = first["log10"] + second["log10"]
    assert (result.lines, result.words, result.characters, result.seen) == (2, 4, 9, 1)
    assert result.perplexity == pytest.approx(10 ** (-log10 / 6), rel=1e-4)
    assert result.perplexity_known == pytest.approx(
        10 ** (-(log10 - second["tokens"][0]["log10"]) / 5), rel=1e-4
    )
    assert result.oov_rate == 25 and result.coverage == pytest.approx({1: 75, 2: 50})
    spelling = model.units.speller.bits(["ẹ̀"])[0]
    assert spelling > 16 and result.bpc == pytest.approx((spelling - log10 * math.log2(10)) / 9, rel=1e-4)
    assert result.unseen_bpc == pytest.approx(second["bpc"], abs=1e-3)


def test_a_smaller_vocabulary_shrinks_perplexity_but_still_pays_for_its_spelling(folder, tmp_path):
    lm.train(folder / "train.uig", out=tmp_path, units="word", order=3, settings={"vocabulary": 5})
    small, full = (lm.evaluate(model, folder / "test.uig") for model in (tmp_path, folder / "word"))
    assert small.perplexity < 0.1 * full.perplexity and small.oov_rate > 50 and small.bpc > 0.8 * full.bpc


def test_adapting_helps_on_a_recurring_name_and_never_looks_ahead(folder, sentences):
    model, lines = lm.load(folder / "bpe"), [f"Zwelithini {line}" for line in sentences(9, 40)]
    adapted = model.evaluate(lines, adapt=True)
    assert (
        adapted.adapted and adapted.bpc < 0.6 * model.evaluate(lines).bpc and "adapting" in adapted.summary()
    )
    assert model.score(lines[:20], adapt=True).log10 == pytest.approx(
        model.score(lines, adapt=True).log10[:20]
    )


def test_the_cache_leaves_a_distribution():
    past = np.random.default_rng(0).choice(3, 200, p=[0.6, 0.3, 0.1])
    for length in (0, 1, 5, 200):
        texts = [np.append(past[:length], last) for last in range(4)]
        assert sum(
            10 ** cache.adapted(ids, np.full(len(ids), math.log10(0.25)))[-1] for ids in texts
        ) == pytest.approx(1)


def test_the_commands(folder):
    result = json.loads(cli("eval", folder / "word", folder / "test.uig", "--json"))
    assert result["bpc"] < result["baseline_bpc"] and result["perplexity"] > 1 and 0 < result["oov_rate"] < 50
    assert "Bits per character" in cli("eval", folder / "mix", folder / "test.uig", "--context")
    scores = cli("score", folder / "word", input="men bugün\n\nsen\n").splitlines()
    rows = [
        json.loads(line)
        for line in cli("score", folder / "word", "--json", input="men bugün\n\nsen\n").splitlines()
    ]
    assert list(map(float, scores)) == pytest.approx([row["log10"] for row in rows])
    assert [[one["token"] for one in row["tokens"]] for row in rows] == [
        ["men", "bugün", "</s>"],
        ["</s>"],
        ["sen", "</s>"],
    ]
    assert "bugün -0." in cli("score", folder / "word", "--tokens", input="men bugün\n")
    assert cli("suggest", folder / "bpe", "men ").startswith("bugün\t")
    assert len(cli("generate", folder / "bpe", "--count", 3).splitlines()) == 3


@pytest.mark.parametrize("name", ["bpe", "word-mix"])
def test_a_few_lines_are_answered_without_numba_and_just_as_with_it(folder, name):
    queries = """[
        list(model.score(["men bugün chalar.", "", "ẹ̀kọ́ <s> 你好"])),
        [vars(one) for one in model.suggest("men b")],
        model.generate("sen", words=3),
    ]"""
    script = f"""
import json, sys, ulimi
model = ulimi.load(sys.argv[1])
print(json.dumps({queries}))
sys.exit("numba" in sys.modules)"""
    interpreted = json.loads(subprocess.check_output([sys.executable, "-c", script, folder / name]))
    assert "numba" in sys.modules
    assert interpreted == eval(queries, {"model": lm.load(folder / name)})


def test_ngram_commands_never_import_pytorch(folder, tmp_path):
    text.write_lines(tmp_path / "donor.tur", ["bir iki"])
    script = f"""
import sys, ulimi
ulimi.lm.train({str(folder / "dev.uig")!r}, out="m", units="char", donors="donor.tur")
ulimi.load("m").suggest("men ")
sys.exit("torch" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)


@pytest.mark.parametrize("model", ["word", "word-mix"])
def test_a_large_file_is_scored_from_its_bytes_to_the_same_result(
    folder, sentences, model, tmp_path, monkeypatch
):
    draw, odd = random.Random(1), " \t\u00a0\u2028\x85\x1f\ufeff\u0323\u0300\u0301\u212b\u1161😀ئ\x7f"
    lines = [
        "".join(
            letter + draw.choice(odd) * (draw.random() < 0.02) for letter in unicodedata.normalize(form, line)
        )
        for line in ["", *sentences(3, 150)]
        for form in ("NFC", "NFD")
    ]
    (tmp_path / "text").write_bytes("\n".join([*lines, ""]).encode())
    expected = list(lm.score(folder / model, tmp_path / "text"))
    monkeypatch.setattr(bulk, "LARGE_BYTES", 0)
    monkeypatch.setattr("ulimi.ngram.vocabulary._BLOCK_BYTES", 500)
    assert bulk.score_file(lm.load(folder / model), bulk.read_blocks(tmp_path / "text"), None)
    scores = lm.score(folder / model, tmp_path / "text")
    assert scores.totals is not None and list(scores) == expected
    for bad in (b"\xe9", b"\xc0\xaf", b"\xe0\x81\x81", b"\xed\xa0\x80", b"\xe1\xba", b"\xa1"):
        (tmp_path / "text").write_bytes(b"men\nmen " + bad + b"\n")
        with pytest.raises(ulimi.UlimiError, match=r"line 2: byte 0x.. is not valid"):
            lm.score(folder / model, tmp_path / "text")
