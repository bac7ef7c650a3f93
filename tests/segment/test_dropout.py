import random
from collections import Counter

import pytest

from ulimi import segment
from ulimi.errors import UlimiError


def random_lines(letters, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randrange(60))) for _ in range(400)]


LINES = random_lines("aaabbnọ\u0300  \ue000▁\té😀", seed=2)


@pytest.fixture(scope="module")
def bpe():
    return segment.learn(random_lines("aaabbnọ\u0300  ", seed=1), size=700, symbols=["\ue000"])


def test_vanishing_dropout_is_sentencepiece(bpe):
    assert bpe.encode(LINES, dropout=1e-15) == bpe.encode(LINES)


def test_full_dropout_merges_nothing(bpe):
    assert [bpe.pieces[piece] for piece in bpe.encode(["aab a"], dropout=1)[0]] == list("▁aab▁a")


@pytest.mark.parametrize("lines", [LINES, [], [""], ["ab😀" * 20_000]])
def test_dropout_loses_nothing(bpe, lines):
    assert bpe.decode(bpe.encode(lines, dropout=0.3)) == lines


def test_only_the_seed_decides(bpe, tmp_path):
    first = bpe.encode(LINES, dropout=0.1, seed=7)
    assert bpe.encode(LINES, dropout=0.1, seed=8) != first
    bpe.save(tmp_path)
    assert segment.load(tmp_path).encode(LINES, dropout=0.1, seed=7) == first


def test_merges_are_dropped_afresh_at_each_step_as_in_the_paper():
    bpe = segment.learn(["ab"] * 9 + ["cd"] * 5, size=260 + 5 + 4)
    # After "x", which is unknown, the only merges are a+b and then c+d.
    assert bpe.segment("xabcd")[2:] == ["ab", "cd"]
    drop, keep, draws = 0.4, 0.6, 20_000
    rows = bpe.encode(["xabcd"] * draws, dropout=drop)
    shares = Counter(" ".join(bpe.pieces[piece] for piece in row[2:]) for row in rows)
    expected = {
        "ab cd": keep * keep + drop * keep * keep,
        "ab c d": keep * drop,
        "a b cd": drop * keep * drop,
        "a b c d": drop * drop,
    }
    assert {cut: count / draws for cut, count in shares.items()} == pytest.approx(expected, abs=0.01)


def test_dropout_needs_merges_and_a_probability(bpe):
    with pytest.raises(UlimiError, match="unigram has none"):
        segment.learn(["ab"], method="unigram").encode(["ab"], dropout=0.1)
    with pytest.raises(UlimiError, match="from 0 to 1"):
        bpe.encode(["ab"], dropout=10)
