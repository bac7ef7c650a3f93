"""The report's HTML page, which needs no other file and runs no script."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ulimi.experiments.report.classes import first_seeds
from ulimi.experiments.report.figures import Row, headline
from ulimi.experiments.tasks import METRIC_NAMES, decimals, merit


def render(**content: Any) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "by": _by,
        "first_seeds": first_seeds,
        "headline": headline,
        "data_uri": lambda svg: "data:image/svg+xml;base64," + b64encode(svg).decode(),
        "metric": lambda key: METRIC_NAMES.get(key, key),
        "leader": lambda systems: max(systems, key=lambda system: merit(system.result)).label,
        "figure": lambda value, metric, sign="": f"{value:{sign}z.{decimals(metric)}f}".replace("-", "−"),
    }
    return environment.get_template("page.html").render(**content, version=version("ulimi")).encode()


def _by(rows: Iterable[Row], key: str) -> Iterable[tuple[Any, list[Row]]]:
    """Jinja's `groupby`, but in the rows' own order."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups.items()
