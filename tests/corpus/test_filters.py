import csv
import itertools
import random

import numpy as np
import pytest

from ulimi.corpus import UNFILTERED, CleanSettings, clean, clean_pairs, doubt
from ulimi.text import Pairs


def cleaned(source, target, exclude=(), **settings):
    pairs = Pairs.of(zip(source, target, strict=True))
    return clean_pairs(pairs, exclude=exclude, settings=CleanSettings.of(settings))


def reasons(result):
    return {rejection.line - 1: rejection.reason for rejection in result.rejected}


GOOD = [
    ("Yes.", "Yebo."),
    ("No...?!", "Cha...?!"),
    ("Go", "Hambani"),
    ("Nelson Mandela", "Nelson Mandela"),
    ("Ludwig van Beethoven", "Ludwig van Beethoven"),
    ("1994", "1994"),
    ("Tel: 021 483 2197", "Ucingo: 021 483 2197"),
    ("Holy, holy, holy is the Lord.", "Ingcwele, ingcwele, ingcwele iNkosi."),
]
BAD = [
    ("Something", " ", "empty"),
    ("<br>", "<p></p>", "empty"),
    ("word " * 201, "igama " * 201, "too_long"),
    ("Contents ....................... 4", "Okuqukethwe ....................... 4", "not_letters"),
    ("3 828 4 555 1 902 77 310 6 480 4 962 18 819 240 106 309", "Inani", "not_letters"),
    ("click here " * 6, "chofoza lapha", "repetitive"),
    ("This was never translated.", "this was never translated", "untranslated"),
    ("The council will meet on Monday to discuss the water and the roads.", "Ngo", "length_ratio"),
    ("YES!", "yebo", "duplicate"),
]


def test_each_reason_and_what_must_stay():
    result = cleaned(*zip(*GOOD, *(pair[:2] for pair in BAD), strict=True))
    assert list(zip(result.source, result.target, strict=True)) == GOOD
    assert [(r.line, r.reason, r.texts) for r in result.rejected] == [
        (line, pair[2], pair[:2]) for line, pair in enumerate(BAD, len(GOOD) + 1)
    ]
    assert result.counts["empty"] == 2
    assert result.summary().startswith("Kept 8 of 17 pairs.")


def test_unfiltered_drops_only_empty_and_excluded():
    result = cleaned(*zip(*(pair[:2] for pair in BAD), strict=True), exclude=["Yebo"], **UNFILTERED)
    assert reasons(result) == {0: "empty", 8: "excluded"}
    assert result.source == [pair[0] for pair in BAD[1:8]]


def test_exclusion_sees_through_repairs_on_either_side():
    source = ["(iv) Tom &amp; Ann", "Cats and dogs", "<b>Rain</b>", "Sun", "Moon"]
    target = ["UTom no-Ann", "Amakati nezinja", "Imvula", "Ilanga", "Inyanga"]
    result = cleaned(
        source, target, exclude=["tom, ann", "(a) <i>cats and dogs</i>", "b rain b", "ILANGA!", ""]
    )
    assert result.source == ["Moon"] and result.counts == {"excluded": 4}


@pytest.mark.parametrize("language", ["prefixing", "tonal", "ethiopic"])
def test_shuffled_and_shifted_pairs_go(made_up, language):
    source, right = made_up(1200, "plain", language)
    target = list(right)
    moved = random.Random(0).sample(range(600), 60)
    for row, other in itertools.pairwise([*moved, moved[0]]):
        target[row] = right[other]
    target[800:900] = right[801:901]
    result = cleaned(source, target)
    gone, wrong = set(reasons(result)), {*moved, *range(800, 900)}
    assert len(gone & wrong) >= 0.95 * len(wrong)
    assert len(gone - wrong) <= 0.03 * len(source)
    (stretch,) = result.stretches
    assert (stretch.first, stretch.last) == pytest.approx((801, 900), abs=2)
    assert cleaned(source, target).rejected == result.rejected


@pytest.mark.parametrize("count", [0, 1, 25, 100, 350, 2000])
def test_a_clean_corpus_is_kept_at_any_size(made_up, count):
    assert len(cleaned(*made_up(count, "plain", "prefixing")).rejected) <= 0.005 * count


def test_text_is_kept_where_no_lexicon_can_be_learned(made_up):
    (source,), (unrelated,) = made_up(500, "plain"), made_up(500, "tonal", seed=1)
    assert cleaned(source, unrelated).counts.get("not_translation", 0) <= 10


def test_pairs_without_words():
    signs = ["".join(three) for three in itertools.product("!.,;:*#", repeat=3)]
    assert len(cleaned(signs, signs[::-1], min_letter_share=0).source) > 300


