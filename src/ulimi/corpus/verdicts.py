"""Running the filters in order. A row is dropped for the first reason that holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus import filters
from ulimi.corpus.filters import LengthRatio, Mask
from ulimi.corpus.keys import first_rows
from ulimi.corpus.measures import Keys, Measures
from ulimi.corpus.settings import CleanSettings

Sides = Sequence[Sequence[str]]


@dataclass
class Verdicts:
    kept: Mask
    dropped: dict[str, NDArray[np.intp]] = field(default_factory=dict)  # The rows, by reason.
    ratio: LengthRatio | None = None
    stretches: list[tuple[int, int]] = field(default_factory=list)  # First and last rows.
    notes: list[str] = field(default_factory=list)

    def drop(self, reason: str, *masks: Mask) -> None:
        rows = np.flatnonzero(self.kept & np.logical_or.reduce(masks))
        if len(rows):
            self.dropped[reason] = rows
            self.kept[rows] = False


def judge(sides: Sides, measures: list[Measures], excluded: Mask, settings: CleanSettings) -> Verdicts:
    verdicts = Verdicts(np.ones(len(excluded), np.bool_))
    drop = verdicts.drop
    drop("empty", *(side.words == 0 for side in measures))
    drop("excluded", excluded)
    drop("too_short", *(filters.word_count(side) < settings.min_words for side in measures))
    if settings.max_words:
        drop("too_long", *(filters.most_words(side) > settings.max_words for side in measures))
    drop("not_letters", *(filters.letter_share(side) < settings.min_letter_share for side in measures))
    drop("repetitive", *(filters.repeated_share(side) > settings.max_repeated_share for side in measures))
    repeated = first_rows(row_keys(measures), among=verdicts.kept) != np.arange(len(excluded))
    if len(sides) == 2:
        _compare_sides(verdicts, sides, measures, repeated, settings)
    if settings.drop_duplicates:
        drop("duplicate", repeated)
    if settings.drop_wrong_language or (settings.drop_non_translations and len(sides) == 2):
        _learn(verdicts, sides, measures, settings)
    return verdicts


def row_keys(measures: list[Measures]) -> Keys:
    keys = measures[0].keys
    for side in measures[1:]:
        keys = (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + side.keys
    return keys


def _compare_sides(
    verdicts: Verdicts, sides: Sides, measures: list[Measures], repeated: Mask, settings: CleanSettings
) -> None:
    source, target = measures
    same = source.keys == target.keys
    if settings.drop_untranslated:
        verdicts.drop("untranslated", filters.untranslated(sides[0], sides[1], same))
    ratio = LengthRatio.fit(source, target, verdicts.kept & ~same & ~repeated)
    if limit := settings.max_length_ratio if settings.drop_uneven_lengths else np.inf:
        ratio = replace(ratio, shorter=limit, longer=limit)
    verdicts.ratio = ratio
    verdicts.drop("length_ratio", ~same & ratio.rejects(source.sizes, target.sizes))


def _learn(verdicts: Verdicts, sides: Sides, measures: list[Measures], settings: CleanSettings) -> None:
    from ulimi.corpus import doubt, language, learned, translation

    # Only the first of each text is scored, or its copies would vouch for it.
    firsts = first_rows(row_keys(measures), among=verdicts.kept)
    rows = np.flatnonzero(verdicts.kept & (firsts == np.arange(len(firsts))))
    ratio = verdicts.ratio if settings.drop_non_translations else None
    if ratio and len(rows) < translation.LEAST_PAIRS:
        verdicts.notes.append(
            f"Non-translations are not looked for in under {translation.LEAST_PAIRS} pairs."
        )
        ratio = None
    if len(rows) < language.LEAST_LINES:
        return
    sizes = np.stack([side.sizes for side in measures])
    foreignness, odds = np.zeros((2, len(firsts)))
    for part in learned.blocks(len(rows), sum(int(side.words[rows].sum()) for side in measures)):
        block = learned.Block.of([[side[row] for row in rows[part].tolist()] for side in sides])
        if settings.drop_wrong_language:
            foreignness[rows[part]] = block.foreignness()
        if ratio:
            odds[rows[part]] = block.translation_odds(ratio, sizes[:, rows[part]])
    verdicts.drop("wrong_language", foreignness[firsts] > language.MARGIN)
    if ratio:
        wrong = np.zeros(len(firsts), np.bool_)
        doubts, shifted = doubt.doubts(odds[rows])
        wrong[rows] = doubt.too_doubtful(doubts, settings.max_doubt, settings.max_good_pairs_lost)
        verdicts.drop("not_translation", wrong[firsts] & (measures[0].keys != measures[1].keys))
        verdicts.stretches = [(int(rows[first]), int(rows[last])) for first, last in doubt.stretches(shifted)]
