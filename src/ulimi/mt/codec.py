"""Ordinary text to the ids that a translator reads, and its ids back to ordinary text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import regex

from ulimi import segment
from ulimi.mt import casing, slots
from ulimi.segment import BOS, PAD, UNK, Segmenter

CARRIER_FILE = "carrier.json"
SYMBOLS = (*casing.MARKS, *slots.SLOTS)

_PLAIN_PUNCTUATION = str.maketrans("‘’“”„–—", '\'\'"""--')
_SYMBOL = regex.compile(f"[{''.join(SYMBOLS)}]")
_BARE_MARK = regex.compile(r"(?<![\p{L}\p{M}])\p{M}+")


@dataclass(frozen=True)
class Codec:
    segmenter: Segmenter
    carrier: slots.Carrier

    @classmethod
    def learn(
        cls,
        sources: Sequence[str],
        targets: Sequence[str],
        units: str,
        size: int,
        seed: int,
        threads: int | None,
    ) -> tuple[Self, list[str], list[str]]:
        """The codec for a corpus, and both sides in the form that `ids` takes."""
        sources, targets = ([_SYMBOL.sub("", line) for line in side] for side in (sources, targets))
        carrier, sources, targets = slots.learn(sources, targets, seed)
        sources, targets = [_source_form(line) for line in sources], [_form(line) for line in targets]
        segmenter = segment.learn(
            sources + targets, method=units, size=size, symbols=SYMBOLS, threads=threads, seed=seed
        )
        return cls(segmenter, carrier), sources, targets

    def save(self, folder: Path) -> None:
        self.segmenter.save(folder)
        carrier = {**vars(self.carrier), "known": sorted(self.carrier.known)}
        (folder / CARRIER_FILE).write_bytes(json.dumps(carrier, ensure_ascii=False).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        carrier = json.loads((folder / CARRIER_FILE).read_bytes())
        return cls(segment.load(folder), slots.Carrier(**carrier | {"known": frozenset(carrier["known"])}))

    @cached_property
    def banned(self) -> list[int]:
        """Ids that no translation holds. Every character of the training text has a piece, so bytes are too."""
        return [PAD, UNK, BOS, *self.segmenter.byte_ids]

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