def test_truncated_pairs_go_even_when_a_third_are(made_up):
    source, target = made_up(900, "plain", "prefixing")
    target[::3] = [line[: len(line) * 2 // 5] for line in target[::3]]
    assert reasons(cleaned(source, target, drop_non_translations=False)) == dict.fromkeys(
        range(0, 900, 3), "length_ratio"
    )


def test_a_dense_script_without_spaces(made_up):
    (source,) = made_up(600, "prefixing")
    signs = {}
    target = [
        "".join(signs.setdefault(word[-6:], chr(0x4E00 + len(signs))) for word in s.split()) for s in source
    ]
    target[7], target[300] = target[300], target[7]
    assert {7, 300} <= set(reasons(result := cleaned(source, target))) and len(result.rejected) < 10


def test_closely_related_languages_may_share_lines(made_up):
    (source,) = made_up(600, "prefixing")
    target = [line.replace("qa", "ca") for line in source]
    assert sum(a == b for a, b in zip(source, target, strict=True)) > 100
    assert len(cleaned(source, target).rejected) <= 3


def test_another_language_is_found_with_no_model_of_it(made_up):
    (lines,), (foreign,) = made_up(500, "prefixing"), made_up(500, "plain", seed=1)
    lines[::25] = foreign[::25]
    lines[1] = foreign[1].title()  # Names.
    assert reasons(clean(lines=lines)) == dict.fromkeys(range(0, 500, 25), "wrong_language")


def test_pairs_in_a_second_orthography_stay(made_up):
    source, target = made_up(1000, "plain", "prefixing")
    respelt = str.maketrans("aeioukmn", "äëïöüqμη")
    target[::6] = [line.translate(respelt) for line in target[::6]]
    assert "wrong_language" not in cleaned(source, target).counts
    assert clean(lines=target).counts["wrong_language"] > 100


def test_lines_in_a_second_orthography_stay_if_it_shares_words(made_up):
    (lines,) = made_up(1000, "prefixing")
    respelt = str.maketrans("aeioukmn", "äëïöüqμη")
    lines[::6] = [line.translate(respelt) + " " + line.split()[1] for line in lines[::6]]
    assert "wrong_language" not in clean(lines=lines).counts


def test_swapped_sides(made_up):
    source, target = made_up(200, "plain", "tonal")
    source[50], target[50] = target[50], source[50]
    assert reasons(cleaned(source, target)) == {50: "wrong_language"}


def test_articles_are_used_by_sentence_or_reported(made_up):
    source, target = made_up(60, "plain", "prefixing")
    result = cleaned(
        [" ".join(source[:30]), " ".join(source[30:])],
        ["".join(target[:30]), " ".join(target[31:])],
        exclude=[source[3]],
    )
    assert (result.source, result.target) == (source[:3] + source[4:30], target[:3] + target[4:30])
    assert [(r.line, r.reason) for r in result.rejected] == [(1, "excluded"), (2, "too_long")]
    assert result.rejected[0].texts == (source[3], target[3])


def test_rejected_text_is_safe_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", " @SUM(A1)", '"=2+2"', '"open\tquote']
    cleaned(texts, [""] * 4).write_rejected(tmp_path / "rejected.tsv")
    with (tmp_path / "rejected.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["source"] for row in rows] == ["'=1+1", "' @SUM(A1)", '"=2+2"', '"open quote']
    assert [(row["line"], row["reason"]) for row in rows] == [(line, "empty") for line in "1234"]


def test_smoothing_equals_a_sum_over_all_paths():
    likelihoods = np.random.default_rng(0).random((5, 3))
    transitions = np.random.default_rng(1).dirichlet([1] * 3, 3)
    expected = np.zeros((5, 3))
    for path in itertools.product(range(3), repeat=5):
        expected[range(5), path] += (
            transitions[(0, *path[:-1]), path].prod() * likelihoods[range(5), path].prod()
        )
    found = np.empty((5, 3))
    doubt._smooth(likelihoods, transitions, np.empty(3), found)
    assert found == pytest.approx(expected / expected[0].sum())


@pytest.mark.parametrize("wrong", [0, 0.4])
def test_log_odds_recover_the_true_ratio(wrong):
    # Right pairs are N(3, 1) and wrong ones N(0, 1), so the log odds are 3x - 4.5.
    normal = np.random.default_rng(0).normal
    pairs, decoys = normal(3.0 * (np.arange(6000) >= wrong * 6000)), normal(size=6000)
    odds = doubt.log_odds(*(np.column_stack([x, np.ones(6000)]) for x in (pairs, decoys)))
    middle = (pairs > 0) & (pairs < 3)
    assert odds[middle] == pytest.approx(3 * pairs[middle] - 4.5, abs=0.5)
