"""From systems' results to a report's files."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ulimi import stats, store
from ulimi.experiments.report import classes, figures
from ulimi.experiments.report.figures import Row
from ulimi.experiments.report.summary import Report
from ulimi.experiments.results import System
from ulimi.text.table import inert

PAGE_FILE = "report.html"


@dataclass(frozen=True)
class Heading:
    title: str
    about: str = ""
    facts: Mapping[str, str | None] = field(default_factory=dict)
    credits: Sequence[str] = ()


def write(
    job: store.Job, out: Path, heading: Heading, systems: Sequence[System], steps: Sequence[Row] = ()
) -> Report:
    """Finish `job`, which is making `out`, with the report as its output."""
    from ulimi.experiments.report import charts, page  # Matplotlib takes most of a second to import.

    sections = figures.sections(systems)
    tables = {
        "scores": [row for section in sections for row in section.scores],
        "means": [row for section in sections for row in section.means],
        "examples": [row for section in sections for row in section.examples],
        "classes": [row for section in sections for row in section.classes],
        "confusion": [row for section in sections for row in section.confusion],
        "curves": list(figures.curves(sections)),
        "steps": list(steps),
    }
    for name, rows in tables.items():
        if rows:
            _write_csv(job.folder / f"{name}.csv", rows)
    by_setting = [list(charts.setting_charts(section)) for section in sections]
    by_time = list(charts.curve_charts(tables["curves"]))
    for number, chart in enumerate((chart for group in [*by_setting, by_time] for chart in group), 1):
        (job.folder / f"figure-{number}.svg").write_bytes(chart.svg)
    html = page.render(
        heading=heading,
        sections=sections,
        setting_charts=by_setting,
        curve_charts=by_time,
        by_epoch=list(classes.by_epoch(tables["curves"], figures.models(sections))),
        samples=stats.SAMPLES,
        **tables,
    )
    (job.folder / PAGE_FILE).write_bytes(html)
    details = {name: tables[name] for name in ("scores", "examples", "steps")}
    job.finish(details=details)
    return Report(out / PAGE_FILE, **details)


def _write_csv(path: Path, rows: Sequence[Row]) -> None:
    columns = list(dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row))
    # Without a byte-order mark, Excel reads UTF-8 as a legacy encoding and spoils every tone mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column, "")) for column in columns] for row in rows)


def _cell(value: Any) -> Any:
    return inert(value) if isinstance(value, str) else value
