"""A made-up language pair that a tiny model learns in seconds, and one model trained on it."""

import random
import unicodedata

import pytest

from ulimi import mt, text

_ENGLISH = "water child house road market teacher river book farm rain king school night food"
_YORUBA = "omi ọmọ ilé ọ̀nà ọjà olùkọ́ odò ìwé oko òjò ọba ẹ̀kọ́ òru oúnjẹ"
SOURCE_WORDS = _ENGLISH.split()
LEXICON = dict(zip(SOURCE_WORDS, unicodedata.normalize("NFC", _YORUBA).split(), strict=True))
TINY = {
    "width": 64,
    "heads": 2,
    "encoder_layers": 1,
    "encoder_hidden": 128,
    "decoder_hidden": 128,
    "vocabulary": 420,
    "batch_tokens": 400,
    "dropout": 0.05,
    "checks": 2,
}


def made_up_pairs(count, seed=0):
    """Word for word, with a number or a new name in some sentences."""
    chance, pairs = random.Random(seed), []
    for _ in range(count):
        words = chance.sample(SOURCE_WORDS, chance.randint(1, 8))
        name = "".join(chance.choice("bdklmnstz") + chance.choice("aeiou") for _ in range(4)).title()
        for carried in (str(chance.randint(1, 9999)), name):
            if chance.random() < 0.3:
                words.insert(chance.randint(1, len(words)), carried)
        sides = " ".join(words), " ".join(LEXICON.get(word, word) for word in words)
        pairs.append(tuple(f"{side[0].upper()}{side[1:]}." for side in sides))
    return pairs


@pytest.fixture(scope="session")
def make_pairs():
    return made_up_pairs


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def write_pairs():
    def write(stem, pairs):
        paths = [stem.with_suffix(".eng"), stem.with_suffix(".yor")]
        for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
            text.write_lines(path, lines)
        return paths

    return write


@pytest.fixture(scope="session")
def model(tmp_path_factory, write_pairs):
    """Trained on tokenised text, as Autshumato comes."""
    folder = tmp_path_factory.mktemp("translator")
    tokenised = [tuple(side.replace(".", " . ") for side in pair) for pair in made_up_pairs(3000)]
    mt.train(write_pairs(folder / "train", tokenised), out=folder / "model", steps=500, settings=TINY)
    return folder / "model"
