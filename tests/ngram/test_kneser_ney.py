"""Counting and estimation, against a plain reference and against KenLM."""

import math
import random
import shutil
import subprocess
from collections import Counter, defaultdict

import numpy as np
import pytest

from ulimi import ngram
from ulimi.ngram import BOS, EOS, PAD, Vocabulary, trie
from ulimi.ngram.arpa_reader import parse_arpa
from ulimi.ngram.tuning import Evidence


def trained(lines, order, **options):
    vocabulary = Vocabulary()
    text = vocabulary.add(lines)
    return ngram.estimate(ngram.count(text, len(vocabulary), order), order, **options), vocabulary


def plain_model(lines, order):
    """Modified Kneser-Ney in dictionaries, straight from its definition."""
    raw = Counter()
    for line in lines:
        words = ["<s>", *line.split(), "</s>"]
        raw.update(
            tuple(words[max(0, end - n) : end])
            for n in range(1, order + 1)
            for end in range(max(n, 2), len(words) + 1)
        )
    left = Counter(gram[1:] for gram in raw)
    counts = {gram: raw[gram] if len(gram) == order or gram[0] == "<s>" else left[gram] for gram in raw}
    after, discounts = defaultdict(dict), {}
    for gram, count in counts.items():
        after[gram[:-1]][gram[-1]] = count
    for n in range(1, order + 1):
        t = Counter(count for gram, count in counts.items() if len(gram) == n)
        found = [k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k] for k in (1, 2, 3) if t[1] and t[k]]
        discounts[n] = [0, *(found if len(found) == 3 and min(found) > 0 else [0.5, 1, 1.5])]

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (len(after[()]) + 1)
        if context not in after:
            return lower
        taken, following = discounts[len(context) + 1], after[context]
        own = following.get(word, 0) - taken[min(following.get(word, 0), 3)]
        return (own + lower * sum(taken[min(count, 3)] for count in following.values())) / sum(
            following.values()
        )

    def score(line):
        words = ["<s>", *line.split(), "</s>"]
        return [
            math.log10(probability(tuple(words[max(0, at - order + 1) : at]), words[at]))
            for at in range(1, len(words))
        ]

    return score


@pytest.mark.parametrize(("seed", "order"), list(enumerate([1, 2, 3, 5, 10])))
def test_probabilities_are_those_of_the_definition(random_lines, seed, order):
    lines, test = random_lines(seed) * (1 + seed % 2), [*random_lines(seed + 50, 20, words=70), ""]
    model, vocabulary = trained(lines, order)
    plain = plain_model(lines, order)
    assert model.score(vocabulary.number(test)) == pytest.approx(
        [one for line in test for one in plain(line)], abs=1e-5
    )


@pytest.mark.skipif(not shutil.which("lmplz"), reason="KenLM's lmplz is not on the PATH")
@pytest.mark.parametrize("prune", [(), (0, 0, 1), (0, 1, 2, 2)])
def test_probabilities_are_those_of_lmplz(random_lines, prune, tmp_path):
    lines, test = random_lines(1, 20_000, words=30_000), random_lines(2, 300, words=31_000)
    command = [
        "lmplz",
        "-o",
        "4",
        "-S",
        "100M",
        "--discount_fallback",
        *(["--prune", *map(str, prune)] * bool(prune)),
    ]
    arpa = subprocess.run(
        command, input="\n".join([*lines, ""]).encode(), capture_output=True, check=True
    ).stdout
    theirs, their_words = parse_arpa(arpa, tmp_path)
    ours, our_words = trained(lines, 4, prune=prune)
    assert [len(level.words) for level in ours.levels] == [len(level.words) for level in theirs.levels]
    for text in (test, lines[:300]):
        assert ours.score(our_words.number(text)) == pytest.approx(
            theirs.score(their_words.number(text)), abs=1e-3
        )


def random_discounts(draw, order):
    return draw.uniform(0.05, 0.99, (order, 7)) * [1, 2, 3, 1, 2, 3, 1]


@pytest.mark.parametrize("seed", range(12))
def test_every_context_sums_to_one(random_lines, seed):
    draw = np.random.default_rng(seed)
    order, lines = int(draw.integers(1, 7)), random_lines(seed, int(draw.choice([1, 5, 150])), words=12)
    options = {
        "prune": [(), (0, 1), (0, 0, 2)][seed % 3],
        "discounts": random_discounts(draw, order) if seed % 2 else None,
    }
    model, vocabulary = trained(lines, order, **options)
    states = model.start()
    text = vocabulary.number([f"{lines[0]} unseen {lines[-1]}"])
    for word, score in zip(text, model.score(text), strict=True):
        distribution = model.distributions(states)[0]
        assert (10.0**distribution).sum() == pytest.approx(1, abs=1e-5)
        assert distribution[word] == pytest.approx(score, abs=1e-5)
        assert distribution[[PAD, BOS]].max() < -90
        states = model.advance(states, np.array([word]))


def test_a_long_text_is_scored_in_blocks_to_the_same_result(random_lines, monkeypatch):
    model, vocabulary = trained(random_lines(1), 4)
    text = vocabulary.number(random_lines(2))
    whole = model.score(text)
    monkeypatch.setattr(trie, "BLOCK_TOKENS", 7)
    assert len(trie.blocks(text)) > 100
    assert np.array_equal(model.score(text, threads=2), whole)


def test_tuning_sees_the_model_that_is_then_built_and_finds_an_optimum(random_lines):
    vocabulary = Vocabulary()
    text, held = vocabulary.add(random_lines(1, 500, 20)), vocabulary.number(random_lines(2, 200, 20))
    counts = list(ngram.count(text, len(vocabulary), 5))
    evidence, draw = Evidence.gather(counts, held), np.random.default_rng(0)
    for order, discounts in ((3, None), (4, random_discounts(draw, 4)), (5, evidence.tune(5))):
        built = ngram.estimate(counts, order, discounts=discounts).score(held)
        assert np.log10(evidence.probabilities(order, discounts)) == pytest.approx(built, abs=1e-5)
    best = np.log(evidence.probabilities(5, evidence.tune(5))).sum()
    assert best > np.log(evidence.probabilities(5)).sum()
    assert all(best > np.log(evidence.probabilities(5, random_discounts(draw, 5))).sum() for _ in range(20))


@pytest.mark.parametrize("seed", range(4))
def test_words_are_numbered_as_a_dictionary_would(seed, monkeypatch):
    monkeypatch.setattr("ulimi.ngram.vocabulary._BLOCK_LINES", 16)
    draw = random.Random(seed)
    lines = [
        " ".join("".join(draw.choices("abẹ\x01س", k=draw.randint(1, 5))) for _ in range(draw.randint(0, 30)))
        for _ in range(200)
    ]
    ids, vocabulary = {}, Vocabulary()
    expected = [
        one
        for line in lines
        for one in (*(ids.setdefault(word, len(ids) + 4) for word in line.split(" ") if word), EOS)
    ]
    assert vocabulary.add(lines).tolist() == expected == vocabulary.number(lines).tolist()
    assert vocabulary.words()[4:] == list(ids)
    assert vocabulary.number(["zzz <s>"]).tolist() == [ngram.UNK, ngram.UNK, EOS]
