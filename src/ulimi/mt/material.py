"""From a user's pairs to the text that a translator trains on and is checked against."""

import itertools
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ulimi import corpus, text
from ulimi.corpus import Cleaned, CleanSettings
from ulimi.corpus.report import REJECTED_FILE, Dropped
from ulimi.errors import UlimiError
from ulimi.mt.lesson import Lesson
from ulimi.text import Direction, Pairs, Part

logger = logging.getLogger(__name__)

FEWEST_PAIRS = 10
HELD_OUT_SHARE = 0.05
DEV_PAIRS = 400  # Enough to rank a run's own checkpoints, and about a second to translate.
FEWEST_DEV_PAIRS = 100  # For each of many directions.


@dataclass(frozen=True)
class Material:
    lesson: Lesson
    cleaned: Sequence[Cleaned]

    def write(self, folder: Path) -> dict[str, Any]:
        """Write what cleaning dropped, and return its counts for the manifest."""
        all_dropped = Dropped([], [], [], [[], []])
        for part in (one.dropped for one in self.cleaned):
            columns: Iterable[list[list[Any]]] = (
                [one.files, one.lines, one.reasons, *one.sides] for one in (all_dropped, part)
            )
            for whole, more in zip(*columns, strict=True):
                whole += more
        all_dropped.write(folder / REJECTED_FILE)
        reports = [one.as_dict() for one in self.cleaned]
        return {"cleaning": reports if reports[1:] else reports[0]}


def prepare(
    corpora: Sequence[Pairs],
    devs: Sequence[Pairs],
    exclude: Sequence[str],
    settings: CleanSettings,
    seed: int,
) -> Material:
    """Clean and detokenise each direction, and keep every direction's dev out of them all."""
    corpora, given = _with_short_names(corpora), _matched(corpora, devs)
    forbidden = [*exclude, *(line for dev in devs for line in dev.source + dev.target)]
    most = max(DEV_PAIRS // len(corpora), FEWEST_DEV_PAIRS)
    cleaned, real, checks = [], [], []
    for pairs, dev in zip(corpora, given, strict=True):
        cleaned.append(corpus.clean_pairs(pairs, exclude=forbidden, settings=settings))
        logger.info((f"{Direction.of(pairs)}: " if corpora[1:] else "") + cleaned[-1].summary())
        train = _usable(pairs, cleaned[-1])
        train, dev = _hold_out(train, most, seed) if dev is None else (train, _sample(pairs, dev, most))
        real.append(train)
        checks.append(dev)
    if None in given:
        held = corpus.line_hashes([line for dev in checks for line in dev.source + dev.target])
        real = [_without(train, held) for train in real]
    return Material(Lesson(real, checks, None in given), cleaned)


def ordinary(lines: list[str]) -> list[str]:
    return [
        text.normalise(line)
        for line in (map(text.detokenise, lines) if text.looks_tokenised(lines) else lines)
    ]


def is_detokenised(lines: Sequence[str]) -> bool:
    """False for a language that spaces its punctuation, as French does."""
    return bool(np.mean([text.detokenise(line) != line for line in lines[:2000]]) < 0.05)


def _with_short_names(corpora: Sequence[Pairs]) -> list[Pairs]:
    """A model is passed around, so it names each file by no more of its path than tells them apart."""
    paths = {path for pairs in corpora for part in pairs.parts for path in part.paths}
    depth = next(
        depth for depth in itertools.count(1) if len({path.parts[-depth:] for path in paths}) == len(paths)
    )

    def shortened(part: Part) -> Part:
        return replace(part, paths=tuple(Path(*path.parts[-depth:]) for path in part.paths))

    return [replace(pairs, parts=list(map(shortened, pairs.parts))) for pairs in corpora]


def _matched(corpora: Sequence[Pairs], devs: Sequence[Pairs]) -> list[Pairs | None]:
    given: list[Pairs | None] = [None] * len(corpora)
    for dev in devs:
        places = [
            place for place, pairs in enumerate(corpora) if Direction.of(pairs).fits(*Direction.of(dev))
        ]
        if len(places) != 1:
            trained = ", ".join(str(Direction.of(pairs)) for pairs in corpora)
            raise UlimiError(
                f"--dev is from {Direction.of(dev)}, and the training pairs are from {trained}. "
                "Check its files' names and order."
            )
        given[places[0]] = dev
    return given


def _usable(pairs: Pairs, cleaned: Cleaned) -> Pairs:
    train = Pairs(ordinary(cleaned.source), ordinary(cleaned.target), *Direction.of(pairs))
    if len(train) < FEWEST_PAIRS:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in cleaned.counts.items()) or "none"
        raise UlimiError(
            f"Only {len(train)} of {len(pairs):,} pairs can be trained on (dropped: {reasons}), and a "
            f"translator needs at least {FEWEST_PAIRS}. "
            "Give more pairs, keep --dev apart from them, or try --no-clean."
        )
    return train


def _hold_out(train: Pairs, most: int, seed: int) -> tuple[Pairs, Pairs]:
    count = max(1, min(most, round(HELD_OUT_SHARE * len(train))))
    kept, held = corpus.hold_out(train.source, count, seed)
    if not held:
        raise UlimiError("Every pair has the same source sentence. Check the files' order and columns.")
    logger.info(f"Held out {len(held):,} pairs as dev.")
    return train.rows(kept), train.rows(held)


def _sample(languages: Pairs, dev: Pairs, most: int) -> Pairs:
    usable = [row for row in range(len(dev)) if dev.source[row].strip() and dev.target[row].strip()]
    if not usable:
        raise UlimiError("No --dev pair has text on both sides. Check the files.")
    if most < len(usable):
        logger.info(f"Dev checks use {most:,} of the {len(usable):,} dev pairs, evenly spaced.")
    sample = dev.rows(usable).spaced(most)
    return Pairs(ordinary(sample.source), ordinary(sample.target), *Direction.of(languages))


def _without(train: Pairs, hashes: np.ndarray[Any, Any]) -> Pairs:
    met = np.any([np.isin(corpus.line_hashes(side), hashes) for side in (train.source, train.target)], axis=0)
    return train if met.all() else train.rows(np.flatnonzero(~met).tolist())
