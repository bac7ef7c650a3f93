"""Lines of text in, one translation for each out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, overload

from ulimi.mt import directions
from ulimi.mt.chunks import chunks
from ulimi.mt.engine import Search
from ulimi.text import Direction, as_line, detokenise, normalise

KIND = "translator"
LINES_AT_ONCE = 10_000  # Bounds the memory that a large file's beams take.


class Route(Protocol):
    """One direction of a model, a sentence at a time."""

    @property
    def detokenises(self) -> bool:
        """False for a source language that spaces its punctuation, as French does."""

    def fits(self, text: str) -> bool:
        """Whether this is short enough to translate in one piece."""

    def translate(self, sentences: Sequence[str], search: Search) -> list[str]: ...


@dataclass(frozen=True)
class Translator:
    routes: Mapping[Direction, Route]

    @property
    def directions(self) -> list[Direction]:
        return list(self.routes)

    def direction(self, source: str | None, to: str | None) -> Direction:
        """The one that these languages pick out."""
        return directions.choose(self.directions, source, to)

    def route(self, direction: Direction) -> Route:
        return self.routes[direction]

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, lines: str, search: Search = ..., *, to: str | None = ..., source: str | None = ...
    ) -> str: ...

    @overload
    def translate(
        self, lines: Iterable[str], search: Search = ..., *, to: str | None = ..., source: str | None = ...
    ) -> list[str]: ...

    def translate(
        self,
        lines: str | Iterable[str],
        search: Search = Search(),
        *,
        to: str | None = None,
        source: str | None = None,
    ) -> str | list[str]:
        """One translation for each line, blank for a blank one. A single string gives a single string.

        `to` and `source` are needed only where the model has several languages on that side.
        """
        if isinstance(lines, str):
            return "\n".join(self.translate(lines.split("\n"), search, to=to, source=source))
        direction = self.direction(source, to)
        route, remaining, translations = self.route(direction), iter(lines), []
        while block := list(islice(remaining, LINES_AT_ONCE)):
            parts = [list(chunks(_ordinary(line, route), direction.source, route.fits)) for line in block]
            translated = iter(route.translate([chunk for line in parts for chunk in line], search))
            translations += [normalise(" ".join(islice(translated, len(line)))) for line in parts]
        return translations


def _ordinary(line: str, route: Route) -> str:
    """As the model's training text was: a tokenised line reads the same as an ordinary one."""
    line = normalise(as_line(line))
    return detokenise(line) if route.detokenises else line
