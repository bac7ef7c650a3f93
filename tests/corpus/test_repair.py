import pytest

from ulimi.corpus import PRESETS, CleanSettings
from ulimi.corpus.repair import repair


def repaired(*lines, **settings):
    return repair([lines], CleanSettings.of(settings), [None]).sides[0]


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("&quot;Yebo,&#x201D; kusho&nbsp;yena &amp;amp; bona", '"Yebo,” kusho yena & bona'),
        ("Tom & amp ; Jerry", "Tom & Jerry"),
        ("a&#10;b e&#x301;", "a b é"),
        ('<p class="x">Sa<b>wu</b>bona</p><br/>baba <!-- ad -->', "Sawubona baba"),
        ('Yebo <script async src="a.js">var x = 1;</script> cha', "Yebo cha"),
        ("Yebo. (function(d, s) { d.write(s); }(document, 'script')); Cha.", "Yebo. Cha."),
        ("Yebo. window.dataLayer = window.dataLayer || [];", "Yebo."),
        ("Itâ€™s a cafÃ©", "It’s a café"),
        ("Ke t\xc5¡a gagwe", "Ke tša gagwe"),
        ("ẹ̀kọ́ wa".encode().decode("latin-1"), "ẹ̀kọ́ wa"),
        ("  a \t b\xa0c\x07 ", "a b c"),
        ("1.3.14 Umthetho", "Umthetho"),
        ("(vii) umthetho", "umthetho"),
        ("( a ) umthetho", "umthetho"),
        ("2. (1) (b) Umthetho", "Umthetho"),
        ("b) umthetho", "umthetho"),
    ],
)
def test_repairs(dirty, clean):
    assert repaired(dirty) == [clean]
    assert repaired(clean) == [clean]


@pytest.mark.parametrize(
    "line",
    [
        "<s> <unk> </s> <zul> ▁a b@@ c",
        "if a<b and c>d, or x < 3 > y",
        "R&D at AT&T; see x.org/?a=1&copy=2",
        "“Ẹ̀kọ́ á” ni Ó… ŉ š İ ı ng'ombe می\u200cخواهم ½",
        "3.5 million people",
        "3.5 Million People",
        "1. Dünya Savaşı",
        "12.05.2020 was a Tuesday",
        "1.250.300 people",
        "(021) 483 2197",
        "(vii)",
        "Open the window. Then close it;",
    ],
)
def test_good_text_is_left_alone(line):
    assert repaired(line) == [line]


def test_a_bare_number_is_numbering_only_in_a_list():
    assert repaired("1. Geza", "2. Gqoka", "2.1 Hamba") == ["Geza", "Gqoka", "Hamba"]


def test_numbering_on_both_sides_can_stay():
    settings = CleanSettings(keep_shared_numbering=True)
    sides = repair([["(a) one", "(b) two"], ["(a) kunye", "kubili"]], settings, [None, None]).sides
    assert sides == [["(a) one", "two"], ["(a) kunye", "kubili"]]


def test_repairs_on_request():
    assert repaired("• “Yebo…” ‘cha’", **PRESETS["hayward"]) == ["Yebo...\" 'cha'"]
    assert repaired("Yebo , baba .", undo_tokenising=True) == ["Yebo, baba."]
    assert repair([["ISPARTA İli"]], CleanSettings(lower_case=True), ["tur"]).sides == [["ısparta ili"]]
