"""The directions of a translator, as its manifest records them and as a user picks one."""

from collections.abc import Iterable, Sequence
from typing import Any

from ulimi.errors import UlimiError
from ulimi.store import Manifest
from ulimi.text import Direction


def directions_of(manifest: Manifest) -> list[Direction]:
    return [Direction(one["source"], one["target"]) for one in manifest.details["directions"]]


def targets_of(directions: Iterable[Direction]) -> list[str | None]:
    return list(dict.fromkeys(direction.target for direction in directions))


def languages(directions: Sequence[Direction]) -> dict[str, Any]:
    """For a manifest: each side's language, or a list where it has several."""
    sides = (list(dict.fromkeys(side)) for side in zip(*directions, strict=True))
    return {role: side if side[1:] else side[0] for role, side in zip(Direction._fields, sides, strict=True)}


def choose(directions: Sequence[Direction], source: str | None, target: str | None) -> Direction:
    fitting = [one for one in directions if one.fits(source, target)]
    if len(fitting) > 1:  # `uig` fits `uig-Arab` too.
        fitting = [one for one in fitting if source in (None, one.source)] or fitting
        fitting = [one for one in fitting if target in (None, one.target)] or fitting
    if len(fitting) == 1:
        return fitting[0]
    offered = f"This model translates {', '.join(map(str, directions))}"
    if fitting:
        option = "--to" if len(targets_of(fitting)) > 1 else "--from"
        raise UlimiError(f"{offered}. Choose with {option}.")
    asked = " ".join(f"{word} {name}" for word, name in (("from", source), ("into", target)) if name)
    raise UlimiError(f"{offered}, and not {asked}. Check --from and --to.")
