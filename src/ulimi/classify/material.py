"""From a user's tables to what a classifier trains on and is checked against."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ulimi import store, text
from ulimi.classify.examples import Example
from ulimi.classify.labels import check_trainable, label_key, listed, spellings
from ulimi.errors import UlimiError, unknown_name

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Material:
    train: list[Example]
    dev: list[Example]  # Empty if it is to be held out.
    unlabelled: list[str]  # In the language to be classified: the second, if there are two.
    labels: list[str]
    language: str | None = None
    second_language: str | None = None

    def numbers(self, examples: Sequence[Example]) -> list[int]:
        numbers = {label: number for number, label in enumerate(self.labels)}
        return [numbers[example.label] for example in examples]

    def fingerprints(self) -> dict[str, Any]:
        def of(examples: Sequence[Example]) -> str | None:
            return store.fingerprint(*(map(str, row) for row in examples)) if examples else None

        unlabelled = store.fingerprint(self.unlabelled) if self.unlabelled else None
        return {"train": of(self.train), "dev": of(self.dev), "unlabelled": unlabelled}


def prepare(
    train: list[Example], dev: list[Example], unlabelled: list[str], excluded: list[str], keep: Sequence[str]
) -> Material:
    """One spelling for each label, and no dev or excluded text in training."""
    names = spellings(example.label for example in train + dev)
    train, dev = ([row._replace(label=names[row.label]) for row in rows] for rows in (train, dev))
    if keep:
        train, dev = _only(keep, train, dev)
    kept_out = {text.match_key(line) for line in [*excluded, *(example.text for example in dev)] if line}
    if kept_out:
        before = len(train)
        train = [example for example in train if text.match_key(example.text) not in kept_out]
        if len(train) < before:
            logger.warning(f"Left out {before - len(train):,} training texts that are in --dev or --exclude.")
    if unlabelled:
        kept_out.update(text.match_key(example.text) for example in train)
        distinct = {text.match_key(line): text.normalise(line) for line in unlabelled if line.strip()}
        unlabelled = [line for key, line in distinct.items() if key not in kept_out]
    check_trainable([example.label for example in train])
    labels = sorted({example.label for example in train})
    _report_differences(train)
    if strange := {example.label for example in dev} - set(labels):
        dev = [example for example in dev if example.label not in strange]
        if not dev:
            raise UlimiError(
                f"--dev has the labels {listed(sorted(strange))}, but training has {listed(labels)}. "
                "Give both the same names."
            )
        logger.warning(
            f"Left out the dev texts labelled {listed(sorted(strange))}: training has no such label."
        )
    return Material(train, dev, unlabelled, labels)


def _only(
    keep: Sequence[str], train: list[Example], dev: list[Example]
) -> tuple[list[Example], list[Example]]:
    names = {label_key(example.label): example.label for example in train}
    for label in keep:
        if label_key(text.normalise(label)) not in names:
            raise unknown_name("label", label, names.values())
    wanted = {names[label_key(text.normalise(label))] for label in keep}
    return [row for row in train if row.label in wanted], [row for row in dev if row.label in wanted]


def _report_differences(train: Sequence[Example]) -> None:
    first, second = ({row.label for row in train if row.second == side} for side in (False, True))
    if second and first - second:
        logger.warning(
            f"Only the first language has the label {listed(sorted(first - second))}. --keep can drop it."
        )
    if second - first:
        logger.warning(f"Only the second language has the label {listed(sorted(second - first))}.")
