import csv
import random

import pytest

from ulimi import text

# Model-written word lists. The sentences made of them mean nothing.
WORDS = {
    "yor": "ẹ̀kọ́ ọ̀rọ̀ ọmọ ilé omi oúnjẹ ọjọ́ ìwé olùkọ́ ọ̀nà ọjà ẹja igi òjò ọ̀rẹ́ iṣẹ́",
    "uig": "دەرس سۆز بالا ئۆي سۇ تاماق كۈن كىتاب ئۇستاز يول بازار بېلىق دەرەخ يامغۇر دوست ئىش",
    "eng": "lesson word child house water food day book teacher road market fish tree rain friend work",
    "zul": "isifundo igama ingane indlu amanzi ukudla usuku incwadi uthisha indlela imakethe inhlanzi "
    "isihlahla imvula umngane umsebenzi",
}
TINY = {
    "width": 32,
    "heads": 2,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_hidden": 64,
    "decoder_hidden": 64,
    "batch_tokens": 300,
}


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def write_pairs():
    """Writes `count` word-for-word pairs to STEM.LANGUAGE, and returns the two paths."""

    def write(stem, languages, count):
        draw = random.Random(f"{stem.parent.name}/{stem.name}")
        rows = [draw.sample(range(16), draw.randint(5, 7)) for _ in range(count)]
        paths = [stem.with_name(f"{stem.name}.{language}") for language in languages]
        for path, language in zip(paths, languages, strict=True):
            words = WORDS[language].split()
            text.write_lines(path, [" ".join(words[index] for index in row) + "." for row in rows])
        return paths

    return write


@pytest.fixture(scope="session")
def read_csv():
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read
