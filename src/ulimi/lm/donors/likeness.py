"""How well a respelt donor's words predict the target's, quickly enough to try tens of thousands of rules.

The measure is the likelihood of the target's words under a mixture of two letter n-gram models: the target's
own, cross-validated, and the donor's. So a rule gains only by supplying what the target's text lacks.

Only n-grams of the target matter. They are the states of an automaton, and counting the donor is counting its
visits to them, so a rule costs one walk through the words that it changes.
"""

import math
from collections.abc import Sequence

import numpy as np

from ulimi import ngram
from ulimi.jit import Array, kernel
from ulimi.ngram import BOS, EOS, UNK
from ulimi.ngram.vocabulary import CONTROLS

ORDER = 5
LONGEST_OUTPUT = 2
_FOLDS = 5
_DONOR_SHARE = 0.3
_STRENGTH = 8.0  # The donor's counts are smoothed with this many draws from the order below.


class Likeness:
    """The donor's letters lie end to end, each word closed by a space.

    Each has an output, at first itself.
    """

    def __init__(self, target: Sequence[str], donor: Sequence[str], weights: Array) -> None:
        self._ids = {letter: CONTROLS + index for index, letter in enumerate(sorted(set("".join(target))))}
        self._ids[" "] = EOS
        size, spelt = CONTROLS + len(self._ids), self._spell("".join(f"{word} " for word in target))
        moves, suffixes, contexts = _automaton(spelt, size)
        self._model = moves, suffixes, contexts, _states(moves, spelt), (1 - _DONOR_SHARE) * _own(spelt, size)

        self.letters = "".join(f"{word} " for word in donor)
        self._outputs = np.zeros((len(self.letters), LONGEST_OUTPUT), np.int32)
        self._outputs[:, 0] = self._spell(self.letters)
        ends = self._outputs[:, 0] == EOS
        self._words = ends.cumsum() - ends, np.append(0, np.flatnonzero(ends) + 1), weights.astype(np.float32)
        self._recount()

    def gain(self, positions: Array, output: str) -> float:
        """In nats, if the donor's letters at these positions, in rising order, became `output`."""
        visits = self._visits.copy()
        _revisit(visits, self._model[0], self._outputs, *self._words, positions, self._output(output), -1.0)
        return _likelihood(visits, *self._model[1:]) - self._nats

    def change(self, positions: Array, output: str) -> None:
        self._outputs[positions] = self._output(output)
        self._recount()

    def _recount(self) -> None:
        self._visits, ends = np.zeros(len(self._model[0]), np.float32), self._words[1][1:] - 1
        _revisit(self._visits, self._model[0], self._outputs, *self._words, ends, self._output(" "), 0.0)
        self._visits[BOS] += self._words[2].sum()
        self._nats = _likelihood(self._visits.copy(), *self._model[1:])

    def _spell(self, letters: str) -> Array:
        return np.array([self._ids.get(letter, UNK) for letter in letters], np.int32)

    def _output(self, letters: str) -> tuple[int, int]:
        first, second, *_ = *(self._ids.get(letter, UNK) for letter in letters), 0, 0
        return first, second


def _automaton(spelt: Array, size: int) -> tuple[Array, Array, Array]:
    """A state is the longest n-gram of the target that the letters so far end in. The last is the empty one.

    Returns each state's next state for each letter, its suffix, and its context.
    """
    levels = list(ngram.count(spelt, size, ORDER))
    firsts = np.cumsum([0, *(len(level.words) for level in levels)])
    below = [firsts[-1], *firsts[:-2]]
    suffixes = np.concatenate([level.suffixes + first for level, first in zip(levels, below, strict=True)])
    contexts = np.concatenate([level.contexts() + first for level, first in zip(levels, below, strict=True)])
    moves = np.tile(np.arange(size, dtype=np.int32), (firsts[-1] + 1, 1))
    for order in range(1, ORDER + 1):
        states = np.arange(firsts[order - 1], firsts[order])
        moves[states] = moves[suffixes[states]]
        if order < ORDER:
            longer = np.arange(firsts[order], firsts[order + 1])
            moves[contexts[longer], levels[order].words] = longer
    return moves, suffixes.astype(np.uint32), contexts.astype(np.uint32)


def _own(spelt: Array, size: int) -> Array:
    """Each letter's probability under a model of the other folds' words."""
    ends = spelt == EOS
    folds, own = (ends.cumsum() - ends) % _FOLDS, np.zeros(len(spelt))
    for fold in np.unique(folds):
        model = ngram.estimate(ngram.count(spelt[folds != fold], size, ORDER), ORDER)
        own[folds == fold] = 10 ** model.score(spelt[folds == fold])
    return own


@kernel()
def _states(moves: Array, spelt: Array) -> Array:
    states, state = np.empty(len(spelt), np.uint32), BOS
    for at, letter in enumerate(spelt):
        states[at] = moves[state, letter]
        state = BOS if letter == EOS else states[at]
    return states


@kernel()
def _revisit(
    visits: Array,
    moves: Array,
    outputs: Array,
    words: Array,
    starts: Array,
    weights: Array,
    positions: Array,
    output: tuple[int, int],
    old_sign: float,
) -> None:
    """Add the words' visits with `output` at `positions`, and `old_sign` times their visits without it."""
    index = 0
    while index < len(positions):
        word = words[positions[index]]
        old = new = BOS
        for at in range(starts[word], starts[word + 1]):
            changed = index < len(positions) and positions[index] == at
            index += changed
            for place in range(LONGEST_OUTPUT):
                was = outputs[at, place]
                now = output[place] if changed else was
                if was:
                    old = moves[old, was]
                    visits[old] += old_sign * weights[word]
                if now:
                    new = moves[new, now]
                    visits[new] += weights[word]


@kernel(error_model="numpy", fastmath=True)
def _likelihood(visits: Array, suffixes: Array, contexts: Array, states: Array, own: Array) -> float:
    for state in range(len(suffixes) - 1, -1, -1):  # A visit to an n-gram is one to all its suffixes.
        visits[suffixes[state]] += visits[state]
    probabilities = np.full(len(visits), 0.01, np.float32)
    for state in range(len(suffixes)):
        smoothed = visits[state] + np.float32(_STRENGTH) * probabilities[suffixes[state]]
        probabilities[state] = smoothed / (visits[contexts[state]] + np.float32(_STRENGTH))
    nats = 0.0
    for first in range(0, len(states), 16):  # One logarithm serves many letters.
        product = 1.0
        for at in range(first, min(first + 16, len(states))):
            product *= own[at] + _DONOR_SHARE * probabilities[states[at]]
        nats += math.log(product)
    return nats
