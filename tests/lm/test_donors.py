import json
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from ulimi import UlimiError, lm, text
from ulimi.cli import app
from ulimi.lm.donors.likeness import Likeness
from ulimi.lm.donors.rules import Rule, Rules, escaped


def respell(rules, line, language=None):
    return Rules.parse(rules.split("|"), "r").respell([line], language)[0]


@pytest.mark.parametrize(
    ("rules", "line", "expected"),
    [
        ("c -> j|j -> zh", "caj", "jazh"),
        ("k -> q / [ao] _|k -> g", "ak ek ka", "aq eg ga"),
        ("bir -> one / # _ #", "bir, birlik (bir)", "one, birlik (one)"),
        ("i -> u / u * _ # ; harmony", "kulli kelli kulin", "kullu kelli kulin"),
        ("ğ ->|' ->", "dağ'a", "daa"),
        ("ç → ch", "Çay ÇAY çay iPhone", "Chay CHAY chay iPhone"),
        ("lowercase|ç -> ch", "Çay", "chay"),
        ("ẹ -> e", "ẹ ẹ̀", "e ẹ̀"),
        (r"\; -> \_|a -> b / \# _", "; #a", "_ #b"),
    ],
)
def test_rules(rules, line, expected):
    assert respell(rules, line) == expected


def test_the_shipped_rules_respell_letters_and_numbers():
    respelt = Rules.read("tur-uig").respell(["ISPARTA'da üç iş, İki yüz kırk dokuz kız"], "tur")
    assert respelt == ["ispartada üch ish, ikki yüz qiriq toqquz qiz"]


def test_any_line_is_a_rule_that_reads_back_or_is_refused_with_its_number():
    draw, refused = random.Random(1), 0
    for _ in range(1500):
        line = "".join(draw.choices([*"ab #*[]_/\\;(^-", " -> ", " -> ", " / ", " _ "], k=draw.randint(1, 9)))
        try:
            rules = Rules.parse(["", line], "my.rules")
        except UlimiError as error:
            assert str(error).startswith("my.rules, line 2: ")
            refused += 1
            continue
        assert Rules.parse(rules.lines(), "again") == rules
        assert len(rules.respell(["ab ba-(^"])) == 1
    assert 500 < refused < 1450
    for sign in "\\#*[]_/;>-(":
        assert Rules.parse([str(Rule(escaped(sign), "x"))], "r").respell([f"a{sign}"]) == ["ax"]


def test_a_rules_gain_is_that_of_respelling_the_words(sentences):
    target = sorted({word for line in sentences(1, 40) for word in line.split()})
    donor = sorted({word.replace("sh", "ş") for line in sentences(2, 200) for word in line.split()})
    before = Likeness(target, donor, np.ones(len(donor)))
    after = Likeness(target, [word.replace("ş", "sh") for word in donor], np.ones(len(donor)))
    gain = before.gain(np.array([at for at, letter in enumerate(before.letters) if letter == "ş"]), "sh")
    assert gain > 10 and gain == pytest.approx(after._nats - before._nats, rel=1e-3)


def test_the_whole_method_learns_the_spelling_and_ignores_a_useless_donor(sentences, tmp_path):
    draw = random.Random(1)
    related = [
        line.replace("ch", "ç").replace("sh", "ş").replace("w", "v").capitalize()
        for line in sentences(2, 600)
    ]
    noise = [" ".join("".join(draw.choices("абвгде", k=5)) for _ in range(5)) for _ in range(3)]
    for name, lines in {
        "few.uig": sentences(1, 40),
        "related.tur": related,
        "noise.rus": noise * 200,
    }.items():
        text.write_lines(tmp_path / name, lines)
    donors = ["--donor", tmp_path / "noise.rus", "--donor", tmp_path / "related.tur"]
    command = [
        "lm",
        "train",
        tmp_path / "few.uig",
        "--units",
        "char",
        *donors,
        "--out",
        tmp_path / "m",
        "--json",
    ]
    result = json.loads(CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).stdout)
    useless, useful = result["donors"]
    assert useless["weight"] < 0.02 and useful["weight"] > 0.5 and result["donor_gain"] > 10
    assert useful["coverage_after"] > useful["coverage_before"] + 10
    learned = tmp_path / "m" / useful["rules"]
    assert {"lowercase", "ç -> ch", "ş -> sh", "v -> w"} <= set(Rules.read(learned).lines())

    options, test = {"units": "char", "donors": tmp_path / "related.tur"}, sentences(3, 100)
    lm.train(tmp_path / "few.uig", out=tmp_path / "edited", rules=learned, **options)
    lm.train(tmp_path / "few.uig", out=tmp_path / "raw", rules="none", **options)
    lm.train(tmp_path / "few.uig", out=tmp_path / "alone", units="char")
    bits = [lm.evaluate(tmp_path / name, lines=test).bpc for name in ("m", "edited", "raw", "alone")]
    assert bits[0] == pytest.approx(bits[1], rel=0.02) and bits[1] < bits[2] <= bits[3]
    assert lm.export(tmp_path / "m", tmp_path / "m.arpa")


def test_a_donor_never_makes_dev_worse(sentences, tmp_path):
    text.write_lines(tmp_path / "donor.txt", [line[::-1] for line in sentences(2, 100)])
    options = {"lines": sentences(1, 60), "dev_lines": sentences(3, 40)}
    helped = lm.train(out=tmp_path / "helped", donors=tmp_path / "donor.txt", rules="none", **options)
    assert helped.scores["dev_bpc"] <= lm.train(out=tmp_path / "alone", **options).scores["dev_bpc"] + 1e-4
    assert helped.scores["dev_bpc"] == pytest.approx(
        lm.evaluate(tmp_path / "helped", lines=options["dev_lines"]).bpc, abs=1e-3
    )


@pytest.mark.parametrize("pool", [True, False])
def test_a_donor_lends_a_word_model_its_words_unless_the_vocabulary_is_fixed(sentences, pool, tmp_path):
    text.write_lines(tmp_path / "donor.txt", sentences(2, 500))
    text.write_lines(tmp_path / "words.txt", sentences(1, 40))
    options = {"lines": sentences(1, 40), "dev_lines": sentences(3, 40), "units": "word", "order": 2}
    helped = options | {"donors": tmp_path / "donor.txt", "rules": "none", "settings": {"pool": pool}}
    lm.train(out=tmp_path / "alone", **options)
    manifest = lm.train(out=tmp_path / "open", **helped)
    lm.train(out=tmp_path / "fixed", vocab=tmp_path / "words.txt", **helped)
    alone, opened, fixed = (
        lm.evaluate(tmp_path / name, lines=sentences(3, 40)) for name in ("alone", "open", "fixed")
    )
    assert opened.oov_rate < 0.5 * alone.oov_rate and fixed.oov_rate == alone.oov_rate
    assert manifest.scores["dev_bpc"] == pytest.approx(opened.bpc, abs=1e-3) and opened.bpc < alone.bpc
    assert lm.load(tmp_path / "open").predictor.begin(
        np.zeros(0, int)
    ).probabilities().sum() == pytest.approx(1)
