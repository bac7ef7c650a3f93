"""`ulimi info`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ulimi.cli import common


def info(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that Ulimi wrote.")],
    json: common.Json = False,
) -> None:
    """Show what a model is, its settings and its scores."""
    from ulimi import models

    facts = models.info(model)
    common.show(facts, "\n".join(_outline(facts)), json)


def _outline(facts: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in facts.items():
        if value in (None, {}, []):
            continue
        if isinstance(value, Mapping):
            yield f"{indent}{name}:"
            yield from _outline(value, indent + "  ")
        else:
            yield f"{indent}{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
