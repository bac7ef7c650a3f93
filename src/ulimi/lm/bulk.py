"""Scoring a large file without making a Python string of each line, which would take longer than the scoring.

Nearly every line is already as the reader would leave it. A kernel finds the others, and only they are
decoded.
"""

import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ulimi import text
from ulimi.jit import Array, in_threads, lazy_kernel
from ulimi.lm.model import LanguageModel
from ulimi.lm.scores import Detail, Scores
from ulimi.lm.units import Words
from ulimi.ngram.vocabulary import EOS, cut_at_lines
from ulimi.text import limits
from ulimi.text.files import format_suffix, read_bytes
from ulimi.text.unicode import TOO_MANY_MARKS

LARGE_BYTES = 1 << 20
_NEWLINE, _TAB = b"\n\t"
_FIRST_TONE, _TONES = 0x300, 5  # Grave, acute, circumflex, tilde and macron.
_LATIN = range(0x41, 0x2B0), range(0x1E00, 0x1F00)
_COMBINING_JAMO = range(0x1160, 0x1200)


def score_file(model: LanguageModel, blocks: list[Array], threads: int | None) -> Scores | None:
    """None unless the model is of word n-grams and the text is sound: the usual way then says why not."""
    units = model.units
    if not isinstance(units, Words) or units.bare or model.predictor.uses_context:
        return None

    def line_totals(block: Array) -> Array:
        ids = units.vocabulary.number_block(_tidied(block))
        starts = np.append(0, np.flatnonzero(ids[:-1] == EOS) + 1)
        return np.add.reduceat(model.predictor.log10(ids, False), starts, dtype=float)

    @cache
    def detail() -> Detail:
        return model.score(b"".join(map(bytes, blocks)).decode().split("\n")[:-1]).detail()

    try:
        return Scores(units, model.known, detail, np.concatenate(in_threads(line_totals, blocks, threads)))
    except ValueError:
        return None


def is_large(path: Path) -> bool:
    """Whether it is plain text, and enough of it to be worth this way."""
    plain = path.is_file() and not text.is_table(path) and format_suffix(path) != ".conllu"
    return plain and path.stat().st_size >= LARGE_BYTES


def warm_up() -> None:
    """Numba's first call is slow."""
    _tidied(np.frombuffer(b"\n", np.uint8))


def read_blocks(path: Path) -> list[Array] | None:
    """A file as blocks of whole lines. None if it needs the usual reader."""
    data = read_bytes(path)
    if b"\0" in data or b"\r" in data or b"\\data\\" in data[:2000] or not data.endswith(b"\n"):
        return None
    return [block for _, block in cut_at_lines(data, 0, len(data))]


def _tidied(block: Array) -> Array:
    """In NFC, with only spaces and tabs between words. It raises `ValueError` for what the reader refuses."""
    raw, parts, last = block.data, list[bytes | memoryview](), 0
    for start, end in _doubtful_lines(block, _settled()).tolist():
        line = str(raw[start:end], "utf-8")
        if len(line) > limits.MARKS_IN_A_ROW and TOO_MANY_MARKS.search(line):
            raise ValueError(line)
        parts += [raw[last:start], text.normalise(line).encode()]
        last = end
    return np.frombuffer(b"".join([*parts, raw[last:]]), np.uint8)


@cache
def _settled() -> Array:
    """Which code points of up to three bytes normalising leaves alone: bare, then with each tone."""
    characters = list(map(chr, range(0x10000)))
    settled = np.zeros((1 + _TONES, len(characters)), bool)
    settled[0] = [
        unicodedata.category(one)[0] not in "MZC" and unicodedata.is_normalized("NFC", one)
        for one in characters
    ]
    settled[0, _COMBINING_JAMO], settled[0, [ord(" "), _TAB]] = False, True
    for tone in range(_TONES):
        for letter in (letter for letters in _LATIN for letter in letters):
            marked = chr(letter) + chr(_FIRST_TONE + tone)
            settled[1 + tone, letter] = settled[0, letter] and unicodedata.is_normalized("NFC", marked)
    return settled


@lazy_kernel()
def _doubtful_lines(data: Array, settled: Array) -> Array:
    """The start and end of each line that is not all settled characters."""
    spans = np.empty((len(data) // 2 + 1, 2), np.int64)
    found = start = at = 0
    point: Any = 0
    doubtful = False
    while at < len(data):
        before, point, at = point, np.int64(data[at]), at + 1
        if 0x20 <= point < 0x7F:
            continue
        if point == _NEWLINE:
            spans[found, 0], spans[found, 1] = start, at - 1
            found, start, doubtful = found + doubtful, at, False
            continue
        more = 1 if 0xC2 <= point < 0xE0 else 2 if 0xE0 <= point < 0xF0 else 0
        doubtful |= point >= 0x80 and not more
        point &= 0x3F >> more if more else 0x7F
        for _ in range(more):
            if data[at] >> 6 != 2:
                doubtful, point = True, 0
                break
            point, at = point << 6 | data[at] & 0x3F, at + 1
        tone = point - _FIRST_TONE
        sound = settled[1 + tone, before] if 0 <= tone < _TONES else settled[0, point]
        doubtful |= not sound or (more == 2 and point < 0x800)
    return spans[:found].copy()
