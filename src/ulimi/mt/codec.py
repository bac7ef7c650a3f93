"""Ordinary text to the ids that a translator reads, and its ids back to ordinary text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import regex

from ulimi import segment
from ulimi.mt import casing, slots
from ulimi.segment import BOS, EOS, PAD, UNK, Segmenter

if TYPE_CHECKING:  # Pydantic is slow to import, and translating needs none of it.
    from ulimi.mt.settings import TranslatorSettings

CODEC_FILE = "codec.json"
SYMBOLS = (*casing.MARKS, *slots.SLOTS)

_PLAIN_PUNCTUATION = str.maketrans("‘’“”„–—", '\'\'"""--')
_SYMBOL = regex.compile(f"[{''.join(SYMBOLS)}]")
_BARE_MARK = regex.compile(r"(?<![\p{L}\p{M}])\p{M}+")


@dataclass(frozen=True)
class Codec:
    segmenter: Segmenter
    carrier: slots.Carrier
    writable: Sequence[int]  # The ids that a translation may hold, in order.

    @classmethod
    def learn(
        cls,
        sources: Sequence[str],
        targets: Sequence[str],
        settings: "TranslatorSettings",
        seed: int,
        threads: int | None,
    ) -> tuple[Self, list[str], list[str]]:
        """The codec for a corpus, and both sides in the form that `ids` takes."""
        sources, targets = ([_SYMBOL.sub("", line) for line in side] for side in (sources, targets))
        carrier, sources, targets = slots.learn(sources, targets, seed)
        sources, targets = [_source_form(line) for line in sources], [_form(line) for line in targets]
        method, size = settings.units, settings.vocabulary
        segmenter = segment.learn(
            sources + targets, method=method, size=size, symbols=SYMBOLS, threads=threads, seed=seed
        )
        # Dropout cuts a target in new ways each time, so then any piece may be part of one.
        used = range(len(segmenter)) if settings.bpe_dropout else set(chain(*segmenter.encode(targets)))
        # Every character of the training text has a piece, so bytes could only spell rubbish.
        writable = {*used, EOS, *map(segmenter.symbol_id, SYMBOLS)} - {PAD, UNK, BOS, *segmenter.byte_ids}
        return cls(segmenter, carrier, sorted(writable)), sources, targets

    def save(self, folder: Path) -> None:
        self.segmenter.save(folder)
        carrier = {**vars(self.carrier), "known": sorted(self.carrier.known)}
        content = {"carrier": carrier, "writable": self.writable}
        (folder / CODEC_FILE).write_bytes(json.dumps(content, ensure_ascii=False).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = json.loads((folder / CODEC_FILE).read_bytes())
        carrier = content["carrier"] | {"known": frozenset(content["carrier"]["known"])}
        return cls(segment.load(folder), slots.Carrier(**carrier), content["writable"])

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


def _form(text: str) -> str:
    return casing.mark(f" {text}")


def _source_form(text: str) -> str:
    return _form(text.translate(_PLAIN_PUNCTUATION))
