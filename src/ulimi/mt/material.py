"""From a user's pairs to the text that a translator trains on and is checked against."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ulimi import corpus, text
from ulimi.corpus import Cleaned, CleanSettings
from ulimi.errors import UlimiError
from ulimi.text import Pairs

logger = logging.getLogger(__name__)

FEWEST_PAIRS = 10
HELD_OUT_SHARE = 0.05
DEV_PAIRS = 400  # Enough to rank a run's own checkpoints, and about a second to translate.


@dataclass(frozen=True)
class Material:
    train: Pairs
    dev: Pairs
    cleaned: Cleaned
    dev_held_out: bool


def prepare(
    pairs: Pairs, dev: Pairs | None, exclude: Sequence[str], settings: CleanSettings, seed: int
) -> Material:
    """Clean and detokenise `pairs`, and keep dev out of them. At most `DEV_PAIRS` pairs serve as dev."""
    cleaned = corpus.clean_pairs(
        pairs, exclude=[*exclude, *(dev.source + dev.target if dev else [])], settings=settings
    )
    logger.info(cleaned.summary())
    train = _ordinary(pairs, cleaned.source, cleaned.target)
    if len(train) < FEWEST_PAIRS:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in cleaned.counts.items()) or "none"
        raise UlimiError(
            f"Only {len(train)} of {len(pairs):,} pairs can be trained on (dropped: {reasons}), and a "
            f"translator needs at least {FEWEST_PAIRS}. "
            "Give more pairs, keep --dev apart from them, or try --no-clean."
        )
    if dev is None:
        count = max(1, min(DEV_PAIRS, round(HELD_OUT_SHARE * len(train))))
        kept, held = corpus.hold_out(train.source, count, seed)
        if not held:
            raise UlimiError("Every pair has the same source sentence. Check the files' order and columns.")
        logger.info(f"Held out {len(held):,} pairs as dev.")
        held_targets = {text.match_key(train.target[row]) for row in held}
        kept = [row for row in kept if text.match_key(train.target[row]) not in held_targets] or kept
        return Material(_rows(train, kept), _rows(train, held), cleaned, True)

    usable = [row for row in range(len(dev)) if dev.source[row].strip() and dev.target[row].strip()]
    if not usable:
        raise UlimiError("No --dev pair has text on both sides. Check the files.")
    count = min(DEV_PAIRS, len(usable))
    if count < len(usable):
        logger.info(f"Dev checks use {count:,} of the {len(usable):,} dev pairs, evenly spaced.")
    sample = _rows(dev, [usable[index * len(usable) // count] for index in range(count)])
    return Material(train, _ordinary(pairs, sample.source, sample.target), cleaned, False)


def _ordinary(languages: Pairs, *sides: list[str]) -> Pairs:
    source, target = (
        [
            text.normalise(line)
            for line in (map(text.detokenise, side) if text.looks_tokenised(side) else side)
        ]
        for side in sides
    )
    return Pairs(source, target, languages.source_language, languages.target_language)


def _rows(pairs: Pairs, rows: Sequence[int]) -> Pairs:
    source, target = ([side[row] for row in rows] for side in (pairs.source, pairs.target))
    return replace(pairs, source=source, target=target, parts=[])
