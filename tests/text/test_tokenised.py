import pytest

from ulimi.text import detokenise, looks_tokenised


@pytest.mark.parametrize(
    ("tokenised", "ordinary"),
    [
        ("word , word ( x ) .", "word, word (x)."),
        ('He said : " Go , now ! " and " stay " .', 'He said: "Go, now!" and "stay".'),
        ("“ Yebo ” , kusho yena ; ' cha ' ?", "“Yebo”, kusho yena; 'cha'?"),
        ("Sipho 's dog do n't , can ' t", "Sipho's dog don't, can't"),
        ("ng ' ombe", "ng'ombe"),
        ("the workers ' union", "the workers' union"),
        ("up 5 % to $ 3 [ sic ]", "up 5% to $3 [sic]"),
        ("item 12 .04 .10 , e .g . at www .abc .gov .za .", "item 12.04.10, e.g. at www.abc.gov.za."),
        ("wafika ,wahlala .Wahamba", "wafika, wahlala. Wahamba"),
        ("&quot; a well @-@ known cat &apos;s toy &quot;", '"a well-known cat\'s toy"'),
        ("¿ Qué ? كەلدى ، كەتتى ؟", "¿Qué? كەلدى، كەتتى؟"),
    ],
)
def test_detokenise(tokenised, ordinary):
    assert detokenise(tokenised) == ordinary
    assert detokenise(ordinary) == ordinary


@pytest.mark.parametrize(
    "line",
    [
        'She said "yes" and "no" - twice.',
        "Dit is 'n boek, sê 'n man.",
        "The boys' and girls' 'big day' came.",
        "A .pdf or .NET file of .5 MB ... or so . . . maybe :) ok :( no",
        "Er sagte „ja“ und ging.",
        "It costs 5 € 20 times, and/or a / b.",
        "  Spaces  stay, ▁and b@@ too. ",
    ],
)
def test_ordinary_text_is_unchanged(line):
    assert detokenise(line) == line


def test_looks_tokenised():
    spaced, ordinary = "One , two .", "One, two."
    assert looks_tokenised([spaced, "A heading"])
    assert looks_tokenised([spaced] * 10 + [ordinary] * 90)
    assert not looks_tokenised([spaced] * 2 + [ordinary] * 98)
    assert not looks_tokenised(["Quoi ? Non !", "Well . . . no."])
    assert not looks_tokenised([])
