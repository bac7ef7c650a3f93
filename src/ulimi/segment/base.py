"""What every segmenter shares: the layout of its ids, and the way back to text.

A line is cut as if it began with a space, so that its first word looks like any other. The pieces then
cover it exactly, and decoding is concatenation whatever the method.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path

import regex

from ulimi.errors import UlimiError
from ulimi.text import StrPath

PAD, UNK, BOS, EOS = range(4)
CONTROL_PIECES = ("<pad>", "<unk>", "<s>", "</s>")
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))
SPACE = "▁"
VOCABULARY_FILE = "segmenter.json"
GRAPHEME = regex.compile(r"\X")
# These are always written as bytes: white space other than a space, and what SentencePiece keeps for itself.
NEVER_LEARNED = re.compile(rf"[^\S ]|[\0{SPACE}▅]")
_CUT = b"\xff"  # No UTF-8 holds it.


@lru_cache(maxsize=100_000)
def _word_parts(marked: bytes) -> tuple[str, ...]:
    spelt = marked.split(_CUT)
    cuts, at, parts = {0, *accumulate(map(len, spelt))}, 0, list[str]()
    for grapheme in GRAPHEME.findall(b"".join(spelt).decode()):
        parts += [""] * (at in cuts)
        parts[-1] += grapheme
        at += len(grapheme.encode())
    return tuple(parts)


def reserved_pieces(symbols: Sequence[str]) -> list[str]:
    """The pieces that every vocabulary begins with."""
    return [*CONTROL_PIECES, *symbols, *BYTE_PIECES]


class Segmenter(ABC):
    """Text to ids and back, without loss.

    In `pieces`, `▁` stands for a space. A literal `▁`, other white space and unseen characters are
    written as their UTF-8 bytes, so a piece's name is unique and never holds white space.
    """

    def __init__(self, method: str, pieces: Sequence[str]) -> None:
        self.method = method
        self.pieces = list(pieces)
        first_byte = self.pieces.index(BYTE_PIECES[0])
        self.byte_ids = range(first_byte, first_byte + len(BYTE_PIECES))
        self.symbols = tuple(self.pieces[len(CONTROL_PIECES) : first_byte])

    def __len__(self) -> int:
        return len(self.pieces)

    def __repr__(self) -> str:
        return f"<{self.method} segmenter of {len(self):,} pieces>"

    @property
    def supports_dropout(self) -> bool:
        return self.method == "bpe"

    @cached_property
    def texts(self) -> list[str]:
        """What each piece stands for. Controls and bytes stand for no text of their own."""
        return [
            name.replace(SPACE, " ") if piece > EOS and piece not in self.byte_ids else ""
            for piece, name in enumerate(self.pieces)
        ]

    def encode(self, lines: Sequence[str], *, dropout: float = 0.0, seed: int = 0) -> list[list[int]]:
        """Each line's ids. With `dropout`, a random segmentation that depends only on the arguments."""
        if isinstance(lines, str):
            raise TypeError("encode takes a list of lines, not one string.")
        if not 0 <= dropout <= 1:
            raise UlimiError(f"Dropout is a probability, and {dropout} is not. Give one from 0 to 1.")
        if dropout and not self.supports_dropout:
            raise UlimiError(f"Dropout skips merges, and {self.method} has none. Use bpe, or no dropout.")
        texts = [f" {line}" if line else "" for line in lines]
        return self._sample(texts, dropout, seed) if dropout else self._encode(texts)

    def decode(self, rows: Iterable[Iterable[int]]) -> list[str]:
        """Each row's text. Control ids, and bytes that spell no character, are left out."""
        spelling = self.spellings.__getitem__
        return [b"".join(map(spelling, row)).decode(errors="ignore").removeprefix(" ") for row in rows]

    def segment(self, text: str) -> list[str]:
        """The names of one line's pieces."""
        return [self.pieces[piece] for piece in self.encode([text])[0]]

    def join(self, pieces: Iterable[str]) -> str:
        """The line that `segment` cut into these pieces."""
        try:
            return self.decode([[self._ids_by_name[piece] for piece in pieces]])[0]
        except KeyError as error:
            raise UlimiError(f"{error} is not a piece of this segmenter.") from None

    def parts(self, pieces: Iterable[str]) -> list[list[str]]:
        """Pieces as a person would mark them: each word's parts, cut only between graphemes."""
        marked = _CUT.join([self.spellings[self._ids_by_name[piece]] for piece in pieces])
        return [list(parts) for parts in map(_word_parts, marked.split(b" ")) if parts]

    def symbol_id(self, symbol: str) -> int:
        return len(CONTROL_PIECES) + self.symbols.index(symbol)

    def knows(self, character: str) -> bool:
        """Whether the character has a piece of its own, and so is not written as bytes."""
        return character in self._ids_by_text

    def save(self, folder: StrPath) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        vocabulary = json.dumps({"method": self.method, "pieces": self.pieces}, ensure_ascii=False, indent=0)
        Path(folder, VOCABULARY_FILE).write_bytes(vocabulary.encode())

    @abstractmethod
    def _encode(self, texts: list[str]) -> list[list[int]]:
        """The ids that cover each text, which already has its leading space."""

    def _sample(self, texts: list[str], dropout: float, seed: int) -> list[list[int]]:
        raise NotImplementedError

    def _as_bytes(self, text: str) -> list[int]:
        return [self.byte_ids[byte] for byte in text.encode()]

    @cached_property
    def _ids_by_name(self) -> dict[str, int]:
        return {name: piece for piece, name in enumerate(self.pieces)}

    @cached_property
    def _ids_by_text(self) -> dict[str, int]:
        return {text: piece for piece, text in enumerate(self.texts) if text}

    @cached_property
    def spellings(self) -> list[bytes]:
        """The UTF-8 that each piece stands for."""
        spellings = [name.replace(SPACE, " ").encode() for name in self.pieces]
        spellings[: len(CONTROL_PIECES)] = [b""] * len(CONTROL_PIECES)
        spellings[self.byte_ids.start : self.byte_ids.stop] = [bytes([byte]) for byte in range(256)]
        return spellings
