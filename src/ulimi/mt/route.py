"""A sentence's way through one of Ulimi's own models: slots, units, search and ranking."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ulimi.mt import ranking, slots
from ulimi.mt.codec import Codec
from ulimi.mt.engine import Bounds, Engine, Search


@dataclass(frozen=True)
class Decoding:
    """What decoding learned from one direction's training pairs."""

    longest_source: int  # characters; a longer sentence is translated in parts
    length_ratio: float  # target units to each source unit
    detokenise: bool
    least_share: float  # of the usual length, before which a translation may not end
    length_penalty: float
    repetition_penalty: float

    def bounds(self, units: int) -> Bounds:
        """They depend on a sentence's own source alone, and are rounded so that many sentences share them."""
        grain = 4 if units < 32 else 8
        usual = self.length_ratio * (units // grain * grain + grain / 2)
        # Short sentences vary too much in length to be held to a share of it.
        return Bounds(max(1, int(self.least_share * usual) - 2), math.ceil(1.5 * usual) + 10)


@dataclass(frozen=True)
class OwnRoute:
    codec: Codec
    engine: Engine
    decoding: Decoding
    target: str | None

    @property
    def detokenises(self) -> bool:
        return self.decoding.detokenise

    def fits(self, text: str) -> bool:
        if len(text) > slots.LONGEST:
            return False
        spans = self.codec.spans(text)
        read = len(text) - sum(end - start for start, end in spans)
        return read <= self.decoding.longest_source and len(spans) <= len(slots.SLOTS)

    def translate(self, sentences: Sequence[str], search: Search) -> list[str]:
        filled = [slots.fill(sentence, self.codec.spans(sentence)) for sentence in sentences]
        # What holds no word, such as a bare number or an address, is its own translation.
        worded = [index for index, (text, _) in enumerate(filled) if any(map(str.isalpha, text))]
        ids, tags = self.codec.encode([filled[index][0] for index in worded]), self.codec.prefix(self.target)
        bounds = [self.decoding.bounds(len(row)) for row in ids]
        beams = self.engine.search(
            [tags + row for row in ids], bounds, self.decoding.repetition_penalty, search
        )
        translations = list(sentences)
        for index, beam in zip(worded, beams, strict=True):
            translations[index] = ranking.choose(
                beam, *filled[index], self.codec.spell, self.decoding.length_penalty
            )
        return translations
