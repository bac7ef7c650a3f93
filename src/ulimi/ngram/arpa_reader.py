"""ARPA text as a back-off model."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ulimi.errors import UlimiError
from ulimi.jit import Array, kernel
from ulimi.ngram import trie
from ulimi.ngram.arpa_names import control_id, unescaped
from ulimi.ngram.model import NEVER, BackoffModel, Weights
from ulimi.ngram.vocabulary import BOS, CONTROLS, EOS, UNK, Vocabulary, cut_at_lines, split

MOST_ORDERS = 32
_HEADING = re.compile(rb"\n[ \t]*\\(data|end|\d{1,2}-grams:)\\?[ \t\r]*(?=\n)")
_COUNT = re.compile(rb"ngram[ \t]+(\d{1,2})[ \t]*=[ \t]*(\d{1,12})")
_MINUS, _PLUS, _POINT, _ZERO, _E, _I = b"-+.0ei"


class _Section(NamedTuple):
    rows: Array  # (n-grams, order)
    weights: Array  # (n-grams, 2): probability and back-off
    offsets: Array  # where each line begins in the file


@dataclass(frozen=True)
class _File:
    data: bytes
    path: Path

    def fault(self, offset: int, cause: str) -> UlimiError:
        line = self.data.count(b"\n", 0, offset)
        return UlimiError(f"{self.path}, line {line}: {cause}. Export or copy the ARPA file again.")

    def section(self, start: int, end: int, order: int, names: Vocabulary) -> _Section:
        """The unigrams' words are added to `names`."""
        parts = []
        for offset, block in cut_at_lines(self.data, start, end):
            starts, ends, hashes = split(block)
            fields, weights, bad = _parse(block, starts, ends, order)
            if bad >= 0:
                raise self.fault(offset + bad, f"this is not a log probability, {order} words and a back-off")
            words = (fields[:, None] + np.arange(order)).ravel()
            if order == 1:
                spans = zip((offset + starts[words]).tolist(), (offset + ends[words]).tolist(), strict=True)
                names.add([" ".join(self._word(low, high) for low, high in spans)])
            rows = names.find(block, starts[words], ends[words], hashes[words]).reshape(-1, order)
            parts.append((rows, weights, offset + starts[fields]))
        return _Section(*map(np.concatenate, zip(*parts, strict=True)))

    def _word(self, start: int, end: int) -> str:
        try:
            return self.data[start:end].decode()
        except UnicodeDecodeError:
            raise self.fault(start, "this word is not UTF-8, which a model must be in") from None


def parse_arpa(data: bytes, path: Path) -> tuple[BackoffModel, Vocabulary]:
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    file = _File(b"".join([b"\n", data.removeprefix(b"\xef\xbb\xbf"), b"\n"]), path)
    names, levels, backoffs = Vocabulary(), list[Weights](), np.zeros(1, np.float32)
    for order, (start, end, count) in enumerate(_outline(file), 1):
        rows, weights, offsets = file.section(start, end, order, names)
        if len(rows) != count:
            raise file.fault(
                start, f"this section has {len(rows):,} {order}-grams, and the header says {count:,}"
            )
        if order == 1:
            ids, vocabulary = _numbering(names, path)
        contexts = trie.nodes_of(levels, ids[rows[:, :-1]])
        keys = contexts.astype(np.int64) * len(vocabulary) + ids[rows[:, -1]]
        ranks = np.argsort(keys, kind="stable")
        for faulty, cause in (
            (offsets[(rows == UNK).any(1)], "a word here is not among the 1-grams"),
            (
                offsets[contexts == trie.MISSING],
                f"its first {order - 1} words are not among the {order - 1}-grams",
            ),
            (offsets[ranks[1:][np.diff(keys[ranks]) == 0]], "this n-gram is listed twice"),
        ):
            if len(faulty):
                raise file.fault(faulty.min(), cause)
        if order == 1:  # Every id is a unigram, `<unk>` too if the file has none.
            filled = np.tile(np.array([NEVER, 0], np.float32), (len(vocabulary), 1))
            filled[keys], keys = weights, np.arange(len(vocabulary))
            filled[BOS, 0], weights, ranks = NEVER, filled, keys
        contexts, words = np.divmod(keys[ranks], len(vocabulary))
        starts = trie.starts_of(contexts, len(backoffs))
        levels.append(Weights(starts, words.astype(np.int32), weights[ranks, 0], backoffs))
        backoffs = weights[ranks, 1]
    return BackoffModel(levels), vocabulary


