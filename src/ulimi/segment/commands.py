"""`ulimi segment train`, `apply`, `join` and `eval`. A string is a path; text goes in `lines`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ulimi import store, text
from ulimi.climbing import descend
from ulimi.errors import UlimiError
from ulimi.segment.base import Segmenter
from ulimi.segment.methods import learn, load
from ulimi.text import Paths, StrPath
from ulimi.text.excluded import read_excluded, without_excluded
from ulimi.text.lines import listed_lines, query_lines

if TYPE_CHECKING:
    from ulimi.segment.boundaries import BoundaryScores, Gold

logger = logging.getLogger(__name__)

KIND = "segmenter"

_CARD = """\
# Segmenter

Cuts text into {size:,} kinds of `{method}` piece, and joins them again without loss. Learned by Ulimi from
{lines:,} lines ({words:,} words), on which it gives {pieces_per_word} pieces a word.

    ulimi segment apply THIS_FOLDER text.txt > pieces.txt
    ulimi segment join THIS_FOLDER pieces.txt
"""


def train(
    files: Paths = (),
    *,
    out: StrPath,
    lines: Iterable[str] | None = None,
    method: str | None = None,
    size: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    gold: StrPath | None = None,
    exclude: Paths = (),
    columns: Sequence[str] = (),
    lang: str | None = None,
    encoding: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    overwrite: bool = False,
) -> Segmenter:
    """Learn a segmenter, BPE unless told otherwise, and write it to the model folder `out`.

    `gold` is a table of divided words, on which Morfessor's corpus weight is tuned.
    """
    from ulimi.segment.settings import PRESETS, SegmentSettings  # Pydantic is slow to import.
    from ulimi.settings import preset_values

    given = {name: value for name, value in (("method", method), ("size", size)) if value is not None}
    chosen = SegmentSettings.of(preset_values(preset, PRESETS), given, settings)
    files, exclude = map(text.optional_paths, (files, exclude))
    if not files and lines is None:
        raise UlimiError("There is nothing to learn from. Give a file, or text in lines=.")
    texts = [text.read_lines(path, columns=columns, lang=lang, encoding=encoding) for path in files]
    corpus = [line for read in texts for line in read.lines] + listed_lines(() if lines is None else lines)
    corpus = [line for line in corpus if line.strip()]
    if exclude:
        before = len(corpus)
        corpus = without_excluded(corpus, read_excluded(exclude, columns=columns, encoding=encoding))
        logger.info(f"--exclude keeps out {before - len(corpus):,} of {before:,} lines.")
    languages = sorted({language for language in (lang, *(read.language for read in texts)) if language})

    asked = {**chosen.model_dump(), "seed": seed}
    if gold and chosen.method != "morfessor":
        raise UlimiError("--gold tunes Morfessor's corpus weight. Add --method morfessor, or leave it out.")
    divided = _gold(gold, encoding) if gold else None
    data = {"train": store.fingerprint(corpus), "gold": divided and store.fingerprint([repr(divided)])}
    request = {"data": data, "languages": languages, "settings": asked}
    inputs = [*files, *exclude, *filter(None, [gold])]
    with store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} is already trained on this text with these settings.")
            return load(out)

        @cache
        def learned(weight: float) -> Segmenter:
            options: dict[str, Any] = {**asked, "corpus_weight": weight}
            return learn(corpus, **options, threads=threads)

        weight = chosen.corpus_weight
        if divided:
            ladder = [round(weight * 2 ** (step / 2), 4) for step in range(-12, 13)]
            # Of two that score alike the lower wins, so that a start which cuts nothing is not a dead end.
            weight = descend(ladder, 12, lambda one: 1e-9 * one - divided.score(learned(one)).boundary_f1)
            logger.info(f"Chosen on {len(divided.words):,} gold words: corpus_weight={weight}")
        segmenter = learned(weight)
        segmenter.save(job.folder)
        used = {**asked, "size": len(segmenter), "corpus_weight": weight}
        details = {"lines": len(corpus), "words": sum(len(line.split()) for line in corpus)}
        scores = {"pieces_per_word": _pieces_per_word(segmenter, corpus)}
        card = _CARD.format(**used, **details, **scores)
        job.finish(languages={"text": languages}, settings=used, scores=scores, details=details, card=card)
    return segmenter


def apply(
    model: StrPath,
    file: StrPath | None = None,
    *,
    lines: Iterable[str] | None = None,
    dropout: float = 0.0,
    seed: int = 1,
    columns: Sequence[str] = (),
    encoding: str | None = None,
) -> list[list[str]]:
    """Each line's pieces. With neither `file` nor `lines`, reads standard input."""
    segmenter = load(model)
    rows = segmenter.encode(query_lines(file, lines, columns, encoding), dropout=dropout, seed=seed)
    return [[segmenter.pieces[piece] for piece in row] for row in rows]


def join(
    model: StrPath,
    file: StrPath | None = None,
    *,
    lines: Iterable[str] | None = None,
    encoding: str | None = None,
) -> list[str]:
    """The text of lines of pieces with spaces between them, as `ulimi segment apply` prints."""
    segmenter = load(model)
    joined = []
    for number, line in enumerate(query_lines(file, lines, (), encoding), 1):
        try:
            joined.append(segmenter.join(line.split()))
        except UlimiError as error:
            raise UlimiError(
                f"{file or 'The input'}, line {number}: {error} "
                f"Give the output of `ulimi segment apply {model}`."
            ) from None
    return joined


def evaluate(model: StrPath, gold: StrPath, *, encoding: str | None = None) -> "BoundaryScores":
    """Boundary precision, recall and F1 against a table with the columns `word` and `surface`."""
    return _gold(gold, encoding).score(load(model))


def _gold(path: StrPath, encoding: str | None) -> "Gold":
    from ulimi.segment.boundaries import Gold  # NumPy is slow to import, and `apply` needs none.

    return Gold.read(Path(path), encoding)


def _pieces_per_word(segmenter: Segmenter, corpus: list[str]) -> float:
    sample = corpus[:: 1 + len(corpus) // 10_000]  # Enough for two decimals.
    return round(sum(map(len, segmenter.encode(sample))) / sum(len(line.split()) for line in sample), 2)
