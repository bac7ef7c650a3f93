import random

import pytest

from ulimi.text import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "It rained.|Did it?|Yes!|Wait...|No.",
        "Dr. J. K. Dube paid R3.50 at No. 5, e.g. Monday.|He left the U.S. Army.",
        "Kusho uMnu. Dube noDkt. S. Zulu.|uThemba uvumile.|I-ANC ayivumanga.",
        "1. Open the door.|2. Go in.|2.1. Sit.",
        '"Is it you?" she asked.|“It is.”|(He sat.)|Then he rose.',
        "It was in 2019.|20 people came... and went.",
        "Ó dára.|Ẹ̀kọ́ ni.|Ọ̀. Adé dé.",
        "سىز كىم؟|مەن كەلدىم.|ئۇ كەتتى۔|بولدى",
        "men keldim.|sen kim? - dëdi.|u ketti.",
        "ሰላም ነው።|ደህና ነኝ።",
        "He came .|She went .",
        "See www.example.org or a.b@example.org.|Then call.",
    ],
)
def test_boundaries(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")


def test_scripts_without_spaces():
    assert split_sentences("你好。「再见！」好") == ["你好。", "「再见！」", "好"]


def test_ordinals_depend_on_the_language():
    text = "Bu 2. Dünya Savaşı."
    assert (len(split_sentences(text, "tur")), len(split_sentences(text))) == (1, 2)


def test_only_white_space_is_lost():
    generator = random.Random(0)
    pieces = [*'.?!…。؟"”)(\n\u0301', " ", " ", ". ", "A", "Word", "word", "1", "ا"]
    for _ in range(3_000):
        text = "".join(generator.choices(pieces, k=generator.randint(0, 12)))
        sentences = split_sentences(text)
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentence and sentence == sentence.strip() for sentence in sentences)
