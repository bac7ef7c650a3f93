"""Cleaning text in memory: repair, split articles, filter."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus import articles, filters
from ulimi.corpus.measures import Keys, Measures, measure
from ulimi.corpus.repair import repair
from ulimi.corpus.report import Cleaned, Dropped, Stretch, origins
from ulimi.corpus.settings import CleanSettings
from ulimi.corpus.verdicts import Verdicts, judge
from ulimi.text import Pairs, Part, as_line


def clean_pairs(
    pairs: Pairs, *, exclude: Iterable[str] = (), settings: CleanSettings | None = None
) -> Cleaned:
    """Repair and filter pairs. One is dropped if either side matches a line of `exclude`."""
    languages = [pairs.source_language, pairs.target_language]
    return screen([pairs.source, pairs.target], languages, exclude, settings or CleanSettings()).report(
        pairs.parts
    )


@dataclass(frozen=True)
class Screening:
    """Every row and what became of it."""

    read: Sequence[Sequence[str]]
    repairs: dict[str, set[int]]
    # From here on, each sentence of a split article is a row.
    sides: list[list[str]]
    rows: NDArray[np.intp]
    measures: list[Measures]
    verdicts: Verdicts

    def report(self, parts: Sequence[Part]) -> Cleaned:
        kept = self.verdicts.kept
        reasons = np.empty(len(kept), object)
        for reason, rows in self.verdicts.dropped.items():
            reasons[rows] = reason
        gone = np.flatnonzero(~kept)
        pieces = np.bincount(self.rows)
        # Only a sentence of an article has no line of its own to show.
        texts = [[side[row] for row in self.rows[gone].tolist()] for side in self.read]
        for place in np.flatnonzero(pieces[self.rows[gone]] > 1):
            for shown, side in zip(texts, self.sides, strict=True):
                shown[place] = side[gone[place]]
        notes = []
        if split := np.count_nonzero(pieces > 1):
            notes.append(f"Split {split:,} long lines into {pieces[pieces > 1].sum():,} sentences.")
        return Cleaned(
            sides=[list(compress(side, kept.tolist())) for side in self.sides],
            rows=self.rows[kept],
            read=len(self.read[0]),
            dropped=Dropped(*origins(parts, self.rows[gone]), reasons[gone].tolist(), texts),
            repairs={name: len(rows) for name, rows in self.repairs.items()},
            stretches=self.stretches(parts),
            notes=notes + self.verdicts.notes,
        )

    def stretches(self, parts: Sequence[Part]) -> list[Stretch]:
        found = []
        for first, last in self.verdicts.stretches:
            files, lines = origins(parts, self.rows[first : last + 1])
            for file in dict.fromkeys(files):
                start = files.index(file)
                found.append(Stretch(file, lines[start], lines[start + files.count(file) - 1]))
        return found


def screen(
    read: Sequence[Sequence[str]],
    languages: Sequence[str | None],
    exclude: Iterable[str],
    settings: CleanSettings,
) -> Screening:
    repaired = repair(read, settings, languages)
    sides, rows = repaired.sides, np.arange(len(read[0]))
    measures = _measures(sides, settings)
    forbidden = _forbidden_keys(list(map(as_line, exclude)), settings)
    excluded = _matches(measures, forbidden)
    if len(forbidden) and repaired.rows:
        changed = sorted(set().union(*repaired.rows.values()))
        excluded[changed] |= _matches([measure([side[row] for row in changed]) for side in read], forbidden)
    if settings.split_articles:
        longest = np.maximum.reduce([filters.word_count(side) for side in measures])
        too_long = np.flatnonzero(longest > min(articles.ARTICLE_WORDS, settings.max_words or np.inf))
        sides, rows = articles.split_articles(sides, too_long, languages)
        if len(rows) > len(excluded):
            measures = _measures(sides, settings)
            excluded = excluded[rows] | _matches(measures, forbidden)
    return Screening(read, repaired.rows, sides, rows, measures, judge(sides, measures, excluded, settings))


def _measures(sides: list[list[str]], settings: CleanSettings) -> list[Measures]:
    with ThreadPoolExecutor() as threads:
        return list(threads.map(partial(measure, find_repeats=settings.max_repeated_share < 1), sides))


def _forbidden_keys(lines: list[str], settings: CleanSettings) -> Keys:
    """Excluded lines as they are, as repaired, and by sentence if they are articles."""
    repaired = repair([lines], settings, [None]).sides[0]
    long = (line for line in repaired if line.count(" ") >= articles.ARTICLE_WORDS)
    sentences = [sentence for line in long for sentence in articles.sentences(line, None)]
    return measure(list({*lines, *repaired, *sentences})).keys


def _matches(measures: list[Measures], keys: Keys) -> NDArray[np.bool_]:
    return np.logical_or.reduce([np.isin(side.keys, keys) for side in measures])
