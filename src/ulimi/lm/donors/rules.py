"""Respelling rules, and the file that a person edits.

    lowercase                 the first line, if the target is written without capitals
    ç -> ch                   letters
    k -> q / [aıou] _         only after one of these
    ğ ->                      removed
    beş -> besh / # _ #       `#` is a word's edge, and `*` is any letters
    ; a comment

A word is read once, from the left. At each letter the first rule that fits is used, and contexts see the
original spelling, so rules never feed each other.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

import regex

from ulimi import text
from ulimi.errors import UlimiError, unknown_name
from ulimi.text.files import read_text
from ulimi.text.lines import require_text

SUFFIX = ".rules"
SHIPPED = {path.stem: path for path in Path(__file__).parent.glob(f"*{SUFFIX}")}
NONE = "none"
LOWERCASE = "lowercase"
LONGEST_WORD = 200  # A context with `*` takes time quadratic in a word's length.

_TEXT = r"(?:\\\S|[^\s\\#*\[\]_/;])"
_CONTEXT_PART = regex.compile(rf"\[{_TEXT}+\]|[#*]|{_TEXT}")
_SIDE = rf"(?:\s*(?:{_CONTEXT_PART.pattern}))*"
_RULE = regex.compile(rf"({_TEXT}+)\s*->\s*({_TEXT}*)(?:\s*/({_SIDE})\s*_({_SIDE}))?\s*(?:;.*)?")
_LETTER = r"[\p{L}\p{M}]"


class Rule(NamedTuple):
    """As in the file: a sign that has a meaning there is written after a backslash."""

    old: str
    new: str
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        context = f" / {self.before} _ {self.after}" if self.before or self.after else ""
        return " ".join(f"{self.old} -> {self.new}{context}".split())

    @property
    def pattern(self) -> str:
        before, after = _context(self.before, f"(?<!{_LETTER})"), _context(self.after, f"(?!{_LETTER})")
        return rf"(?<={before}){regex.escape(_unescaped(self.old))}(?!\p{{M}})(?={after})"


@dataclass(frozen=True)
class Rules:
    rules: Sequence[Rule] = ()
    lowercase: bool = False

    @classmethod
    def read(cls, name: text.StrPath) -> Self:
        """From a file, or those shipped under this name. `none` leaves the text as it is."""
        if Path(name).exists():
            lines = read_text(Path(name), None).split("\n")
            require_text(Path(name), lines)
            return cls.parse(lines, name)
        if name == NONE:
            return cls()
        if name not in SHIPPED:
            raise unknown_name("rules file or shipped rule set", str(name), [*SHIPPED, NONE])
        return cls.read(SHIPPED[str(name)])

    @classmethod
    def parse(cls, lines: Iterable[str], path: text.StrPath) -> Self:
        rules, lowercase = [], False
        for number, line in enumerate(map(text.normalise, lines), 1):
            if line.partition(";")[0].strip().lower() == LOWERCASE:
                lowercase = True
            elif line and not line.startswith(";"):
                found = _RULE.fullmatch(line.replace("→", "->"))
                if not found or any(
                    _CONTEXT_PART.findall(side or "").count("*") > 1 for side in found.groups()[2:]
                ):
                    raise UlimiError(
                        f"{path}, line {number}: this is not a rule. Write `ç -> ch`, or with a context "
                        "`k -> q / [aou] _`, with at most one * a side. A comment begins with `;`."
                    )
                if line.partition(";")[0] != line.partition(";")[0].lower():
                    raise UlimiError(
                        f"{path}, line {number}: write the rule in lower case. "
                        "It then applies to capitals too."
                    )
                rules.append(Rule(*((part or "").replace(" ", "") for part in found.groups())))
        return cls(rules, lowercase)

    def lines(self) -> list[str]:
        return [*[LOWERCASE] * self.lowercase, *map(str, self.rules)]

    def respell(self, lines: Iterable[str], language: str | None = None) -> list[str]:
        """A word keeps its capitals unless `lowercase` is set."""

        @cache
        def word(original: str) -> str:
            small = text.lower(original, language)
            new = self._apply(small) if self.rules and len(small) <= LONGEST_WORD else small
            if self.lowercase or small == original:
                return new
            if new == small:
                return original
            if original.isupper() and len(original) > 1:
                return new.upper()
            return regex.sub(r"\p{L}", lambda first: first[0].title(), new, count=1)

        return [text.normalise(" ".join(map(word, line.split()))) for line in lines]

    def _apply(self, word: str) -> str:
        return self._pattern.sub(lambda found: _unescaped(self.rules[found.lastindex - 1].new), word)

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        return regex.compile("|".join(f"({rule.pattern})" for rule in self.rules))


def escaped(letters: str) -> str:
    return regex.sub(r"[\\#*\[\]_/;>→]", r"\\\g<0>", letters)


def _unescaped(written: str) -> str:
    return regex.sub(r"\\(.)", r"\1", written) if "\\" in written else written


def _context(written: str, edge: str) -> str:
    def pattern(part: str) -> str:
        if part[0] == "[":
            return f"[{regex.escape(_unescaped(part[1:-1]), special_only=False)}]"
        return {"#": edge, "*": f"{_LETTER}*"}.get(part) or regex.escape(_unescaped(part))

    return "".join(map(pattern, _CONTEXT_PART.findall(written)))
