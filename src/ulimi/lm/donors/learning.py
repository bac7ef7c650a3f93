"""Learning respelling rules from two word lists, with no word pairs and no knowledge of either language.

The search is greedy: it keeps taking the rule that most helps the donor's words to predict the target's.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ulimi import text
from ulimi.jit import Array
from ulimi.lm.donors.likeness import Likeness
from ulimi.lm.donors.rules import LONGEST_WORD, Rule, Rules, escaped

TARGET_WORDS, DONOR_WORDS = 2000, 12_000
FEWEST_WORDS = 20
LETTERS, DIGRAPHS = 50, 60  # The commonest of each are tried.
FEWEST_PLACES, MOST_CONTEXTS = 20, 600
# The least gain in nats. Among so many candidates, some gain several by luck.
LETTER_GAIN, CONTEXT_GAIN = 4.0, 8.0
_EDGE = "#"


class Site(NamedTuple):
    """A letter of the donor, anywhere, beside another, or between one and an edge, written as in a rule."""

    letter: str
    before: str = ""
    after: str = ""


def learn_rules(
    target: Sequence[str], donor: Sequence[str], languages: tuple[str | None, str | None]
) -> Rules:
    """From the lines of each.

    `languages`, the target's and the donor's, only decide how to lower the case.
    """
    lowercase = _capitals(target) < 0.1 * _capitals(donor)
    ours, theirs = (
        _words(lines, language) for lines, language in zip((target, donor), languages, strict=True)
    )
    if min(len(ours), len(theirs)) < FEWEST_WORDS:
        return Rules((), lowercase)
    words = list(ours)[:: math.ceil(len(ours) / TARGET_WORDS)]
    donated, counts = zip(*theirs.most_common(DONOR_WORDS), strict=True)
    search = _Search(Likeness(words, donated, 1 + np.log(counts)))

    letters = [letter for letter, _ in Counter("".join(words)).most_common(LETTERS)]
    pairs = Counter(first + second for word in words for first, second in pairwise(word))
    digraphs = [pair for pair, _ in pairs.most_common() if pair.isalpha()][:DIGRAPHS]
    everywhere = [site for site in search.sites if not site.before + site.after][:LETTERS]
    in_context = [site for site in search.sites if site.before + site.after][:MOST_CONTEXTS]
    # One rule can be of use only once another has been found, as `ş -> sh` after `ı -> i`.
    while search.sweep(everywhere, ["", *letters, *digraphs], LETTER_GAIN):
        pass
    search.sweep(in_context, list(dict.fromkeys(["", *letters, *search.found.values()])), CONTEXT_GAIN)
    search.sweep(everywhere, ["", *letters, *digraphs], LETTER_GAIN)
    return Rules(list(_written(search.found)), lowercase)


class _Search:
    def __init__(self, likeness: Likeness) -> None:
        self.likeness, self.sites = likeness, _sites(likeness.letters)
        self.found: dict[Site, str] = {}  # in the order of finding
        self._in_context = np.zeros(len(likeness.letters), bool)

    def sweep(self, sites: Iterable[Site], outputs: Sequence[str], least: float) -> bool:
        """Take the best rules first.

        A gain is measured again when its turn comes, since others have eaten it.
        """
        queue, took = [], False
        for site in sites:
            places = self._places(site)
            # A letter becomes letters and a sign becomes a sign: anything else is luck.
            fitting = [one for one in outputs if not one or one.isalpha() == site.letter.isalpha()]
            gains = ((self.likeness.gain(places, output), output) for output in fitting)
            queue += [(-gain, site, output) for gain, output in gains if gain > least]
        heapq.heapify(queue)
        while queue:
            _, site, output = heapq.heappop(queue)
            gain = self.likeness.gain(self._places(site), output)
            if gain > least and queue and gain < -queue[0][0]:
                heapq.heappush(queue, (-gain, site, output))
            elif gain > least:
                self.likeness.change(self._places(site), output)
                self._in_context[self.sites[site]] |= bool(site.before + site.after)
                self.found.pop(site, None)
                self.found[site], took = output, True
        return took

    def _places(self, site: Site) -> Array:
        """A rule with no context yields to those with one."""
        places = self.sites[site]
        return places if site.before + site.after else places[~self._in_context[places]]


def _capitals(lines: Sequence[str]) -> float:
    return sum(line != line.lower() for line in lines) / len(lines)


def _words(lines: Sequence[str], language: str | None) -> Counter[str]:
    return Counter(
        word for word in text.lower(" ".join(lines), language).split() if len(word) <= LONGEST_WORD
    )


def _sites(letters: str) -> dict[Site, Array]:
    """Where each site occurs, the commonest first."""
    written = {letter: escaped(letter) for letter in set(letters)}
    beside = {letter: letter if letter.isalpha() else _EDGE for letter in written}
    places = defaultdict(list)
    for at, letter in enumerate(letters):
        if letter != " " and not letter.isdigit():
            before, after = beside[letters[at - 1]], beside[letters[at + 1]]
            for context in [
                ("", ""),
                (before, ""),
                ("", after),
                *[(before, after)] * (_EDGE in (before, after)),
            ]:
                places[Site(written[letter], *context)].append(at)
    common = sorted(
        (site for site in places if len(places[site]) >= FEWEST_PLACES), key=lambda site: -len(places[site])
    )
    return {site: np.array(places[site]) for site in common}


def _written(found: dict[Site, str]) -> Iterator[Rule]:
    """A letter's rules together, the latest first, as it overrides the others; neighbours are merged."""
    latest_first = list(found)[::-1]
    order = sorted(latest_first, key=lambda site: (site.letter, not site.before + site.after))

    def kind(site: Site) -> tuple[str, str, bool, bool, bool]:
        return site.letter, escaped(found[site]), bool(site.before), bool(site.after), _EDGE in site[1:]

    for (letter, output, before, after, _), sites in groupby(order, kind):
        if before and after:
            yield from (Rule(letter, output, site.before, site.after) for site in sites)
            continue
        context = "".join(sorted(site.before + site.after for site in sites))
        context = f"[{context}]" if len(context) > 1 else context
        if context or output != letter:
            yield Rule(letter, output, context * before, context * after)
