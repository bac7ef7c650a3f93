"""Normal form, case and words, without harm to tone marks or apostrophe letters."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from unicodedata import normalize

import regex

from ulimi.errors import UlimiError
from ulimi.text import limits
from ulimi.text.languages import is_one_of

# Everything but LF that str.splitlines breaks at.
_OTHER_LINE_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
TOO_MANY_MARKS = regex.compile(rf"(?<!\p{{M}})\p{{M}}{{{limits.MARKS_IN_A_ROW + 1}}}")

_WORD = regex.compile(
    r"""(?P<opening> ['‘’] (?<![\p{L}\p{N}]\p{M}*.) )?
        (?P<word> [\p{L}\p{N}] (?:
            [\p{L}\p{M}\p{N}\u200c\u200d]+     # letters, marks, digits and joiners
            | ['‘’\xad] (?=\p{L})               # an apostrophe or a soft hyphen
            | (?<=\d) [.,] (?=\d) )* )
        (?P<closing> [.,!?]? ['’] )?""",
    regex.VERBOSE,
)
# Marks of these blocks are accents and optional vowel points. Indic vowel signs are marks too, but spell.
_DIACRITICS = regex.compile(r"[\p{Mn}&&[\u0300-\u036f\u0591-\u06ed\u1ab0-\u1aff\u1dc0-\u1dff]]+", regex.V1)
_NOT_SPELLING = regex.compile(r"(?:^|[^\p{L}\p{M}\p{N}])[^\p{L}\p{N}]*")
_ASCII_NOT_SPELLING = bytes(code for code in range(128) if not chr(code).isalnum())


def normalise(text: str) -> str:
    """NFC, without U+FEFF, with each run of white space as one space and none at the ends."""
    if not text.isprintable() or "  " in text:  # No white space but the plain one is printable.
        text = " ".join(text.replace("\ufeff", "").split())
    return normalize("NFC", text.strip())


def as_line(text: str) -> str:
    """Text as a reader returns it: NFC, without U+FEFF, with a space for each line break."""
    if not text.isprintable():
        text = without_inner_breaks(text.replace("\ufeff", "").replace("\r\n", " ").replace("\n", " "))
    return normalize("NFC", text)


def without_inner_breaks(text: str) -> str:
    """A space for every kind of line break but LF."""
    for character in _OTHER_LINE_BREAKS:
        text = text.replace(character, " ")
    return text


def composed(texts: Sequence[str], path: Path, numbers: Sequence[int]) -> list[str]:
    """Lines or cells of a file in NFC, once they are known to be within the limits."""
    for row in [row for row, length in enumerate(map(len, texts)) if length > limits.MARKS_IN_A_ROW]:
        text, place = texts[row], f"{path}, line {numbers[row]}"
        if len(text) > limits.LINE_CHARACTERS:
            raise UlimiError(
                f"{place}: the line is longer than {limits.LINE_CHARACTERS:,} characters. "
                "Put each sentence, paragraph or article on a line of its own."
            )
        if not text.isascii() and TOO_MANY_MARKS.search(text):
            raise UlimiError(
                f"{place}: more than {limits.MARKS_IN_A_ROW:,} combining marks follow one letter. "
                "Remove the line."
            )
    return list(map(partial(normalize, "NFC"), texts))


def words(text: str) -> list[str]:
    """The words and numbers. An apostrophe at a word's edge is a letter unless it pairs up as a quote."""
    found: list[str] = []
    open_quote: int | None = None
    for opening, word, closing in _WORD.findall(text):
        if opening:
            open_quote = len(found)
        found.append(word if opening == "‘" else opening + word)
        if closing and open_quote is not None:
            found[open_quote] = found[open_quote].lstrip("'’")
            open_quote = None
        elif len(closing) == 1:
            found[-1] += closing
    return found


def lower(text: str, lang: str | None = None) -> str:
    """Lower case in NFC. In Turkish and Azeri, I is the capital of ı."""
    # str.lower turns İ into i and a second dot, which no language writes.
    text = normalize("NFC", text).replace("İ", "i")
    if is_one_of(lang, "tur", "aze", "crh", "gag"):
        text = text.replace("I", "ı")
    return normalize("NFC", text.lower())


def strip_marks(text: str) -> str:
    """Text without tone marks, under-dots and other diacritics."""
    return normalize("NFC", _DIACRITICS.sub("", normalize("NFD", text)))


def count_marks(text: str) -> int:
    return 0 if text.isascii() else sum(map(len, _DIACRITICS.findall(normalize("NFD", text))))


def match_key(text: str) -> str:
    """Equal for lines that differ only in case, punctuation, white space or normal form."""
    if text.isascii():
        key = text.encode().translate(None, _ASCII_NOT_SPELLING).decode().lower()
    else:
        # The language is unknown here, so the dotted and the dotless i count as one letter.
        folded = text.casefold().replace("ı", "i").replace("i\u0307", "i").replace(" ", "")
        key = normalize("NFC", _NOT_SPELLING.sub("", folded))
    return key or normalise(text).replace(" ", "")
