from itertools import combinations

import pytest

from ulimi.text import language_of, same_language


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("train.zul", "zul"),
        ("train.zul.gz", "zul"),
        ("train.en.txt", "en"),
        ("test.ref1.quc", "quc"),
        ("test.uig-Arab", "uig-Arab"),
        ("dev.zul_Latn", "zul_Latn"),
        ("corpus.en-zu.zu", "zu"),
        ("corpus.pt-BR", "pt-BR"),
        ("train.isiXhosa", "xho"),
    ],
)
def test_a_suffix_names_the_language(name, language):
    assert language_of(name) == language


@pytest.mark.parametrize(
    "suffix", ["txt", "TXT", "gz", "csv", "src", "tgt", "hyp", "ref", "out", "ref1", "big.txt", "en-zu.tsv"]
)
def test_other_suffixes_do_not(suffix):
    assert language_of(f"data.zul/train.{suffix}") is None


def test_same_language():
    groups = [
        ["en", "eng", "English", "en-US", "EN_gb", "eng_Latn"],
        ["zu", "zul", "isiZulu", "Zulu"],
        ["nso", "Sepedi", "Northern Sotho"],
        ["st", "Sesotho"],
        ["yo", "Yorùbá"],
        ["ug", "uig-Arab"],
        ["quc", "QUC"],
    ]
    named = [(name, group) for group in groups for name in group]
    for (a, group_a), (b, group_b) in combinations(named, 2):
        assert same_language(a, b) == (group_a is group_b), (a, b)
    assert not same_language("uig-Latn", "uig-Arab")
