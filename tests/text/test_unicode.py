import random
from unicodedata import normalize

import pytest

from ulimi.text import lower, match_key, normalise, strip_marks, words


def test_normalise_is_nfc_and_never_nfkc():
    assert normalise("\ufeff e\ufeff\u0323\u0301\t\xa0ŉ\u2028ﬁ ² a\u200db ") == "ẹ́ ŉ ﬁ ² a\u200db"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ẹ̀kọ́, ọ̀rọ̀!", "Ẹ̀kọ́ ọ̀rọ̀"),
        (normalize("NFD", "Ẹ̀kọ́."), normalize("NFD", "Ẹ̀kọ́")),
        ("ng'ombe, ng' na ng’.", "ng'ombe ng' na ng’"),
        ("'n Mens sê ŉ šoma", "'n Mens sê ŉ šoma"),
        ("He said 'keep going', ‘go on.’", "He said keep going go on"),
        ("ئۇيغۇر، تىلى؟ می\u200cروم", "ئۇيغۇر تىلى می\u200cروم"),
        ("R1,500.50 i-ANC _ \u0301", "R1,500.50 i ANC"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_lower(form):
    text = normalize(form, "İSTANBUL ISPARTA Ẹ̀KỌ́")
    assert lower(text, "tr") == lower(text, "aze") == "istanbul ısparta ẹ̀kọ́"
    assert lower(text) == "istanbul isparta ẹ̀kọ́"


def test_strip_marks_leaves_letters_and_vowel_signs():
    assert strip_marks("Ẹ̀kọ́ šoma ı हिंदी 한글") == "Eko soma ı हिंदी 한글"


def test_match_key():
    groups = [
        ["Good day, Sir!", "good  day sir .", "\ufeff“GOOD DAY” – SIR"],
        ["Ọ̀rọ̀.", normalize("NFD", "ọ̀rọ̀")],
        ["ọrọ"],
        ["İSTANBUL ISPARTA", "istanbul ısparta"],
        ["Page 1"],
        ["Page 2"],
        ["* * *", "***"],
        ["❤️"],
        ["☀️"],
        ["", " "],
    ]
    keys = [set(map(match_key, group)) for group in groups]
    assert all(len(same) == 1 for same in keys)
    assert len(set().union(*keys)) == len(groups)


def test_results_do_not_depend_on_normal_form():
    generator = random.Random(0)
    pieces = [*"aEİIıßŉš ,.'\t≠ا", "ẹ́", "Ọ̀", "n\u0304"]
    for _ in range(2_000):
        text = "".join(generator.choices(pieces, k=8))
        decomposed = normalize("NFD", text)
        for function in (normalise, lower, strip_marks, match_key):
            assert function(text) == function(decomposed)
        assert [normalise(word) for word in words(decomposed)] == words(normalise(text))
