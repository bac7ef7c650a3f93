"""Sentence boundaries, by rules that need no model of the language."""

from collections.abc import Sequence

import regex

from ulimi.text.languages import is_one_of

_ENDING = regex.compile(
    r"""(?P<stop> [\p{Sentence_Terminal}…]++ )
        (?P<closers> (?: [\p{Pe}\p{Pf}\p{Pi}"'] | \ [\p{Pe}”](?!\S) | \ ["»](?=\s*$) )*+ )
        (?P<space> \s*+ )""",
    regex.VERBOSE,
)
_NEEDS_NO_SPACE = "。！？｡"
_WORD_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.]*")
# Nguni names keep their class prefix in lower case (uThemba, i-ANC), even at the start of a sentence.
_START = regex.compile(r"(?![»”]\s)[^\p{L}\p{N},;:]{0,8}(?:\p{Ll}{1,3}-?(?=\p{Lu}))?(?P<first>[\p{L}\p{N}])")
_CLASS_PREFIX = regex.compile(r"^\p{L}\p{Ll}{0,4}(?=\p{Lu})(?<=[aeiouIU])")
_INITIALS = regex.compile(r"(?:\p{L}\p{M}*\p{Ll}?\.)+\p{L}\p{M}*|\p{Lu}\p{M}*|\p{Arabic}")
_NO_VOWELS = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}")
_LIST_NUMBER = regex.compile(r"(?:^|[:;]\s+)\(?(?:\d{1,3}(?:\.\d{1,3})*|[ivx]{1,5}|[IVX]{1,5}|\p{L})$")
_CONTEXT_CHARACTERS = 40
_ARTICLE_CHARACTERS = 1000

# Abbreviations without a vowel (Mr, Dkt, Nkk) need no entry.
_ABBREVIATIONS = regex.compile(
    "Adv|Av|Capt|Col|Doç|Dra|Gen|Gov|Hon|Maj|Me[jv]|Mfu|Mme|Mna|Mnu|Moh|Nkosz|Prof|Rep|Rev|Sen|Slz|Sra|Yrd"
    "|approx|bkz|cf|v|viz|vs"
)
_ABBREVIATIONS_BEFORE_NUMBERS = regex.compile(
    "(?i)art|ch|chap|fig|no|nos|nr|p|para|pp|sec|tel|vol|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)
_WRITE_ORDINALS_WITH_A_STOP = ("tur", "deu", "fin", "est", "hun", "ces", "pol", "eus")


def are_articles(lines: Sequence[str]) -> bool:
    """Whether most of a text is whole articles on single lines."""
    lengths = list(map(len, lines))
    return 2 * sum(length for length in lengths if length > _ARTICLE_CHARACTERS) > sum(lengths)


def split_sentences(text: str, lang: str | None = None) -> list[str]:
    """The sentences, in order. Only the white space between them is lost."""
    text = text.strip()
    has_capitals = text != text.lower()
    sentences, start = [], 0
    for ending in _ENDING.finditer(text):
        if _ends_sentence(text, start, ending, has_capitals, lang):
            sentences.append(text[start : ending.end()].rstrip())
            start = ending.end()
    return [*sentences, text[start:]] if start < len(text) else sentences


def _ends_sentence(
    text: str, start: int, ending: regex.Match[str], has_capitals: bool, lang: str | None
) -> bool:
    following = _START.match(text, ending.end())
    stop = ending["stop"]
    if following is None or not (ending["space"] or stop[-1] in _NEEDS_NO_SPACE):
        return False
    # Text that is all in lower case gives no clue, except that speech and an ellipsis run on.
    if following["first"].islower() and stop.strip(".?!…") == "":
        runs_on = ending["closers"] or stop.endswith(("..", "…")) or following[0][0] in "-–—"
        if has_capitals or runs_on:
            return False
    if stop != "." or ending["closers"]:
        return True
    before = text[max(start, ending.start() - _CONTEXT_CHARACTERS) : ending.start()].rstrip()
    return not _stop_belongs_to_word(before, following["first"], has_capitals, lang)


def _stop_belongs_to_word(before: str, following: str, has_capitals: bool, lang: str | None) -> bool:
    """Whether a full stop marks an initial, an abbreviation, a list number or an ordinal."""
    found = _WORD_BEFORE.match(before)
    word = _CLASS_PREFIX.sub("", found[0]) if found else ""
    title = word if has_capitals else word.capitalize()
    return bool(
        not before
        or _LIST_NUMBER.search(before)
        or _INITIALS.fullmatch(word)
        or _NO_VOWELS.fullmatch(title)
        or _ABBREVIATIONS.fullmatch(word)
        or _ABBREVIATIONS.fullmatch(title)
        or (following.isdigit() and _ABBREVIATIONS_BEFORE_NUMBERS.fullmatch(word))
        or (word.isdigit() and len(word) <= 3 and is_one_of(lang, *_WRITE_ORDINALS_WITH_A_STOP))
    )
