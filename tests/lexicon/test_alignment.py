import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from ulimi.errors import UlimiError
from ulimi.lexicon import Lexicon, Sequences, Table, alignment, kernels
from ulimi.text import Pairs


def sequences(rows, size):
    return Sequences.of_lengths(
        np.array([i for row in rows for i in row]), np.array(list(map(len, rows))), size
    )


def nearness(source, target, i, j):
    return 1 / (1 + kernels.DIAGONAL * ((i + 0.5) / len(source) - (j + 0.5) / len(target)) ** 2)


def plain_model(pairs, iterations):
    """The same EM with dictionaries: P(target | source) as a function, and the target words' counts."""
    seen = Counter(word for _, target in pairs for word in target)
    counts, totals = None, None

    def probability(s, t):
        return (counts[s, t] + kernels.PRIOR * seen[t] / seen.total()) / (totals[s] + kernels.PRIOR)

    for _ in range(iterations):
        new_counts, new_totals = defaultdict(float), defaultdict(float)
        for source, target in pairs:
            for j, t in enumerate(target):
                near = [nearness(source, target, i, j) for i in range(len(source))]
                links = [n * probability(s, t) for n, s in zip(near, source, strict=True)] if counts else near
                null = alignment.NULL * sum(near) * seen[t] / seen.total() if counts else 0
                for s, link in zip(source, links, strict=True):
                    new_counts[s, t] += link / (sum(links) + null)
                    new_totals[s] += link / (sum(links) + null)
        counts, totals = new_counts, new_totals
    return probability, seen


@pytest.mark.parametrize("iterations", [1, 4])
def test_evidence_equals_a_plain_implementation(iterations):
    dice = random.Random(iterations)
    sources = [dice.choices(range(12), k=dice.randint(0, 7)) for _ in range(60)]
    pairs = [(s, [word + 2 for word in s if dice.random() < 0.8] + dice.choices(range(3))) for s in sources]
    probability, seen = plain_model(pairs[:50], iterations)

    def evidence(source, target):
        total = 0
        for j, t in enumerate(target if source else []):
            near = [nearness(source, target, i, j) for i in range(len(source))]
            explained = sum(n * probability(s, t) for n, s in zip(near, source, strict=True)) / sum(near)
            trust = alignment.TRUST * seen[t] / (seen[t] + kernels.PRIOR)
            total += math.log(1 - trust + trust * explained * seen.total() / seen[t])
        return total

    table = Table.learn(*(sequences(side, 15) for side in zip(*pairs[:50], strict=True)), iterations)
    found = table.evidence(*(sequences(side, 15) for side in zip(*pairs[50:], strict=True)))
    assert found == pytest.approx([evidence(*pair) for pair in pairs[50:]], abs=0.01)


def test_unseen_words_are_no_evidence():
    table = Table.learn(sequences([[0, 1], [0]], 3), sequences([[0, 1], [0]], 3))
    assert table.evidence(sequences([[2], [0]], 3), sequences([[0], [2]], 3)) == pytest.approx(
        [0, 0], abs=1e-6
    )


def test_lexicon_learns_across_word_order_and_keeps_tone_marks():
    meanings = {"word": "ọ̀rọ̀", "lesson": "ẹ̀kọ́", "house": "ilé", "land": "ilẹ̀", "water": "omi"}
    meanings |= {f"x{i}": f"y{i}" for i in range(60)}
    dice = random.Random(0)
    sources = [dice.sample(list(meanings), 4) for _ in range(1500)]
    pairs = [(" ".join(s).title() + ".", ", ".join(meanings[word] for word in s[::-1])) for s in sources]
    lexicon = Lexicon(Pairs.of(pairs))
    assert {word: lexicon.translations(word.upper(), 1)[0][0] for word in lexicon.words} == meanings
    assert 0.5 < sum(probability for _, probability in lexicon.translations("house")) < 1
    assert lexicon.translations("unseen") == []


def test_lexicon_of_nothing():
    assert Lexicon(Pairs.of([("", "")])).translations("a") == []
    with pytest.raises(UlimiError, match="1 or more"):
        Lexicon(Pairs.of([("a", "b")]), iterations=0)