def _outline(file: _File) -> list[tuple[int, int, int]]:
    """For each order, where its lines start and end, and how many the header promises."""
    headings = list(_HEADING.finditer(file.data))
    titles = [heading[1].decode() for heading in headings]
    if titles[:1] != ["data"]:
        raise UlimiError(
            f"{file.path} is not an ARPA file: it has no \\data\\ line. Give ARPA text, or it in gzip."
        )
    if "end" not in titles:
        raise UlimiError(f"{file.path} is cut short: it has no \\end\\ line. Export or copy it again.")
    counts = [int(count) for _, count in _COUNT.findall(file.data, headings[0].end(), headings[1].start())]
    expected = ["data", *(f"{order}-grams:" for order in range(1, len(counts) + 1)), "end"]
    if titles != expected or not 0 < len(counts) <= MOST_ORDERS:
        raise file.fault(
            headings[0].end(), f"the header must count each section, of which there are 1 to {MOST_ORDERS}"
        )
    spans = [(heading.end(), following.start() + 1) for heading, following in pairwise(headings[1:])]
    return [(*span, count) for span, count in zip(spans, counts, strict=True)]


def _numbering(names: Vocabulary, path: Path) -> tuple[Array, Vocabulary]:
    """Our id for each of the file's names, and our vocabulary."""
    listed = names.words()[CONTROLS:]
    controls = list(map(control_id, listed))
    if not {BOS, EOS} <= set(controls):
        raise UlimiError(f"{path} lacks <s> or </s>, so it cannot score lines. Train it with sentence marks.")
    ordinary = iter(range(CONTROLS, len(names)))
    ids = np.array([*range(CONTROLS), *(control or next(ordinary) for control in controls)], np.int32)
    return ids, Vocabulary.of(
        unescaped([name for name, one in zip(listed, controls, strict=True) if not one])
    )


@kernel()
def _parse(data: Array, starts: Array, ends: Array, order: int) -> tuple[Array, Array, int]:
    """The field of each line's first word, its weights, and the offset of the first bad line or -1."""
    fields, weights = np.empty(len(starts), np.int64), np.zeros((len(starts), 2), np.float32)
    lines = first = 0
    for index in range(len(starts)):
        if starts[index] < ends[index]:
            continue
        if index > first:
            weights[lines, 0] = _number(data, starts[first], ends[first])
            if index - first == order + 2:
                weights[lines, 1] = _number(data, starts[index - 1], ends[index - 1])
            if not (
                0 < index - first - order < 3 and weights[lines, 0] < 1e-4 and weights[lines, 1] < -NEVER
            ):
                return fields, weights, starts[first]
            fields[lines], lines = first + 1, lines + 1
        first = index + 1
    return fields[:lines].copy(), weights[:lines].copy(), -1


@kernel()
def _number(data: Array, start: int, end: int) -> float:
    """A decimal such as -1.5e-3, no lower than `NEVER`; NaN for anything else."""
    sign = -1.0 if data[start] == _MINUS else 1.0
    start += data[start] == _MINUS or data[start] == _PLUS
    if sign < 0 and end - start == 3 and data[start] | 32 == _I:  # -inf
        return NEVER
    value, scale, digits, exponent, turn = 0.0, 0.0, 0, 0.0, 0.0
    for at in range(start, end):
        digit = np.int64(data[at]) - _ZERO
        if 0 <= digit < 10 and turn:
            exponent = 10 * exponent + digit
        elif 0 <= digit < 10:
            value, scale, digits = 10 * value + digit, 10 * scale, digits + 1
        elif data[at] == _POINT and not scale and not turn:
            scale = 1.0
        elif data[at] | 32 == _E and not turn:
            turn = 1.0
        elif (data[at] == _MINUS or data[at] == _PLUS) and data[at - 1] | 32 == _E:
            turn = -1.0 if data[at] == _MINUS else 1.0
        else:
            return np.nan
    value = sign * value / max(scale, 1.0) * (10.0 ** (turn * exponent) if turn else 1.0)
    return np.nan if not digits else NEVER if value < NEVER else value
