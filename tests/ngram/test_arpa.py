import random
from pathlib import Path

import numpy as np
import pytest

from ulimi import UlimiError, ngram
from ulimi.ngram import Vocabulary, trie
from ulimi.ngram.arpa_names import escaped
from ulimi.ngram.arpa_reader import parse_arpa
from ulimi.ngram.arpa_writer import arpa_chunks

PATH = Path("m.arpa")
# As SRILM writes one: no <unk>, -99, an exponent, and back-offs only where there are some.
SMALL = """made by hand

\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-0.5\t</s>
-3e-1\ta\t+.25
-1\tb

\\2-grams:
-0.2\ta b
-0.1\t<s> a

\\end\\
"""


def trained(lines, order):
    vocabulary = Vocabulary()
    text = vocabulary.add(lines)
    return ngram.estimate(ngram.count(text, len(vocabulary), order), order), vocabulary


def written(model, vocabulary):
    return b"".join(arpa_chunks(model, escaped(vocabulary)))


@pytest.mark.parametrize("order", [1, 2, 4, 12])
def test_a_model_comes_back_from_its_arpa(random_lines, order, monkeypatch):
    monkeypatch.setattr("ulimi.ngram.vocabulary._BLOCK_BYTES", 300)
    monkeypatch.setattr("ulimi.ngram.arpa_writer._LINES_AT_ONCE", 50)
    lines = [*random_lines(order), "<s> </s> <unk> \\<s> \\end\\ <pad> -1.5"]
    model, vocabulary = trained(lines, order)
    back, words = parse_arpa(written(model, vocabulary), PATH)
    assert words.words() == vocabulary.words()
    text = vocabulary.number([*lines, *random_lines(99, words=70)])
    assert back.score(text) == pytest.approx(model.score(text), abs=1e-5)


@pytest.mark.parametrize("order", [1, 3, 5])
def test_kenlm_loads_what_is_written_and_agrees(random_lines, order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model, vocabulary = trained([*random_lines(1), "a literal <s>"], order)
    (tmp_path / "m.arpa").write_bytes(written(model, vocabulary))
    theirs, test = kenlm.Model(str(tmp_path / "m.arpa")), random_lines(2, words=70)
    expected = [score for line in test for score, _, _ in theirs.full_scores(line)]
    assert model.score(vocabulary.number(test)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  ").strip(),
    ],
)
def test_another_tools_file_is_read_however_it_was_saved(change):
    model, vocabulary = parse_arpa(change(SMALL).encode(), PATH)
    assert model.score(vocabulary.number(["a b", "b a"])) == pytest.approx(
        [-0.1, -0.2, -0.5, -1.5, -0.3, -0.25]
    )


def test_decomposed_words_match_composed_text():
    _, vocabulary = parse_arpa(
        SMALL.replace("\tb\n", "\te\u0323\n").replace("a b", "a e\u0323").encode(), PATH
    )
    assert "ẹ" in vocabulary.words()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("\\end\\\n", "", "cut short"),
        ("\\data\\", "data", "not an ARPA file"),
        ("ngram 2=2", "ngram 2=3", "line 13: this section has 2 2-grams, and the header says 3"),
        ("-0.2\ta b", "-0.2\ta c", "line 14: a word here is not among the 1-grams"),
        ("-0.2\ta b", "-0.2\t<s> a", "line 15: this n-gram is listed twice"),
        ("-0.2\ta b", "0,2\ta b", "line 14: this is not a log probability"),
        ("-0.2\ta b", "0.2\ta b", "line 14: this is not a log probability"),
        ("-0.5\t</s>", "-0.5\tc", "lacks <s> or </s>"),
        ("ngram 2=2\n", "", "the header must count each section"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(old, new, complaint):
    with pytest.raises(UlimiError, match=complaint):
        parse_arpa(SMALL.replace(old, new).encode(), PATH)


def test_a_damaged_file_is_read_or_refused_and_nothing_else(random_lines):
    data, draw, refused = written(*trained(random_lines(1, 4, 6), 3)), random.Random(1), 0
    for _ in range(600):
        at = draw.randrange(len(data))
        damaged = (
            data[:at]
            + draw.choice([b"", b"\n", b" ", b"\xff", b"e9", b"-", b"\\"])
            + data[at + draw.choice([0, 1, 9, 60]) :]
        )
        try:
            model, vocabulary = parse_arpa(damaged, PATH)
            assert np.isfinite(model.score(vocabulary.number(["w1 w2 x"]))).all()
        except UlimiError:
            refused += 1
    assert 300 < refused < 600


@pytest.mark.parametrize("seed", range(5))
def test_a_merged_mixture_keeps_its_ngrams_probabilities_and_sums_to_one(random_lines, seed):
    draw = np.random.default_rng(seed)
    parts = [
        trained(random_lines(seed + 10 * index, 40, 8 + 5 * index), int(draw.integers(1, 5)))
        for index in range(3)
    ]
    shared, weights = (
        Vocabulary.of(word for _, words in parts[::-1] for word in words.words()),
        draw.dirichlet([1] * 3),
    )
    own_ids = [shared.ids_in(words) for _, words in parts]
    merged = ngram.merge([model for model, _ in parts], weights, own_ids)
    for order, level in enumerate(merged.levels, 1):
        rows = trie.rows_of(merged.levels[:order], np.arange(len(level.words)))
        each = [
            10.0 ** model.conditional(ids[rows])
            * ((ids[rows[:, -1]] != ngram.UNK) | (rows[:, -1] == ngram.UNK))
            for (model, _), ids in zip(parts, own_ids, strict=True)
        ]
        assert 10.0**level.probabilities == pytest.approx(weights @ each, abs=1e-6)
    states = merged.start()
    for word in shared.number([" ".join(random_lines(seed, 5, 25))])[:-1]:
        assert (10.0 ** merged.distributions(states)).sum() == pytest.approx(1, abs=1e-4)
        states = merged.advance(states, np.array([word]))
