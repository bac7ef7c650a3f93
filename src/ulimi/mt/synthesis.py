"""Synthetic pairs: sentences translated in shards that survive an interruption, then filtered."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

from ulimi import corpus, store
from ulimi.corpus import UNFILTERED, CleanSettings
from ulimi.mt.engine import Search
from ulimi.mt.glossing import Glosser
from ulimi.mt.monolingual import Monolingual
from ulimi.mt.translator import Translator
from ulimi.text import Direction, Pairs

logger = logging.getLogger(__name__)

# The first is small, since a slow model may have little time. Larger ones fill CTranslate2's batches.
SHARD_SIZES = (100, 400, 1500, 3000)
_BY_LENGTH_RATIO_AND_REPETITION = ("max_words", "drop_uneven_lengths", "max_repeated_share")
FILTER = CleanSettings.of(
    {key: one for key, one in UNFILTERED.items() if key not in _BY_LENGTH_RATIO_AND_REPETITION}
)

# From a direction, some of its targets and a seed, to their sources.
Writer = Callable[[Direction, Sequence[str], int], list[str]]


@dataclass(frozen=True)
class Shard:
    direction: Direction  # Of the model that will learn from it, so `sentences` are its targets.
    sentences: Sequence[str]

    def translated(self, path: Path, writers: Sequence[Writer], seed: int) -> list[str]:
        """The writers take the sentences in turn."""
        if not path.exists():
            lines = list(self.sentences)
            for turn, write in enumerate(writers):
                own = slice(turn, None, len(writers))
                lines[own] = write(self.direction, lines[own], seed)
            path.parent.mkdir(exist_ok=True)
            with store.atomic_write(path) as file:
                file.write(json.dumps(lines, ensure_ascii=False).encode())
        return json.loads(path.read_bytes())


def by_network(opening: Callable[[], Translator], method: str) -> Writer:
    """The translator is opened only if a shard is still to do."""
    opened = cache(opening)

    def write(direction: Direction, sentences: Sequence[str], seed: int) -> list[str]:
        search = Search(
            beam=5 if method == "beam" else 1, temperature=1.0 if method == "sample" else None, seed=seed
        )
        return opened().translate(sentences, search, source=direction.target, to=direction.source)

    return write


def by_glosses(real: Sequence[Pairs], threads: int | None) -> Writer:
    corpora = {Direction.of(pairs): pairs for pairs in real}
    glosser = cache(lambda direction: Glosser(corpora[direction], threads))
    return lambda direction, sentences, seed: glosser(direction).gloss(sentences, seed)


def shards(sentences: Monolingual, directions: Sequence[Direction]) -> Iterator[Shard]:
    """The directions take turns. Those with one target language share out its text."""
    queues = []
    for direction in directions:
        alike = [one for one in directions if one.target == direction.target]
        own = sentences.get(direction.target, [])[alike.index(direction) :: len(alike)]
        queues.append([Shard(direction, part) for part in _cut(own)])
    return (shard for turn in zip_longest(*queues) for shard in turn if shard)


def filtered(made: Sequence[tuple[Shard, list[str]]]) -> list[Pairs]:
    """For each direction, the pairs of a likely length and ratio that do not repeat themselves."""
    found = []
    for direction in dict.fromkeys(shard.direction for shard, _ in made):
        own = [(shard.sentences, lines) for shard, lines in made if shard.direction == direction]
        targets, sources = ([line for shard in own for line in shard[side]] for side in (0, 1))
        cleaned = corpus.clean_pairs(Pairs(sources, targets, *direction), settings=FILTER)
        logger.info(f"Synthetic pairs, {direction}: {cleaned.summary()}")
        if cleaned.source:
            found.append(Pairs(cleaned.source, cleaned.target, *direction))
    return found


def _cut(sentences: Sequence[str]) -> Iterator[Sequence[str]]:
    at, sizes = 0, iter(SHARD_SIZES)
    while at < len(sentences):
        size = next(sizes, SHARD_SIZES[-1])
        yield sentences[at : at + size]
        at += size
