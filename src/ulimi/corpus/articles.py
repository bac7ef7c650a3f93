"""Whole articles on one line, used by sentence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ulimi.corpus.repair import part_joined_sentences
from ulimi.text import split_sentences

ARTICLE_WORDS = 100  # A verse or a long sentence is shorter, and stays as it is.


def sentences(article: str, language: str | None) -> list[str]:
    return split_sentences(part_joined_sentences(article), language)


def split_articles(
    sides: Sequence[list[str]], rows: NDArray[np.intp], languages: Sequence[str | None]
) -> tuple[list[list[str]], NDArray[np.intp]]:
    """The sides with these rows as sentences, if all sides split alike, and each new row's old one."""
    result: list[list[str]] = [[] for _ in sides]
    counts = np.ones(len(sides[0]), np.intp)
    done = 0
    for row in rows.tolist():
        parts = [sentences(side[row], language) for side, language in zip(sides, languages, strict=True)]
        if parts[0] and _alike(parts[0], parts[-1]):
            for lines, side, part in zip(result, sides, parts, strict=True):
                lines += side[done:row] + part
            counts[row], done = len(parts[0]), row + 1
    for lines, side in zip(result, sides, strict=True):
        lines += side[done:]
    return result, np.repeat(np.arange(len(counts)), counts)


def _alike(source: list[str], target: list[str]) -> bool:
    """Equal counts may hide a merged sentence and a divided one, so the breaks must fall alike too."""
    if len(source) != len(target):
        return False
    left, right = (np.array([len(sentence) for sentence in side]) for side in (source, target))
    ratios = (right * left.sum() / right.sum() + 20) / (left + 20)
    return bool(np.mean(np.abs(np.log(ratios)) > np.log(2)) <= 0.1)
