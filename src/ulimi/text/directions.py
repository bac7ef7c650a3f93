"""Parallel text in several languages, sorted by what is translated into what."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from ulimi.errors import UlimiError
from ulimi.text.columns import known_language
from ulimi.text.files import Paths, path_list
from ulimi.text.formats import read_table
from ulimi.text.languages import language_of, same_language
from ulimi.text.pairs import Pairs, grouped, read_pairs, side_candidates


class Direction(NamedTuple):
    source: str | None
    target: str | None

    @classmethod
    def of(cls, pairs: Pairs) -> "Direction":
        return cls(pairs.source_language, pairs.target_language)

    def __str__(self) -> str:
        return f"{self.source or 'source'} to {self.target or 'target'}"

    @property
    def reversed(self) -> "Direction":
        return Direction(self.target, self.source)

    def fits(self, source: str | None, target: str | None) -> bool:
        """A language that either leaves unnamed fits any."""
        sides = zip(self, (source, target), strict=True)
        return all(not own or not asked or same_language(own, asked) for own, asked in sides)


def read_directions(
    paths: Paths,
    *,
    source: str | None = None,
    target: str | None = None,
    among: Sequence[Direction] = (),
    encoding: str | None = None,
) -> list[Pairs]:
    """As `read_pairs`, with one result for each direction.

    `source` and `target` may be lists, as in `zul,xho`. In their place, `among` gives the directions that a
    table may hold.
    """
    inputs = grouped(path_list(paths), encoding)
    sources, targets = (
        [name.strip() for name in (names or "").split(",") if name] for names in (source, target)
    )
    listed = bool(among or sources[1:] or targets[1:])
    wanted = among or [Direction(one, other) for one in sources or [None] for other in targets or [None]]  # type: ignore[list-item]
    found: dict[Direction, list[Path]] = {}
    # Plain files have a direction and tables do not, so the files settle it first.
    for files in sorted(inputs, key=len, reverse=True) if listed or inputs[1:] else ():
        held = (
            _of_table(files[0], wanted, list(found), encoding)
            if len(files) == 1
            else [_of_files(files, sources, targets)]
        )
        for direction in held:
            same = (known for known in found if all(map(same_language, known, direction)))
            found.setdefault(next(same, direction), []).extend(files)
    named = [direction for direction in found if all(direction)]
    # Both ways round is far more often a slip than a wish, and `read_pairs` names the file.
    swapped = any(one.fits(*other.reversed) for one in named for other in named if one != other)
    if not listed and (len(named) < 2 or swapped):
        return [read_pairs(paths, source=source, target=target, encoding=encoding)]
    for direction in found.keys() - named:
        raise UlimiError(
            f"The languages of {found[direction][0]} are unclear, and there are several to choose from. "
            "Give them in its suffix, as in train.zul, or in its column names and with --from and --to."
        )
    for name in [*sources, *targets]:
        if not any(same_language(name, language) for direction in named for language in direction):
            raise UlimiError(f"No file has text in {name}. Check --from, --to and the files' names.")
    return [read_pairs(found[one], source=one.source, target=one.target, encoding=encoding) for one in named]


def _of_files(files: tuple[Path, ...], *asked: list[str]) -> Direction:
    sides = zip(asked, files, strict=True)
    return Direction(*(names[0] if len(names) == 1 else language_of(file) for names, file in sides))


def _of_table(
    path: Path, wanted: Sequence[Direction], earlier: Sequence[Direction], encoding: str | None
) -> list[Direction]:
    table = read_table(path, encoding=encoding)
    held = [code for index in side_candidates(table) if (code := known_language(table.columns[index]))]
    possible = [Direction(*pair) for pair in permutations(held, 2)]
    fitting = [one for one in possible if any(one.fits(*asked) for asked in wanted)]
    if all(map(all, wanted)) or len(fitting) < 2:
        return fitting or [Direction(None, None)]
    if len(held) > 2:
        # With the targets named, the source is the one column that is left.
        left = [
            one for one in fitting if not any(same_language(one.source, asked.target) for asked in wanted)
        ]
        return (
            left if len({one.source for one in left}) == 1 and wanted[0].target else [Direction(None, None)]
        )
    # Two columns are read the way that shares a side with an earlier input, or else from left to right.
    hints = [hint for one in earlier for hint in ((one.source, None), (None, one.target)) if any(hint)]
    return [next((one for hint in hints for one in fitting if one.fits(*hint)), fitting[0])]
