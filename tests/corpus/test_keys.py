import random
import subprocess
import sys
import unicodedata
from hashlib import blake2b

import numpy as np
import pytest

from ulimi.corpus import hold_out, line_hashes
from ulimi.corpus.keys import first_rows, linked_rows
from ulimi.corpus.measures import measure
from ulimi.text import as_line, match_key

PIECES = [*"aAeEsSiIıİß1 ,.-中ئ", "  ", "\xa0", "ẹ̀", "Ẹ̀", "é", "ǰ", "❤\ufe0f", "\u200d", "कि"]


def test_the_compiled_pass_agrees_with_plain_python():
    dice = random.Random(0)
    lines = [as_line("".join(dice.choices(PIECES, k=dice.randint(0, 4)))) for _ in range(5000)]
    found = measure(lines)
    first = {}
    assert first_rows(found.keys).tolist() == [first.setdefault(match_key(x), i) for i, x in enumerate(lines)]
    assert found.words.tolist() == [len(line.split()) for line in lines]
    for counts, kind in ((found.letters, "L"), (found.digits, "N")):
        assert counts.tolist() == [sum(unicodedata.category(c)[0] == kind for c in line) for line in lines]


def test_repeats_are_counted_within_a_line():
    assert measure(["abcdefgh abcdefgh, ab", "abcdefgh", "abcdefgh"], find_repeats=True).repeats.tolist() == [
        3,
        0,
        0,
    ]


def test_line_hashes_never_change():
    expected = int.from_bytes(blake2b("ẹ̀kọ́wa".encode(), digest_size=8).digest(), "little")
    hashes = line_hashes(["Ẹ̀kọ́ wa!", unicodedata.normalize("NFD", "ẹ̀kọ́  wa"), "eko wa"])
    assert hashes.dtype == np.uint64
    assert hashes[0] == hashes[1] == expected != hashes[2]
    assert len(line_hashes([])) == 0


@pytest.mark.parametrize("seed", range(20))
def test_linked_rows_are_the_connected_components(seed):
    left, right = np.random.default_rng(seed).integers(0, 45, (2, 40))
    linked = (left[:, None] == left) | (right[:, None] == right)
    for _ in range(6):
        linked = linked @ linked
    assert linked_rows(left, right).tolist() == linked.argmax(axis=1).tolist()


def test_hold_out_keeps_copies_together():
    lines = [f"line {i % 150}" for i in range(200)] + [f"LINE {i}!" for i in range(20)]
    train, held = hold_out(lines, 30, seed=1)
    assert len(held) == 30 and sorted(train + held) == list(range(220))
    assert not {match_key(lines[i]) for i in train} & {match_key(lines[i]) for i in held}
    assert hold_out(lines, 30, seed=1)[1] == held != hold_out(lines, 30, seed=2)[1]


def test_hold_out_leaves_something_to_train_on():
    assert hold_out(["a", "A"], 1, 0) == ([0, 1], [])
    assert list(map(len, hold_out(["a", "b", "c"], 10, 0))) == [1, 2]
    assert hold_out(["a", "b"], 0, 0) == ([0, 1], [])
    assert hold_out([], 5, 0) == ([], [])


def test_importing_is_light():
    heavy = "{'numba', 'ftfy', 'pooch', 'torch'}"
    code = f"import sys, ulimi.corpus, ulimi.corpus.data; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
