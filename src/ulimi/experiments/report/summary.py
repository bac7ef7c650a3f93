"""What `run` and `compare` return, and how it reads in a terminal."""

from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

from ulimi.experiments.report.figures import Row, headline
from ulimi.experiments.tasks import METRIC_NAMES, decimals


@dataclass(frozen=True)
class Report:
    """The rows are those of the CSV files."""

    page: Path | None  # None after a dry run.
    scores: list[Row] = field(default_factory=list)
    examples: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {"report": self.page, "scores": self.scores} | ({"steps": self.steps} if self.steps else {})

    def summary(self) -> str:
        if self.page is None:
            return "\n".join(_aligned([[row[key] for key in _STEP_COLUMNS] for row in self.steps]))
        lines = []
        for test, scores in groupby(self.scores, lambda row: row["test"]):
            systems = groupby(scores, lambda row: row["system"])
            table = [[f"  {system}", *map(_score, headline(list(rows)))] for system, rows in systems]
            lines += [f"Scores on {test}, with 95% intervals:", *_aligned(table), ""]
        if self.steps:
            ran = sum(row["state"] == "ran" for row in self.steps)
            lines.append(f"Ran {ran} of {len(self.steps)} steps; {len(self.steps) - ran} were already done.")
        return "\n".join([*lines, f"Report: {self.page}"])


_STEP_COLUMNS = ("state", "kind", "step", "budget", "folder")


def _score(row: Row) -> str:
    places = decimals(row["metric"])
    cell = f"{METRIC_NAMES.get(row['metric'], row['metric'])} {row['score']:5.{places}f}"
    if "low" in row:
        cell += f" ({row['low']:.{places}f} to {row['high']:.{places}f})"
    if "against" in row:
        cell += f" {row['difference']:+z.{places}f}, p = {row['p_value']:.3f}"
    return cell


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*table, fillvalue="")]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
