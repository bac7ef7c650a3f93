"""What a column's name says about its contents."""

import re

from ulimi.text.languages import is_known_language, language_code

# Each in order of preference.
TEXT = ("text", "sentence", "content", "body", "article", "tweet", "headline", "title", "word", "token")
LABEL = ("label", "category", "class", "topic", "sentiment")
SOURCE = ("source", "src", "source text", "source sentence", "src text", "original", "input", "text")
TARGET = ("target", "tgt", "trg", "target text", "target sentence", "tgt text", "translation", "output")

_USUAL = frozenset(TEXT + LABEL + SOURCE + TARGET)
_BOOKKEEPING = re.compile(
    r"|#|no\.?|nr|row|line|date|unnamed: \d+|(.* )?(id|idx|index|uid|url|uri|link|number)"
)


def name_key(name: str) -> str:
    """Equal for `Source_Text`, `sourceText` and `source text`."""
    spaced = re.sub(r"(?<=[a-z])(?=Text|Sentence|I[dD]\b|Url|URL)|[_-]", " ", name)
    return " ".join(spaced.casefold().split())


def is_bookkeeping(name: str) -> bool:
    """Whether the column holds addresses or row numbers, which are never chosen by default."""
    return _BOOKKEEPING.fullmatch(name_key(name)) is not None


def column_language(name: str) -> str | None:
    """The language in a name such as `zu`, `isiZulu`, `English text` or `sentence_zul_Latn`."""
    if is_bookkeeping(name):
        return None
    if code := language_code(name):
        return code
    rest = "-".join(word for word in re.split(r"[\s_.()-]+", name) if word and word.lower() not in _USUAL)
    return language_code(rest) if is_known_language(rest) else None


def known_language(name: str) -> str | None:
    """Like `column_language`, but not for a short name that only has the shape of a code, such as `msg`."""
    language = column_language(name)
    return language if language and is_known_language(language) else None


def is_familiar(name: str) -> bool:
    """Whether a cell is a usual column name or a known language, and so marks its row as the header."""
    if len(name) > 40:
        return False
    return name_key(name) in _USUAL or known_language(name) is not None
