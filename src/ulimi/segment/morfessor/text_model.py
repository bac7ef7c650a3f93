"""Morfessor's text model: a line for each word, such as `3 aba + ntu`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ulimi.errors import UlimiError

MODEL_FILE = "morfessor.txt"
SEPARATOR = " + "


class Analysis(NamedTuple):
    weight: int
    morphs: list[str]


def parse(lines: Iterable[str], path: Path) -> list[Analysis]:
    analyses = []
    for number, line in enumerate(lines, 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        count, morphs = fields[0], fields[1::2]
        counted = count.isdecimal() and len(count) < 16 and int(count) > 0
        if not counted or len(fields) % 2 or set(fields[2::2]) - {SEPARATOR.strip()}:
            raise UlimiError(
                f"{path}, line {number}: this is not a line of a Morfessor text model, "
                "such as `3 aba + ntu`. Morfessor writes one with --save-segmentation."
            )
        analyses.append(Analysis(int(count), morphs))
    if not analyses:
        raise UlimiError(f"{path} holds no words. Give a text model, with lines such as `3 aba + ntu`.")
    return analyses


def lines_of(analyses: Iterable[Analysis]) -> Iterator[str]:
    return (f"{weight} {SEPARATOR.join(morphs)}" for weight, morphs in analyses)
