"""Back-translation phrase by phrase, with no network.

A backward network that knows only a small corpus writes fluent sentences about that corpus, whatever it is
given, and so teaches the forward one to ignore its source. A gloss is clumsy, but follows what is there.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import regex

from ulimi import segment, text
from ulimi.jit import Array
from ulimi.lexicon import Sequences
from ulimi.lexicon.alignment import MOST_CELLS
from ulimi.lexicon.phrases import Phrases
from ulimi.lexicon.sequences import number
from ulimi.mt import kinship, slots
from ulimi.segment.base import GRAPHEME
from ulimi.text import Pairs

UNITS = 6000
WEAKEST_LINK = 0.03
NEARNESS = 4.0  # How fast a link weakens with its distance from the diagonal.
# The commonest source words are grammar. Unless one has a firm link, it goes with the word after it.
FUNCTION_WORDS = 40
FIRM_LINK = 0.15
SHORTEST_STAND_IN = 4  # letters
LETTERS_IN_A_CELL = 18  # Those of a source word times those of a target unit.

_TOKEN = regex.compile(r"[\p{L}\p{M}]+(?:['’]\p{Ll}+)?|\d+|\S")
# A capital inside a sentence, a loan after its prefix (i-computer), a number, or a sign.
_COPIED = regex.compile(
    r"(?P<word>\p{Lu}(?<=\p{L}.+?)[\p{L}\p{M}]+|(?<=-)(?<=\b\p{L}{1,3}-)\p{L}[\p{L}\p{M}]{2,})"
    r"|\d+(?:[.,:]\d+)*|[^\p{L}\p{M}\s\d'’-]"
)


class Glosser:
    """Writes a source for a target sentence, from what its phrases were aligned with in `pairs`."""

    def __init__(self, pairs: Pairs, threads: int | None = None) -> None:
        cells = sum(map(int.__mul__, map(len, pairs.source), map(len, pairs.target))) // LETTERS_IN_A_CELL
        pairs = pairs.spaced(len(pairs) // (1 + cells // MOST_CELLS))
        self.language, self.sightings = pairs.target_language, Counter(slots.words(pairs.target))
        targets = [text.lower(line, self.language) for line in pairs.target]
        self.segmenter = segment.learn(targets, size=UNITS, threads=threads)
        target = Sequences.of_rows(self.segmenter.encode(targets), len(self.segmenter))
        self.phrases = Phrases(target)

        # A first word has its capital from its place.
        spelt = [
            _TOKEN.findall(text.lower(line[:1], pairs.source_language) + line[1:]) for line in pairs.source
        ]
        source, vocabulary = number([word.lower() for word in line] for line in spelt)
        self.words = [word for line in spelt for word in line]
        counts, is_word = source.counts, np.array([word[0].isalpha() for word in vocabulary])
        self.rare = [GRAPHEME.findall(vocabulary[word]) for word in np.flatnonzero(is_word & (counts == 1))]

        grammar = np.isin(source.ids, np.argsort(-counts, kind="stable")[:FUNCTION_WORDS])
        owners = _owners(source, target, is_word[source.ids], grammar)
        # The unit at a place in the targets accounts for the words `owned[starts[place]:starts[place + 1]]`.
        order = np.argsort(owners, kind="stable")
        self.owned: list[int] = order.tolist()
        self.starts: list[int] = np.searchsorted(owners[order], np.arange(len(target.ids) + 1)).tolist()
        self.meaningful: list[bool] = np.isin(np.arange(len(target.ids)), owners[~grammar]).tolist()

    def gloss(self, sentences: Sequence[str], seed: int) -> list[str]:
        """A phrase is rendered as at one of its places, drawn at random, so glosses vary as text does."""
        chance, cut, glosses = random.Random(seed), list(map(self._stretches, sentences)), []
        met = list({word for stretches in cut for words, _ in stretches for word in words})
        units = dict(zip(met, self.segmenter.encode(met), strict=True))
        for stretches in cut:
            said = [
                one for words, copied in stretches for one in self._rendered(words, units, chance) + copied
            ]
            line = text.detokenise(" ".join(word for before, word in pairwise(["", *said]) if word != before))
            glosses.append(line[:1].upper() + line[1:])
        return glosses

    def _stretches(self, sentence: str) -> list[tuple[list[str], list[str]]]:
        """Runs of words to render, each with what is copied after it."""
        stretches, at = [], 0
        for found in _COPIED.finditer(sentence):
            if not found["word"] or self.sightings[found[0].lower()] <= slots.RARE:
                stretches.append((sentence[at : found.start()], [found[0]]))
                at = found.end()
        stretches.append((sentence[at:], []))
        return [(text.lower(words, self.language).split(), copied) for words, copied in stretches]

    def _rendered(self, words: list[str], units: Mapping[str, list[int]], chance: random.Random) -> list[str]:
        said, meaningful = list[list[str]](), list[bool]()  # For each unit.
        for place, length in self.phrases.cover([unit for word in words for unit in units[word]], chance):
            start, end = (0, 0) if place is None else (place, place + length)
            owned = sorted(self.owned[self.starts[start] : self.starts[end]])
            said += [[self.words[word] for word in owned], *([] for _ in range(length - 1))]
            meaningful += self.meaningful[start:end] or [False]
        end = 0
        for word in words:
            start, end = end, end + len(units[word])
            rare = len(word) >= SHORTEST_STAND_IN and self.sightings[word] <= slots.RARE
            # In use, it is a source word that the model does not know that will call for such a word.
            if rare and self.rare and not any(meaningful[start:end]):
                head, tail = chance.choices(self.rare, k=2)
                said[end - 1].append("".join(head[: len(head) // 2] + tail[len(tail) // 2 :]))
        return [word for unit in said for word in unit]


def _owners(source: Sequences, target: Sequences, is_word: Array, grammar: Array) -> Array:
    """For each source word, the place of the target unit that accounts for it, or -1."""
    links = kinship.links(source, target, WEAKEST_LINK)
    partners, strengths = np.full(len(source.ids), -1), np.zeros(len(source.ids))
    for words, units in zip(*(pairwise(side.starts.tolist()) for side in (source, target)), strict=True):
        own, other = slice(*words), slice(*units)
        rows, columns = source.ids[own], target.ids[other]
        if len(rows) and len(columns):
            block = links[rows.repeat(len(columns)), np.tile(columns, len(rows))].reshape(len(rows), -1)
            distance = np.abs(source.places[own, None] - target.places[other])
            best = (block * np.exp(-NEARNESS * distance)).argmax(axis=1)
            partners[own], strengths[own] = other.start + best, block[np.arange(len(best)), best]
    owners = np.where(strengths > 0, partners, -1).tolist()
    ends, leads = set(source.starts.tolist()), is_word.tolist()
    for place in np.flatnonzero(is_word & grammar & (strengths < FIRM_LINK))[::-1].tolist():
        owners[place] = owners[place + 1] if place + 1 not in ends and leads[place + 1] else -1
    return np.array(owners)
