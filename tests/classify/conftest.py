"""Made-up news in English and Yoruba, from model-written word lists, and a linear model trained on it."""

import random
import unicodedata

import pytest
from typer.testing import CliRunner

from ulimi import classify, text
from ulimi.cli import app

_WORDS = {
    "health": ("doctor fever medicine hospital blood disease", "dókítà ibà oògùn ìwòsàn ẹ̀jẹ̀ àìsàn"),
    "politics": ("government election president party law governor", "ìjọba ìdìbò ààrẹ ẹgbẹ́ òfin gómìnà"),
    "sports": ("ball match player goal trophy field", "bọ́ọ̀lù ìdíje agbábọ́ọ̀lù àmì ife pápá"),
    "": ("the they said today people house road water", "náà wọ́n sọ lónìí ènìyàn ilé ọ̀nà omi"),
}
WORDS = {
    label: list(zip(english.split(), unicodedata.normalize("NFC", yoruba).split(), strict=True))
    for label, (english, yoruba) in _WORDS.items()
}
LABELS = ["health", "politics", "sports"]


def articles(count, seed, labels=LABELS):
    """(English, Yoruba, label): three words of the topic, one of any topic and five common ones."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        label = labels[number % len(labels)]
        words = chance.sample(WORDS[label], 3) + chance.choices(WORDS[""], k=5)
        words.append(chance.choice(WORDS[chance.choice(LABELS)]))
        chance.shuffle(words)
        rows.append((*(" ".join(side).capitalize() + "." for side in zip(*words, strict=True)), label))
    return rows


@pytest.fixture(scope="session")
def news():
    """Rows of (text, label)."""

    def make(count, seed=0, lang="yor", labels=LABELS):
        return [(row[lang == "yor"], row[2]) for row in articles(count, seed, labels)]

    return make


@pytest.fixture(scope="session")
def files(tmp_path_factory, news):
    folder = tmp_path_factory.mktemp("news")
    for name, rows in {"train": news(90), "test": news(45, 1), "english": news(90, 2, "eng")}.items():
        text.write_table(folder / f"{name}.tsv", ["text", "label"], rows)
    text.write_table(folder / "both.tsv", ["text", "yoruba", "label"], articles(90, 3))
    english, yoruba, _ = zip(*articles(300, 4), strict=True)
    text.write_lines(folder / "pairs.eng", english)
    text.write_lines(folder / "pairs.yor", yoruba)
    text.write_lines(folder / "lexicon.txt", [" ".join(pair) for pairs in WORDS.values() for pair in pairs])
    return folder


@pytest.fixture(scope="session")
def model(files):
    classify.train(files / "train.tsv", out=files / "model", lang="yor")
    return files / "model"


@pytest.fixture(scope="session")
def command():
    def run(*arguments, stdin=None):
        return (
            CliRunner().invoke(app, ["classify", *map(str, arguments)], stdin, catch_exceptions=False).stdout
        )

    return run
