"""The public corpora that Ulimi knows, read from `catalogue.toml` and `sources.toml`."""

import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from ulimi.errors import unknown_name


@dataclass(frozen=True)
class Source:
    """A repository at one commit. Thousands of small files come as one archive, checked by their `digest`."""

    repository: str
    commit: str
    files: dict[str, str] = field(default_factory=dict)  # SHA-256, by path.
    archive_pattern: str | None = None
    archive_digest: str | None = None


@dataclass(frozen=True)
class Step:
    """Upstream files, joined, become one file for each column that their reader gives."""

    read: str
    inputs: list[str]  # `source:path`, where the path may hold `*`.
    outputs: list[str]
    skip: int = 0
    blocks: list[int] = field(default_factory=list)  # Where train and dev end, for outputs named `{split}`.


@dataclass(frozen=True)
class Dataset:
    name: str
    summary: str
    languages: list[str]
    licence: str
    credit: str
    digest: str  # Of the files that the steps should give.
    steps: list[Step]

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "summary", "languages", "licence", "credit")}

    def notice(self) -> str:
        return f"{self.name}: {self.summary}\nLicence: {self.licence}\nCredit: {self.credit}"


def digest(contents: Mapping[str, bytes]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files in order of name."""
    listing = "".join(f"{hashlib.sha256(contents[name]).hexdigest()}  {name}\n" for name in sorted(contents))
    return hashlib.sha256(listing.encode()).hexdigest()


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def sources() -> dict[str, Source]:
    return {name: Source(**entry) for name, entry in _table("sources.toml").items()}


@cache
def datasets() -> dict[str, Dataset]:
    return {
        name: Dataset(name, **entry | {"steps": [Step(**step) for step in entry["steps"]]})
        for name, entry in _table("catalogue.toml").items()
    }


def dataset(name: str) -> Dataset:
    if name not in datasets():
        raise unknown_name("corpus", name, datasets())
    return datasets()[name]
