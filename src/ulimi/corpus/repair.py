"""Repairs that cannot harm good text, and those made on request."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from unicodedata import normalize

import regex

from ulimi.corpus.settings import CleanSettings
from ulimi.text import detokenise, lower

# A bare `&copy` is left alone, since addresses hold such things. Tokenisers put spaces into entities.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});|& ?(amp|quot|apos|nbsp) ;")

# Only HTML's own names, less <s>: `<unk>`, `<zul>` and `a<b or c>d` are text.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)(?:\s+[\w-]+(?![\w-]|\s*=))*)*\s*/?"""
_INLINE = "a|abbr|b|big|code|em|font|i|mark|small|span|strong|sub|sup|u|wbr"
_BLOCK = (
    "article|aside|blockquote|body|br|button|center|dd|div|dl|dt|figcaption|figure|footer|form|h[1-6]|head"
    "|header|hr|html|iframe|img|input|li|link|meta|nav|o:p|ol|p|pre|script|section|source|style|table|tbody|td"
    "|th|thead|title|tr|ul|video"
)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}>", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    rf"<(script|style)\b[^<>]*>.*?(?:</\1>|$)|<!--.*?(?:-->|$)|<!doctype[^<>]*>|</?(?:{_BLOCK}){_ATTRIBUTES}>",
    re.IGNORECASE,
)
_SCRIPT_START = re.compile(
    r"[!(]?\bfunction ?\w*\([\w, ]*\) ?\{|\bvar \w+ ?="
    r"|\(?\b(?:\w+ ?= ?)?(?:window|document)\.[a-z_][\w.]*(?:\(| ?[=|])"
)
_SCRIPT_END = regex.compile(r"(?r)[)}\]'\"\d];|\}\)*")

# What UTF-8 looks like when read as Windows-1252 or Mac Roman. Only such lines pay for ftfy.
_MAYBE_MOJIBAKE = re.compile("[Â-ð][\x80-¿ŒœŠšŸŽžƒˆ˜–-›€™]|[\x80-\x9f]|Ã |‚Ä|√[^ -~]|·[∫ªπ]|[¬Ã≈][†-≥]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f]")

_LEVEL = r"[1-9]\d?"
_ITEM = rf"(?:{_LEVEL}[A-Za-z]?|[a-z]|x{{0,3}}(?:ix|iv|v?i{{1,3}}|v)|x{{1,3}})"
_NUMBERING = re.compile(
    rf"(?:(?:{_LEVEL}\. ?)?\( ?{_ITEM} ?\) ?|{_ITEM}\) |{_LEVEL}(?: ?\.{_LEVEL}){{2,}}\.? )++(?=[^\s,.;:])"
)
# These could be an ordinal or a decimal, so they go only where a line nearby is numbered too.
_MAYBE_NUMBERING = regex.compile(rf"{_LEVEL}(?:(?: ?\.{_LEVEL})+(?: ?\.)?| ?\.) (?=\p{{Lu}})")
_NEARBY = 5

_LEADING_SIGNS = regex.compile(r"^[^\p{L}]+(?=\p{L})")
_PLAIN_PUNCTUATION = str.maketrans({**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’‚", "'"), "…": "..."})
_ARTICLE_JOIN = regex.compile(r"(?<=\p{Ll}{2}[.?!]”?)(?=“?\p{Lu})")


def unescape(line: str) -> str:
    if "&" not in line:
        return line
    return _ENTITY.sub(_character, line)


def _character(entity: re.Match[str]) -> str:
    name = f"{entity[1] or entity[2]};"
    return html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, entity[0])


def strip_markup(line: str) -> str:
    if "<" in line:
        line = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", line))
    if ("{" in line or "=" in line or ");" in line) and (start := _SCRIPT_START.search(line)):
        end = _SCRIPT_END.search(line, start.end())
        return f"{line[: start.start()]} {line[end.end() :]}" if end else line
    return line


def mend_mojibake(line: str) -> str:
    if line.isascii() or not _MAYBE_MOJIBAKE.search(line):
        return line
    import ftfy

    return ftfy.fix_encoding(line)


def tidy_spaces(line: str) -> str:
    if line.isprintable():  # Then its only white space is the plain space.
        return " ".join(line.split()) if "  " in line else line.strip()
    return " ".join(_CONTROLS.sub("", line).replace("\ufeff", "").split())


def part_joined_sentences(article: str) -> str:
    """Scrapers join paragraphs without a space: `kusho uMatt.UMatt`."""
    return _ARTICLE_JOIN.sub(" ", article)


def numbering(lines: Sequence[str]) -> dict[int, int]:
    """The rows that start with list numbering, and where it ends in each."""
    starts = [(row, line) for row, line in enumerate(lines) if line[:1] < ":" or ")" in line[:6]]
    ends = {row: found.end() for row, line in starts if (found := _NUMBERING.match(line))}
    maybe = {row: found.end() for row, line in starts if (found := _MAYBE_NUMBERING.match(line))}
    for row, end in maybe.items():
        nearby = (other for other in range(row - _NEARBY, row + _NEARBY + 1) if other != row)
        if any(other in ends or other in maybe for other in nearby):
            ends.setdefault(row, end)
    return ends


@dataclass
class Repaired:
    sides: list[list[str]]
    rows: dict[str, set[int]] = field(default_factory=dict)  # What each repair changed.

    def apply(self, name: str, side: int, mend: Callable[[str], str]) -> None:
        lines = self.sides[side]
        self.replace(name, side, {row: new for row, line in enumerate(lines) if (new := mend(line)) != line})

    def replace(self, name: str, side: int, changes: dict[int, str]) -> None:
        for row, line in changes.items():
            self.sides[side][row] = normalize("NFC", line)
            self.rows.setdefault(name, set()).add(row)


def repair(
    sides: Sequence[Sequence[str]], settings: CleanSettings, languages: Sequence[str | None]
) -> Repaired:
    text = Repaired([list(side) for side in sides])
    for side in range(len(sides) if settings.repair_text else 0):
        text.apply("entities", side, unescape)
        text.apply("markup", side, strip_markup)
        text.apply("mojibake", side, mend_mojibake)
        text.apply("white_space", side, tidy_spaces)
    if settings.strip_numbering:
        _strip_numbering(text, keep_shared=settings.keep_shared_numbering and len(sides) == 2)
    for side, language in enumerate(languages):
        if settings.undo_tokenising:
            text.apply("tokenising", side, detokenise)
        if settings.plain_punctuation:
            text.apply("punctuation", side, lambda line: line.translate(_PLAIN_PUNCTUATION))
        if settings.strip_leading_signs:
            text.apply("leading_signs", side, partial(_LEADING_SIGNS.sub, ""))
        if settings.lower_case:
            text.apply("case", side, partial(lower, lang=language))
    return text


def _strip_numbering(text: Repaired, keep_shared: bool) -> None:
    found = [{row: lines[row][:end] for row, end in numbering(lines).items()} for lines in text.sides]
    shared = found[0].items() & found[-1].items() if keep_shared else set()
    for side, numbers in enumerate(found):
        lines = text.sides[side]
        changes = {row: lines[row].removeprefix(number) for row, number in numbers.items() - shared}
        text.replace("numbering", side, changes)
