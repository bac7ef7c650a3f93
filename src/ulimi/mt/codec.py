"""Ordinary text to the ids that a translator reads, and its ids back to ordinary text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import regex

from ulimi import segment
from ulimi.mt import casing, slots
from ulimi.mt.directions import targets_of
from ulimi.segment import BOS, EOS, PAD, UNK, Segmenter

if TYPE_CHECKING:  # Pydantic is slow to import, and translating needs none of it.
    from ulimi.mt.lesson import Lesson
    from ulimi.mt.settings import TranslatorSettings

CODEC_FILE = "codec.json"
SYMBOLS = (*casing.MARKS, *slots.SLOTS)
SYNTHETIC = "<synthetic pair>"  # A tag's name has a space, which no piece's has.
# A segmenter that lacks more than this share of a text's characters was made for another language.
UNKNOWN_CHARACTERS = 0.001

_PLAIN_PUNCTUATION = str.maketrans("‘’“”„–—", '\'\'"""--')
_SYMBOL = regex.compile(f"[{''.join(SYMBOLS)}]")
_BARE_MARK = regex.compile(r"(?<![\p{L}\p{M}])\p{M}+")


@dataclass(frozen=True)
class Codec:
    segmenter: Segmenter
    carrier: slots.Carrier
    writable: Sequence[int]  # The ids that a translation may hold, in order.
    tags: Sequence[str] = ()  # Their ids follow the segmenter's, so no text can spell one.

    @classmethod
    def learn(
        cls,
        lesson: "Lesson",
        settings: "TranslatorSettings",
        seed: int,
        threads: int | None,
        earlier: "Codec | None" = None,
        continues: bool = False,
    ) -> tuple[Self, list[str], list[str]]:
        """The codec for a lesson, and both sides of its real and then synthetic pairs as `ids` takes them.

        `earlier` lends its units if they suit the text. If the model `continues`, so does what it knew.
        """
        parts = [*lesson.real, *lesson.synthetic]
        sources = [_SYMBOL.sub("", line) for pairs in parts for line in pairs.source]
        targets = [_SYMBOL.sub("", line) for pairs in parts for line in pairs.target]
        carrier, sources, targets = slots.learn(sources, targets, seed, real=sum(map(len, lesson.real)))
        sources, targets = [_source_form(line) for line in sources], [_form(line) for line in targets]
        if earlier and _spells(earlier.segmenter, sources + targets):
            segmenter = earlier.segmenter
        else:
            further = [_form(_SYMBOL.sub("", line)) for line in lesson.further_text]
            method, size = settings.units, settings.vocabulary
            segmenter = segment.learn(
                sources + targets + further,
                method=method,
                size=size,
                symbols=SYMBOLS,
                threads=threads,
                seed=seed,
            )
        # Dropout cuts a target in new ways each time, so then any piece may be part of one.
        used = set(range(len(segmenter)) if settings.bpe_dropout else chain(*segmenter.encode(targets)))
        if earlier and continues:
            carrier = replace(carrier, known=carrier.known | earlier.carrier.known)
            used.update(earlier.writable if segmenter is earlier.segmenter else ())
        # Every character of the training text has a piece, so bytes could only spell rubbish.
        writable = {*used, EOS, *map(segmenter.symbol_id, SYMBOLS)} - {PAD, UNK, BOS, *segmenter.byte_ids}
        languages = targets_of(lesson.directions)
        tags = [_tag(language) for language in languages if languages[1:]]
        tags += [SYNTHETIC] if lesson.synthetic and lesson.tagged else []
        return cls(segmenter, carrier, sorted(writable), tags), sources, targets

    def save(self, folder: Path) -> None:
        self.segmenter.save(folder)
        carrier = {**vars(self.carrier), "known": sorted(self.carrier.known)}
        content = {"carrier": carrier, "writable": self.writable, "tags": self.tags}
        (folder / CODEC_FILE).write_bytes(json.dumps(content, ensure_ascii=False).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = json.loads((folder / CODEC_FILE).read_bytes())
        carrier = content["carrier"] | {"known": frozenset(content["carrier"]["known"])}
        return cls(segment.load(folder), slots.Carrier(**carrier), content["writable"], content["tags"])

    @cached_property
    def pieces(self) -> list[str]:
        return [*self.segmenter.pieces, *self.tags]

    @property
    def texts(self) -> list[str]:
        return [*self.segmenter.texts, *[""] * len(self.tags)]

    @property
    def target_tags(self) -> list[int]:
        """An id for each target language, or none if there is only one."""
        return [len(self.segmenter) + place for place, tag in enumerate(self.tags) if tag != SYNTHETIC]

    def prefix(self, target: str | None, synthetic: bool = False) -> list[int]:
        """The tags that start a source."""
        wanted = _tag(target), SYNTHETIC if synthetic else None
        return [len(self.segmenter) + place for place, tag in enumerate(self.tags) if tag in wanted]

    def ids(self, forms: Sequence[str], dropout: float = 0.0, seed: int = 0) -> list[list[int]]:
        # A form brings its own first space, so the one that the segmenter adds is dropped.
        return [row[1:] for row in self.segmenter.encode(forms, dropout=dropout, seed=seed)]

    def spans(self, sentence: str) -> list[slots.Span]:
        return self.carrier.spans(sentence, self._readable)

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        """The ids of source sentences whose `spans` are already in slots."""
        return self.ids([_source_form(sentence) for sentence in sentences])

    def spell(self, ids: Sequence[int]) -> str:
        """A translation's text, with its slots still in it."""
        return _BARE_MARK.sub("", casing.unmark(self.segmenter.decode([ids])[0])).strip()

    def _readable(self, character: str) -> bool:
        plain = character.translate(_PLAIN_PUNCTUATION)
        knows = self.segmenter.knows
        return character not in SYMBOLS and (knows(plain) or knows(plain.lower()))


def _tag(language: str | None) -> str:
    return f"<to {language}>"


def _spells(segmenter: Segmenter, forms: Sequence[str]) -> bool:
    text = "".join(forms)
    unknown = dict.fromkeys(ord(character) for character in set(text) if not segmenter.knows(character))
    return len(text.translate(unknown)) >= (1 - UNKNOWN_CHARACTERS) * len(text)


def _form(text: str) -> str:
    return casing.mark(f" {text}")


def _source_form(text: str) -> str:
    return _form(text.translate(_PLAIN_PUNCTUATION))
