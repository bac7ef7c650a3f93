import json
import random
import unicodedata
from dataclasses import asdict

import pytest
from sacrebleu.metrics import BLEU, CHRF

from ulimi.errors import UlimiError
from ulimi.mt.metrics import chrf, line_chrf, score_lines

WORDS = ["umuntu", "abantu", "ọ̀rọ̀", "Ẹ̀kọ́", "àti", "ng'ombe", "2024,", "isiZulu."]


def garbled(share, seed):
    """The same eighty sentences, with a share of their words replaced or left out."""
    sentences, noise = random.Random(0), random.Random(seed)
    lines = [sentences.choices(WORDS, k=sentences.randrange(1, 15)) for _ in range(80)]
    return [
        " ".join(noise.choice([*WORDS, ""]) if noise.random() < share else word for word in line)
        for line in lines
    ]


REFERENCES = [garbled(0, 0), garbled(0.2, 1)]
GOOD, BAD = ["", *garbled(0.2, 2)[1:]], garbled(0.6, 3)


@pytest.mark.parametrize("references", [REFERENCES[:1], REFERENCES])
def test_scores_and_signatures_are_sacrebleus(references):
    scores = score_lines(GOOD, references)
    chrf_oracle, bleu_oracle = CHRF(word_order=2), BLEU()
    assert scores.chrf == chrf(GOOD, references) == chrf_oracle.corpus_score(GOOD, references).score
    assert scores.bleu == bleu_oracle.corpus_score(GOOD, references).score
    assert scores.chrf_signature == str(chrf_oracle.get_signature())
    assert scores.bleu_signature == str(bleu_oracle.get_signature())
    assert (scores.lines, scores.comparison) == (80, None)
    each_line = zip(GOOD, *references, strict=True)
    assert line_chrf(GOOD, references) == [
        chrf_oracle.sentence_score(line, rest).score for line, *rest in each_line
    ]


def test_intervals_are_as_wide_as_sacrebleus():
    scores = score_lines(GOOD, REFERENCES)
    for oracle, (low, high) in [(CHRF(word_order=2), scores.chrf_interval), (BLEU(), scores.bleu_interval)]:
        expected = oracle.corpus_score(GOOD, REFERENCES, n_bootstrap=1000)
        assert low < expected.score < high
        assert (high - low) / 2 == pytest.approx(expected._ci, rel=0.15)


def test_the_normal_form_does_not_matter():
    decomposed = [unicodedata.normalize("NFD", line) for line in REFERENCES[0]]
    assert chrf(decomposed, REFERENCES[:1]) == chrf(REFERENCES[0], [decomposed]) == 100
    assert score_lines(decomposed, REFERENCES[:1]).bleu == pytest.approx(100)


def test_a_comparison():
    scores, other = score_lines(GOOD, REFERENCES, against=BAD), score_lines(BAD, REFERENCES)
    comparison = scores.comparison
    assert (comparison.chrf, comparison.bleu) == (other.chrf, other.bleu)
    assert comparison.chrf_difference == scores.chrf - other.chrf
    assert 0 < comparison.bleu_interval.low < comparison.bleu_difference < comparison.bleu_interval.high
    assert comparison.chrf_p_value == comparison.bleu_p_value == 1 / 1001
    assert json.loads(json.dumps(asdict(scores)))["chrf_interval"] == list(scores.chrf_interval)
    assert score_lines(GOOD, REFERENCES, against=GOOD).comparison.chrf_p_value == 1


def test_blank_output_scores_zero():
    scores = score_lines([""], [["umuntu"]])
    assert (scores.chrf, scores.bleu, scores.chrf_interval) == (0, 0, (0, 0))


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a"], [["a", "b"]], "1 translations for 2 reference lines"),
        (["a"], [["a"], ["a", "b"]], "references have 1 and 2 lines"),
        ([], [[]], "nothing to score"),
    ],
)
def test_lines_must_correspond(hypotheses, references, message):
    with pytest.raises(UlimiError, match=message):
        score_lines(hypotheses, references)
