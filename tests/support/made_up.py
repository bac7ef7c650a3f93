"""Text in any language, from model-written word lists. It means nothing, and translates word for word."""

import random
import unicodedata
from functools import cache

from ulimi import text

TOPICS = ("health", "politics", "sports")
_TOPIC_WORDS = 4
# Each topic's words, then those of no topic.
_WORDS = {
    "eng": "doctor fever medicine blood government election president law ball match trophy field "
    "child house road water school book rain market",
    "yor": "dókítà ibà oògùn ẹ̀jẹ̀ ìjọba ìdìbò ààrẹ òfin bọ́ọ̀lù ìdíje ife pápá ọmọ ilé ọ̀nà omi ẹ̀kọ́ ìwé òjò ọjà",
}
_TRANSLATOR = {"width": 32, "heads": 2, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 300}
# Settings at which a network is a few thousand weights.
TINY = {
    "mt": _TRANSLATOR | {"encoder_hidden": 64, "decoder_hidden": 64, "checks": 1, "precision": "fp32"},
    "lm": {"width": 16, "hidden": 16, "layers": 1, "lanes": 4, "bptt": 16, "checks": 1, "precision": "fp32"},
    "classify": {"dimensions": 8, "hidden": 16, "dense": 16, "learning_rate": 0.02, "vector_epochs": 0},
}


@cache
def words(language):
    if language in _WORDS:
        return unicodedata.normalize("NFC", _WORDS[language]).split()
    draw = random.Random(language)
    return ["".join(draw.choice("bdklmnstz") + draw.choice("aeiou") for _ in range(3)) for _ in words("eng")]


def rows(language, seed, count):
    """Sentences with their topics. The same seed gives translations of the same ones."""
    draw, listed, made = random.Random(seed), words(language), []
    for number in range(count):
        topic = number % len(TOPICS)
        chosen = draw.sample(listed[topic * _TOPIC_WORDS :][:_TOPIC_WORDS], draw.randint(1, 3))
        chosen += draw.sample(listed[len(TOPICS) * _TOPIC_WORDS :], draw.randint(2, 4))
        draw.shuffle(chosen)
        made.append((" ".join(chosen).capitalize() + ".", TOPICS[topic]))
    return made


def sentences(language, seed, count):
    return [sentence for sentence, _ in rows(language, seed, count)]


def write(path, count=120):
    """Lines in the language of its suffix, or labelled rows. Files with one stem are parallel."""
    stem = path.name.partition(".")[0]
    if text.is_table(path):
        text.write_table(path, ["text", "label"], rows("yor", stem, count))
    else:
        text.write_lines(path, sentences(text.language_of(path) or "yor", stem, count))
    return path
