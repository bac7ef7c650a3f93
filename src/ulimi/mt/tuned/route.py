"""A sentence's way through a pretrained model."""

from collections.abc import Sequence
from dataclasses import dataclass

from ulimi.mt import ranking
from ulimi.mt.engine import Bounds, Engine, Search
from ulimi.pretrained.vocabulary import Vocabulary

# These models learned from sentences of up to 512 pieces, and drop clauses long before that.
LONGEST_SOURCE = 400  # characters
MOST_PIECES = 500


@dataclass(frozen=True)
class Decoding:
    source_prompt: Sequence[str]
    target_prompt: Sequence[str]
    length_ratio: float = 2.0  # target pieces to each source piece; a generous one where it is unknown
    repetition_penalty: float = 1.0
    detokenise: bool = False

    def bounds(self, pieces: int) -> Bounds:
        """Rounded, so that many sentences share them."""
        return Bounds(1, min(round(1.5 * self.length_ratio * (pieces // 16 + 1) * 16) + 10, MOST_PIECES))


@dataclass(frozen=True)
class TunedRoute:
    vocabulary: Vocabulary
    engine: Engine
    decoding: Decoding

    @property
    def detokenises(self) -> bool:
        return self.decoding.detokenise

    def fits(self, text: str) -> bool:
        return len(text) <= LONGEST_SOURCE and len(self.vocabulary.encode([text])[0]) < MOST_PIECES - 50

    def translate(self, sentences: Sequence[str], search: Search) -> list[str]:
        vocabulary, decoding = self.vocabulary, self.decoding
        # What holds no word, such as a bare number, is its own translation.
        worded = [index for index, sentence in enumerate(sentences) if any(map(str.isalpha, sentence))]
        ids = vocabulary.encode([sentences[index] for index in worded])
        prompt, bounds = (
            [vocabulary.ids[one] for one in decoding.source_prompt],
            [decoding.bounds(len(row)) for row in ids],
        )
        beams = self.engine.search([prompt + row for row in ids], bounds, decoding.repetition_penalty, search)
        translations = list(sentences)
        for index, row, beam in zip(worded, ids, beams, strict=True):
            translation = ranking.choose(beam, sentences[index], {}, vocabulary.decode, 1.0)
            unread = self._unread(sentences[index]) if vocabulary.role("unk") in row else []
            translations[index] = " ".join([translation, *unread])
        return translations

    def _unread(self, sentence: str) -> list[str]:
        """Words with no letter that the model can read, such as emoji or names in another script."""
        words, unknown = sentence.split(), self.vocabulary.role("unk")
        read = zip(words, self.vocabulary.encode(words), strict=True)
        return [
            word
            for word, ids in read
            if unknown in ids and not any(map(str.isalnum, self.vocabulary.decode(ids)))
        ]
