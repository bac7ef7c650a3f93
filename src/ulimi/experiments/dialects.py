"""The demo's second half: a small dialect's language model with a donor, and a dialect classifier."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ulimi import classify, corpus, lm, text

logger = logging.getLogger(__name__)

SMALL, LARGE = "Western Huasteca Nahuatl", "Classical Nahuatl"
SMALL_LINES, DONOR_LINES = 200, 3000
CLASSIFIER_LINES, TEST_SHARE = 1000, 0.2  # of each dialect


class Row(NamedTuple):
    spanish: str
    nahuatl: str
    dialect: str


@dataclass(frozen=True)
class Dialects:
    language_model: Path
    bpc_alone: float
    bpc: float
    classifier: Path
    labels: int
    accuracy: float
    majority_accuracy: float

    def summary(self) -> str:
        return (
            f"A language model of {SMALL_LINES} lines of {SMALL}, in bits per character on its other lines:\n"
            f"  alone {self.bpc_alone:.3f}; with {LARGE} as donor {self.bpc:.3f} "
            f"({self.bpc / self.bpc_alone - 1:+.1%})\n"
            f"A classifier of {self.labels} dialects, on other lines of the same books:\n"
            f"  accuracy {self.accuracy:.1f}; always giving the commonest {self.majority_accuracy:.1f}"
        )


def show_dialects(rows: Sequence[Row], out: Path, threads: int | None, overwrite: bool) -> Dialects:
    lines = defaultdict(list)
    for row in rows:
        if row.dialect and row.nahuatl.strip():
            lines[row.dialect].append(text.normalise(row.nahuatl))
    data = out / "dialects"

    logger.info(f"[4/5] Training a language model of {SMALL}, alone and with a donor.")
    test, train = (
        [lines[SMALL][row] for row in part] for part in corpus.hold_out(lines[SMALL], SMALL_LINES, seed=1)
    )
    text.write_lines(data / "donor.nah", _spread(lines[LARGE], DONOR_LINES))
    bits = []
    for name, donors in (("huasteca-alone", []), ("huasteca", [data / "donor.nah"])):
        lm.train(lines=train, out=out / name, donors=donors, lang="nah", threads=threads, overwrite=overwrite)
        bits.append(lm.evaluate(out / name, lines=test).bpc or 0.0)

    logger.info("[5/5] Training a classifier of dialects.")
    labelled = [(line, dialect) for dialect in lines for line in _spread(lines[dialect], CLASSIFIER_LINES)]
    parts = corpus.hold_out([line for line, _ in labelled], round(TEST_SHARE * len(labelled)), seed=1)
    for name, part in zip(("train", "test"), parts, strict=True):
        text.write_table(data / f"{name}.jsonl", ["text", "label"], [labelled[row] for row in part])
    classify.train(
        data / "train.jsonl", out=out / "dialect", lang="nah", threads=threads, overwrite=overwrite
    )
    scored = classify.evaluate(out / "dialect", data / "test.jsonl")
    accuracies = scored.estimates["accuracy"].score, scored.majority_scores["accuracy"]
    return Dialects(out / "huasteca", bits[0], bits[1], out / "dialect", len(lines), *accuracies)


def _spread(lines: list[str], most: int) -> list[str]:
    return lines[:: 1 + (len(lines) - 1) // most]
