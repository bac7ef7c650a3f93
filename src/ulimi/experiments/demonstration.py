"""`ulimi demo`: the whole job on a real corpus, by the calls that a user would make."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ulimi import corpus, mt
from ulimi.corpus.inspection import command_line
from ulimi.errors import UlimiError
from ulimi.experiments.comparing import compare
from ulimi.experiments.dialects import Dialects, Row, show_dialects
from ulimi.experiments.report import Report
from ulimi.text import StrPath

logger = logging.getLogger(__name__)

CREDIT = (
    'Gutierrez-Vasques, Sierra and Hernandez Pompa, "Axolotl: a Web Accessible Parallel Corpus for '
    'Spanish-Nahuatl", LREC 2016. Packaged by Comunidad Elotl.'
)
DEV_PAIRS, TEST_PAIRS = 400, 500
TRAINING_SHARE = 0.75  # Of the time. The rest makes the dialect models, scores and writes the report.
SAMPLES = {"best": 3, "typical": 1}


@dataclass(frozen=True)
class Demo:
    model: Path
    report: Report
    dialects: Dialects
    next_commands: dict[str, str]

    def as_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            **self.report.as_dict(),
            "dialects": vars(self.dialects),
            "next": self.next_commands,
        }

    def summary(self) -> str:
        lines = []
        for group, count in SAMPLES.items():
            examples = [row for row in self.report.examples if row["group"] == group]
            lines += [f"Test sentences, from among the {group}:", ""]
            for row in sorted(examples, key=lambda row: len(row["source"]))[:count]:
                lines += [f"  Nahuatl    {row['source']}", f"  Ulimi      {row['output']}"]
                lines += [f"  Reference  {row['reference']}", ""]
        lines += [
            self.report.summary(),
            "",
            self.dialects.summary(),
            "",
            f"Corpus: {CREDIT}",
            "",
            "What to type next:",
        ]
        for purpose, command in self.next_commands.items():
            lines += ["", f"  # {purpose}", f"  {command}"]
        return "\n".join(lines)


def demo(
    out: StrPath = "ulimi-demo", *, minutes: float = 4, threads: int | None = None, overwrite: bool = False
) -> Demo:
    """Train and score a Nahuatl to Spanish translator, a dialect's language model and a dialect classifier.

    That direction, because the Nahuatl side mixes dialects and spellings: easier to read than to write.
    """
    if not 0 < minutes < float("inf"):
        raise UlimiError(f"--minutes must be a number above zero, not {minutes}.")
    data, model = Path(out) / "data", Path(out) / "nah-spa"
    train, dev, test = ([data / f"{name}.nah", data / f"{name}.spa"] for name in ("train", "dev", "test"))

    rows = _axolotl()
    pairs = [(row.nahuatl, row.spanish) for row in rows]
    logger.info("[1/5] Splitting the %s pairs of the Axolotl corpus.", f"{len(pairs):,}")
    corpus.split(
        pairs=pairs,
        out=data,
        source="nah",
        target="spa",
        dev=DEV_PAIRS,
        test=TEST_PAIRS,
        shuffle=True,
        overwrite=overwrite,
    )
    logger.info("[2/5] Training a translator from Nahuatl to Spanish.")
    budget = round(TRAINING_SHARE * minutes, 6)
    mt.train(train, out=model, dev=dev, exclude=test, minutes=budget, threads=threads, overwrite=overwrite)
    logger.info("[3/5] Scoring it on sentences that it has not seen.")
    report = compare(
        model,
        on=test,
        out=Path(out) / "report",
        title="Nahuatl to Spanish",
        credits=[CREDIT],
        threads=threads,
        overwrite=overwrite,
    )
    dialects = show_dialects(rows, Path(out), threads, overwrite)
    return Demo(
        model,
        report,
        dialects,
        {
            "Try all three in a browser": _command(
                "serve", model, dialects.language_model, dialects.classifier
            ),
            "Translate a file": _command("mt translate", model, test[0]),
            "See the settings that were chosen": _command("info", model),
            "Train on your own text": _command("mt train SOURCE TARGET --out my-model --minutes 10"),
        },
    )


def _axolotl() -> list[Row]:
    try:
        from elotl.corpus import load
    except ImportError:
        raise UlimiError(
            "The demo's corpus comes with the package elotl. Install it with: pip install elotl"
        ) from None
    return [Row(*row[:3]) for row in load("axolotl")]


def _command(words: str, *paths: Path) -> str:
    return command_line(["ulimi", *words.split(), *map(str, paths)])
