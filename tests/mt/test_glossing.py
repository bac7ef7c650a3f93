import random

import pytest

from ulimi.lexicon import Sequences
from ulimi.lexicon.phrases import LONGEST, Phrases
from ulimi.mt.glossing import Glosser
from ulimi.text import Pairs


@pytest.fixture(scope="module")
def glosser(make_pairs):
    return Glosser(Pairs.of(make_pairs(1000), "eng", "yor"), threads=1)


def test_unseen_sentences_come_back_word_for_word_with_their_names_and_numbers(glosser, make_pairs):
    sources, targets = zip(*make_pairs(200, seed=5), strict=True)
    glosses = glosser.gloss(targets, seed=1)
    assert sum(map(str.__eq__, glosses, sources)) > 150
    assert glosses == glosser.gloss(targets, seed=1)


def test_an_unknown_word_gets_a_stand_in_and_a_loan_is_copied(glosser):
    [unknown, loan, empty, foreign] = glosser.gloss(
        ["Omi ẹ̀ẹ̀ẹ̀ẹ̀ ọba.", "Omi i-computer ọba.", "", "مەن"], seed=1
    )
    first, stand_in, last = unknown.split()
    assert (first, last) == ("Water", "king.") and stand_in.isascii()
    assert "computer" in loan.split()
    assert empty == foreign == ""


@pytest.mark.parametrize("seed", range(20))
def test_phrases_cover_a_line_as_a_plain_search_does(seed):
    chance = random.Random(seed)
    rows = [chance.choices(range(4), k=chance.randint(0, 7)) for _ in range(12)]
    known = {tuple(row[at : at + n]) for row in rows for at in range(len(row)) for n in range(1, LONGEST + 1)}
    lines, wanted, at = Sequences.of_rows(rows, 5), chance.choices(range(5), k=30), 0
    for place, length in Phrases(lines).cover(wanted, chance):
        fits = [n for n in range(1, min(LONGEST, 30 - at) + 1) if tuple(wanted[at : at + n]) in known]
        assert length == max(fits, default=1) and (place is None) == (not fits)
        if fits:
            assert lines.ids[place : place + length].tolist() == wanted[at : at + length]
            assert lines.rows[place] == lines.rows[place + length - 1]
        at += length
    assert at == len(wanted)
