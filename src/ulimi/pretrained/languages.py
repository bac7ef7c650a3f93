"""How each family is told its languages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ulimi.errors import UlimiError
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.text import Direction, same_language
from ulimi.text.languages import english_name, is_known_language

# NLLB's, M2M-100's and Marian's. Ulimi writes a new language's in the style of the second.
TOKEN = re.compile(r"([a-z]{3}_[A-Z][a-z]{3})|__([\w-]+)__|>>([\w-]+)<<")
# Where a family has its own code, or names one variety of a language.
_OUR_CODES = {
    "ns": "nso",
    "gaz": "orm",
    "plt": "mlg",
    "khk": "mon",
    "quy": "que",
    "zsm": "msa",
    "pbt": "pus",
    "ayr": "aym",
    "fuv": "ful",
    "kmr": "kur",
}


class Prompt(NamedTuple):
    """The pieces that start a source, and those that its translation is made to start with."""

    source: list[str]
    target: list[str]


@dataclass(frozen=True)
class Languages:
    vocabulary: Vocabulary
    family: str  # transformers' `model_type`
    name: str
    stated_target: str | None = None

    @cached_property
    def tokens(self) -> dict[str, str]:
        """By language."""
        found = filter(None, map(TOKEN.fullmatch, self.vocabulary.specials))
        return {one[one.lastindex or 0]: one[0] for one in found}

    def token(self, language: str) -> str | None:
        for code, token in self.tokens.items():
            if same_language(code, language) or same_language(
                _OUR_CODES.get(code.partition("_")[0]), language
            ):
                return token
        return None

    def lacking(self, directions: Sequence[Direction], like: str | None) -> Mapping[str, list[str]]:
        """A token for each language that needs one, and the tokens whose mean it starts from."""
        start = like and self.token(like)
        if like and not start:
            remedy = (
                "Give one that it has." if self.tokens else "It has no language tokens, so leave out --like."
            )
            raise UlimiError(f"{self.name} has no token for {like}. {remedy}")
        needed = [language for direction in directions for language in self._told(direction, directions)]
        starts = [start] if start else list(self.tokens.values())
        return {f"__{language}__": starts for language in needed if not self.token(language)}

    def prompt(self, direction: Direction, among: Sequence[Direction] = ()) -> Prompt:
        """`among` are a fine-tuned model's directions. Without them, it is the base model as it is."""
        self._check_target(direction.target)
        tokens = []
        for language in self._told(direction, among):
            if not (token := self.token(language)):
                raise UlimiError(
                    f"{self.name} does not know {language}. Fine-tune it with `ulimi mt train --base`."
                )
            tokens.append(token)
        if self.family in ("m2m_100", "marian") or len(among) == 1:  # One task needs no instruction.
            return Prompt(tokens[:1], tokens[1:])
        instruction = "translate {} to {}:".format(*map(english_name, self._named(direction)))
        return Prompt([self.vocabulary.pieces[one] for one in self.vocabulary.encode([instruction])[0]], [])

    def _check_target(self, wanted: str | None) -> None:
        """A model with one target has no token for it, and would write that language whatever was asked."""
        own = None if self.tokens else self.stated_target
        # Two codes that are both unknown here may name one language.
        if own and wanted and not same_language(own, wanted) and any(map(is_known_language, (own, wanted))):
            raise UlimiError(
                f"{self.name} translates only into {own}, not {wanted}. "
                "Fine-tune it with `ulimi mt train --base`."
            )

    def _told(self, direction: Direction, among: Sequence[Direction]) -> list[str]:
        if self.family == "m2m_100":
            return self._named(direction)
        if self.family == "marian" and (self.tokens or len({one.target for one in among}) > 1):
            return self._named(direction[1:])
        return []

    def _named(self, languages: Sequence[str | None]) -> list[str]:
        if not all(languages):
            raise UlimiError(f"{self.name} must be told the languages. Give --from and --to.")
        return list(filter(None, languages))
