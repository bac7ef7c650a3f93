"""From a user's text in one language to sentences that are fit to translate."""

import logging
from collections.abc import Sequence

import numpy as np

from ulimi import text
from ulimi.corpus import CleanSettings
from ulimi.corpus.cleaning import screen
from ulimi.errors import UlimiError
from ulimi.mt import material, spelling
from ulimi.mt.lesson import Lesson
from ulimi.text import Lines, Paths

logger = logging.getLogger(__name__)

# Sentences by their language, in the order in which they will be used.
Monolingual = dict[str | None, list[str]]

SAMPLE_LINES = 2000
# Cleaning drops some lines, so a subsample is drawn from this many times its size.
SPARE = 3


def read(paths: Paths, languages: Sequence[str | None], encoding: str | None) -> list[Lines]:
    """A side's only language picks a table's column. A plain file names its own."""
    only = languages[0] if len(set(languages)) == 1 else None
    return [
        text.read_lines(path, lang=only if text.is_table(path) else None, encoding=encoding)
        for path in text.optional_paths(paths)
    ]


def prepare_both(
    files: tuple[Sequence[Lines], Sequence[Lines]],
    lesson: Lesson,
    exclude: Sequence[str],
    settings: CleanSettings,
    limit: int | None,
    seed: int,
) -> tuple[Monolingual, Monolingual]:
    """Text of the target side and of the source side."""
    target = _prepare(files[0], "--mono", lesson, exclude, settings, limit, seed)
    return target, _prepare(files[1], "--mono-source", lesson.reversed(), exclude, settings, limit, seed)


def vocabulary_text(mono: Monolingual, lesson: Lesson) -> list[str]:
    """About as much as the real targets, so that units suit both."""
    letters, taken = sum(len(line) for pairs in lesson.real for line in pairs.target), []
    for sentences in mono.values():
        ends = np.cumsum([len(sentence) for sentence in sentences])
        taken += sentences[: np.searchsorted(ends, letters / len(mono)) + 1]
    return taken


def _prepare(
    files: Sequence[Lines],
    option: str,
    lesson: Lesson,
    exclude: Sequence[str],
    settings: CleanSettings,
    limit: int | None,
    seed: int,
) -> Monolingual:
    """Text in the `lesson`'s target languages: cleaned, spelt as they are, without dev, and shuffled."""
    random, found = np.random.default_rng(seed), Monolingual()
    forbidden = [*exclude, *(line for dev in lesson.dev for line in dev.source + dev.target)]
    forbidden += [sentence for line in forbidden for sentence in text.split_sentences(line, None)]
    for read in files:
        language = _language(read, option, lesson)
        real = [line for pairs in lesson.real if pairs.target_language == language for line in pairs.target]
        lines = [read.lines[row] for row in random.permutation(len(read))[: limit and SPARE * limit]]
        sentences = [one for line in material.ordinary(lines) for one in text.split_sentences(line, language)]
        cleaned = screen([sentences], [language], forbidden, settings).report([])
        logger.info(f"{read.path}, by sentence: {cleaned.summary()}")
        kept = spelling.like(real, cleaned.sides[0], str(read.path))
        if not kept:
            raise UlimiError(
                f"No sentence of {read.path} can be used. Check the file, or leave it out of {option}."
            )
        found.setdefault(language, []).extend(kept)
    return {
        language: [lines[row] for row in random.permutation(len(lines))[:limit]]
        for language, lines in found.items()
    }


def _language(read: Lines, option: str, lesson: Lesson) -> str | None:
    """By the file's name, else by which side of the pairs has more of its words."""
    targets = {pairs.target_language: pairs.target for pairs in lesson.real}
    named = [language for language in targets if text.same_language(language, read.language)]
    if named:
        return named[0]
    other = "--mono-source" if option == "--mono" else "--mono"
    wanted = (
        " or ".join(filter(None, targets)) or f"the {'target' if option == '--mono' else 'source'} language"
    )
    remedy = f"{option} takes text in {wanted}, and {other} that of the other side."
    if read.language and all(targets):
        raise UlimiError(f"{read.path} is named as {read.language}. {remedy}")
    if len(targets) > 1:
        raise UlimiError(f"The language of {read.path} is unclear. Give it in the file's suffix. {remedy}")
    [(language, lines)] = targets.items()
    if _known_words(read.lines, lesson.real[0].source) > 2 * _known_words(read.lines, lines):
        raise UlimiError(f"{read.path} reads like the other side of the pairs. {remedy}")
    return language


def _known_words(lines: Sequence[str], side: Sequence[str]) -> int:
    def words(text_lines: Sequence[str]) -> list[str]:
        return text.strip_marks(" ".join(text_lines[:: len(text_lines) // SAMPLE_LINES + 1])).lower().split()

    return sum(map(set(words(side)).__contains__, words(lines)))
