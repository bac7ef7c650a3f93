"""A back-off model as ARPA text."""

from collections.abc import Iterator, Sequence

import numpy as np

from ulimi.jit import Array, lazy_kernel
from ulimi.ngram import trie
from ulimi.ngram.model import BackoffModel
from ulimi.ngram.vocabulary import PAD

_LINES_AT_ONCE = 1 << 17
_FEW_NUMBERS = 10_000  # Not worth starting Numba for.
_PLACES = 6
_NUMBER_BYTES = 24
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def arpa_chunks(model: BackoffModel, names: Sequence[str]) -> Iterator[bytes]:
    """`names` has one for each id. KenLM reads no model below order 2, so one of order 1 gets no bigrams."""
    spelt = [name.encode() for name in names]
    letters, bounds = np.frombuffer(b"".join(spelt), np.uint8), np.cumsum([0, *map(len, spelt)])
    counts = [model.size - 1, *(len(level.words) for level in model.levels[1:]), *[0] * (model.order == 1)]
    yield "".join(["\\data\\\n", *(f"ngram {n}={count}\n" for n, count in enumerate(counts, 1))]).encode()
    for order, count in enumerate(counts, 1):
        yield f"\n\\{order}-grams:\n".encode()
        first = PAD + 1 if order == 1 else 0
        for start in range(first, first + count, _LINES_AT_ONCE):
            nodes = np.arange(start, min(start + _LINES_AT_ONCE, first + count))
            rows, weights = (
                trie.rows_of(model.levels[:order], nodes),
                [model.levels[order - 1].probabilities[nodes]],
            )
            if order < model.order:
                weights.append(model.levels[order].backoffs[nodes])
            room = (bounds[rows + 1] - bounds[rows] + 1).sum() + 2 * _NUMBER_BYTES * len(rows)
            yield _lines(rows, np.stack(weights, 1), letters, bounds, room).tobytes()
    yield b"\n\\end\\\n"


def number_lines(numbers: Array) -> str:
    """A line for each, as weights are written: several times as fast as Python's formatting."""
    if len(numbers) < _FEW_NUMBERS:
        return "".join(f"{number:.{_PLACES}f}\n" for number in numbers.tolist())
    no_words, no_letters = np.zeros((len(numbers), 0), np.int32), np.zeros(0, np.uint8)
    return (
        _lines(no_words, numbers[:, None], no_letters, np.zeros(1, int), _NUMBER_BYTES * len(numbers))
        .tobytes()
        .decode()
    )


@lazy_kernel()
def _lines(rows: Array, weights: Array, letters: Array, bounds: Array, room: int) -> Array:
    out, end = np.empty(room, np.uint8), 0
    for row in range(len(rows)):
        for column in range(weights.shape[1]):
            scaled = round(abs(np.float64(weights[row, column])) * 10**_PLACES)
            if scaled and weights[row, column] < 0:
                out[end], end = _MINUS, end + 1
            length = _PLACES + 2 if scaled else 1
            while scaled and scaled >= 10 ** (length - 1):
                length += 1
            for place in range(length):
                point = place == _PLACES
                out[end + length - 1 - place] = _POINT if point else _ZERO + scaled % 10
                scaled = scaled if point else scaled // 10
            end += length
            for position in range(0 if column else rows.shape[1]):
                out[end], end = _SPACE if position else _TAB, end + 1
                for at in range(bounds[rows[row, position]], bounds[rows[row, position] + 1]):
                    out[end], end = letters[at], end + 1
            out[end], end = _NEWLINE if column == weights.shape[1] - 1 else _TAB, end + 1
    return out[:end]
