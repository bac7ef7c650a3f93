import json
import unicodedata

import pytest
import sacrebleu
from typer.testing import CliRunner

from ulimi import mt, text
from ulimi.cli import app
from ulimi.errors import UlimiError


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_eval_agrees_with_sacrebleu_on_several_references(model, make_pairs, write_pairs, tmp_path):
    pairs = make_pairs(40, seed=5)
    sources, references = [source for source, _ in pairs], [[target for _, target in pairs]] * 2
    references = [[line.replace(word, "ta") for line in references[0]] for word in ("omi", "oko")]
    source, _ = write_pairs(tmp_path / "test", pairs)
    paths = [tmp_path / "first.yor", tmp_path / "second.yor"]
    for path, lines in zip(paths, references, strict=True):
        path.write_text(unicodedata.normalize("NFD", "\n".join(lines)), encoding="utf-16")

    result = json.loads(run("mt", "eval", model, source, *paths, "--json"))
    translations = mt.translate(model, source)
    assert result["chrf"] == pytest.approx(
        sacrebleu.corpus_chrf(translations, references, word_order=2).score
    )
    assert result["bleu"] == pytest.approx(sacrebleu.corpus_bleu(translations, references).score)
    assert result["copy_chrf"] == pytest.approx(
        sacrebleu.corpus_chrf(sources, references, word_order=2).score
    )
    assert result["chrf_interval"][0] < result["chrf"] < result["chrf_interval"][1]
    assert "nrefs:2" in result["chrf_signature"]


def test_lines_seen_in_training_are_counted_and_scored_apart(model, make_pairs):
    trained = [(source.upper().replace(".", "!"), "x") for source, _ in make_pairs(30) if len(source) > 30][
        :5
    ]
    new = [pair for pair in make_pairs(60, seed=6) if len(pair[0]) > 40]
    result = mt.evaluate(model, pairs=trained + new)
    assert result.seen in (4, 5)  # One may have been held out as dev.
    assert result.unseen.lines == len(new) + 5 - result.seen
    assert result.unseen.chrf > result.chrf


def test_a_table_gives_the_same_as_two_files(model, make_pairs, write_pairs, tmp_path):
    pairs = make_pairs(20, seed=7)
    text.write_table(tmp_path / "test.csv", ["Yoruba", "English"], [pair[::-1] for pair in pairs])
    source, reference = write_pairs(tmp_path / "test", pairs)
    assert mt.evaluate(model, tmp_path / "test.csv") == mt.evaluate(model, source, reference)
    assert mt.translate(model, tmp_path / "test.csv") == mt.translate(model, source)


def test_score_tests_one_system_against_another(make_pairs, write_pairs, tmp_path):
    source, reference = write_pairs(tmp_path / "test", make_pairs(40))
    text.write_lines(tmp_path / "system.txt", [target.replace("omi", "ta") for _, target in make_pairs(40)])
    assert "p = 0.001, significant" in run(
        "mt", "score", tmp_path / "system.txt", reference, "--against", source
    )
    assert mt.score(source, reference, against=source).comparison.chrf_p_value > 0.9


def test_blank_lines_at_the_end_do_not_count(make_pairs, write_pairs, tmp_path):
    plain, reference = write_pairs(tmp_path / "plain", make_pairs(5))
    padded, padded_reference = write_pairs(tmp_path / "padded", [*make_pairs(5), ("", " ")])
    assert mt.score(padded, reference) == mt.score(plain, padded_reference) == mt.score(plain, reference)


def test_files_of_unequal_length_are_refused(model, make_pairs, write_pairs, tmp_path):
    source, _ = write_pairs(tmp_path / "long", make_pairs(5))
    _, reference = write_pairs(tmp_path / "short", make_pairs(4))
    with pytest.raises(UlimiError, match=r"long.eng has 5 lines but .*short.yor has 4"):
        mt.evaluate(model, source, reference)


def test_info_shows_the_automatic_choices(model):
    facts = json.loads(run("info", model, "--json"))
    assert (facts["kind"], facts["languages"]) == ("translator", {"source": "eng", "target": "yor"})
    assert facts["settings"]["model"]["precision"] in ("bf16", "fp32")
    assert f"dev_chrf: {facts['scores']['dev_chrf']}" in run("info", model)
