import random
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer

import ulimi
from ulimi import classify, text
from ulimi.classify.calibration import calibrate
from ulimi.classify.features import Block, Counting


@pytest.mark.parametrize(
    ("block", "options"),
    [(0, {}), (1, {"ngram_range": (2, 2)}), (2, {"analyzer": "char_wb", "ngram_range": (3, 4)})],
)
def test_features_are_scikit_learns_tf_idf(block, options):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcde", k=chance.randint(2, 6))) for _ in range(30)]
    texts = [" ".join(chance.choices(words, k=chance.randint(0, 25))) for _ in range(40)]
    counting = Counting(None, marks=False, lead=0, shortest_gram=3, longest_gram=4)
    learned = Block.learn(counting.tally(texts[:20]).blocks[block], min_texts=2)
    oracle = TfidfVectorizer(sublinear_tf=True, min_df=2, **options).fit(texts[:20])
    columns = [oracle.vocabulary_[name.replace("<", " ").replace(">", " ")] for name in learned.columns]
    assert len(columns) == len(oracle.vocabulary_) > 5
    ours = learned.weigh(counting.tally(texts[20:]).blocks[block]).toarray()
    assert ours == pytest.approx(oracle.transform(texts[20:]).toarray()[:, columns], abs=1e-5)


def test_a_headline_outweighs_the_end_of_an_article(model):
    filler = " omi" * 100
    first, second = ulimi.load(model).predict([f"ìdìbò{filler} dókítà", f"dókítà{filler} ìdìbò"])
    assert (first.label, second.label) == ("politics", "health")


def test_marks_case_and_normal_form_change_nothing(model, news):
    classifier, texts = ulimi.load(model), [line for line, _ in news(30, 5)]
    expected = classifier.predict(texts)
    for change in (lambda line: unicodedata.normalize("NFD", line), text.strip_marks, str.upper):
        assert list(map(change, texts)) != texts
        assert classifier.predict(map(change, texts)) == expected


def test_marks_can_be_what_tells_labels_apart(tmp_path):
    rows = [
        (f"{word} {number}", label)
        for number in range(10)
        for word, label in [("oko", "farm"), ("ọkọ̀", "car")]
    ]
    classify.train(rows=rows, out=tmp_path, settings={"marks": True})
    assert [one.label for one in ulimi.load(tmp_path).predict(["Oko", "ọkọ̀"])] == ["farm", "car"]


def test_a_text_alone_or_among_others(model, news):
    classifier, texts = ulimi.load(model), [*(line for line, _ in news(10, 6)), "", "???", "never-seen ☃"]
    for line, together in zip(texts, classifier.predict(texts), strict=True):
        assert classifier.predict(line).probabilities == pytest.approx(together.probabilities, abs=1e-6)
        assert sum(together.probabilities.values()) == pytest.approx(1 if line else 0)
    assert classifier.predict([]) == []


def test_the_named_features_add_up_to_the_logit(model, news):
    scorer = ulimi.load(model).scorer
    for line, _ in news(10, 7):
        logits = scorer.logits([line])[0] - scorer.bias
        assert sum(scorer.contributions(line, 1).values()) == pytest.approx(
            logits[1] - logits.mean(), abs=1e-4
        )
    assert list(ulimi.load(model).predict("Wọ́n sọ ìdìbò lónìí", explain=1).features) == ["idibo"]


def test_calibration_finds_the_factor_that_drew_the_labels():
    chance = np.random.default_rng(0)
    logits = chance.normal(size=(4000, 3)).astype(np.float32)
    labels = chance.multinomial(1, softmax(2.5 * logits.astype(float), axis=1)).argmax(axis=1)
    assert calibrate(logits, labels, np.ones(logits.shape[1], int)).factor == pytest.approx(2.5, rel=0.07)


def test_calibration_gives_back_the_odds_that_balanced_training_took_away():
    chance, sizes = np.random.default_rng(0), np.array([4000, 800, 200])
    labels = np.repeat(np.arange(3), sizes)
    # Unit noise round a label's own axis, for which these are the logits under equal odds.
    logits = np.eye(3)[labels] + chance.normal(size=(len(labels), 3))
    assert calibrate(logits, labels, sizes).offsets == pytest.approx(
        np.log(sizes) - np.log(sizes).mean(), abs=0.1
    )


def test_cross_validation_finds_nothing_in_noise_even_when_texts_repeat(tmp_path):
    chance = random.Random(0)
    rows = [(" ".join(str(chance.random()) for _ in range(5)), chance.choice("ab")) for _ in range(100)]
    assert classify.train(rows=rows * 3, out=tmp_path).scores["dev_accuracy"] < 65


def test_unlabelled_texts_teach_words_that_no_labelled_text_has(tmp_path, news):
    rows = [
        ("dókítà ibà", "health"),
        ("ibà oògùn", "health"),
        ("ìjọba òfin", "politics"),
        ("òfin ààrẹ", "politics"),
    ]
    text.write_lines(tmp_path / "more.txt", [line for line, _ in news(200, 8, labels=["health", "politics"])])
    classify.train(rows=rows, out=tmp_path / "model", unlabelled=tmp_path / "more.txt")
    said = ulimi.load(tmp_path / "model").predict(["ìwòsàn", "ẹ̀jẹ̀", "àìsàn", "ìdìbò", "ẹgbẹ́", "gómìnà"])
    assert [one.label for one in said] == ["health"] * 3 + ["politics"] * 3


def test_unlabelled_texts_on_other_subjects_are_refused(tmp_path, news, model, caplog):
    chance = random.Random(0)
    subjects = [["".join(chance.choices("cqvxz", k=6)) for _ in range(4)] for _ in range(4)]
    # Each has one everyday word, which sets the first guess, and a subject that the labels know nothing of.
    lines = [
        " ".join([*chance.choices(subject, k=20), chance.choice(["omi", "ilé", "sọ", "náà", "lónìí"])])
        for subject in chance.choices(subjects, k=300)
    ]
    text.write_lines(tmp_path / "more.txt", lines)
    classify.train(rows=news(90), out=tmp_path / "model", unlabelled=tmp_path / "more.txt")
    assert "Did not use the unlabelled texts" in caplog.text
    assert ulimi.load(tmp_path / "model").predict(lines[:5]) == ulimi.load(model).predict(lines[:5])


def test_predicting_imports_nothing_heavy(model):
    code = "import sys, ulimi; print(ulimi.load(sys.argv[1]).predict('ibà').label, *sys.modules)"
    label, *modules = subprocess.check_output([sys.executable, "-c", code, model], text=True).split()
    assert label == "health"
    assert not {"torch", "sklearn", "numba", "gensim"} & set(modules)
