"""`ulimi embed align`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ulimi import store, text
from ulimi.embed import mapping
from ulimi.embed.mapping import Links
from ulimi.embed.space import KIND, Space, load
from ulimi.embed.vectors import Matrix, Vectors
from ulimi.errors import UlimiError
from ulimi.lexicon.entries import Entry, mutual_entries, read_entries
from ulimi.settings import Overrides
from ulimi.text import Pairs, Paths, StrPath

logger = logging.getLogger(__name__)


LEXICON_FILE = "lexicon.jsonl"
FEWEST_ENTRIES = 5
# Shorter words are spelt alike by chance: English and Yoruba both have `to` and `won`.
SHORTEST_IDENTICAL = 4

_CARD = """\
# Word vectors: {source} and {target} in one space

Aligned by Ulimi on {entries:,} lexicon entries and {identical:,} identically spelt words. {precision}

    ulimi embed near THIS_FOLDER WORD --lang {source} --to {target}
    ulimi embed export THIS_FOLDER --lang {source} --vec words.vec

`lexicon.jsonl` lists the entries. The licences of the vectors and of the lexicon may bind this folder too.
"""


def align(
    first: StrPath,
    second: StrPath,
    *,
    out: StrPath,
    lexicon: StrPath | None = None,
    parallel: Paths = (),
    source: str | None = None,
    target: str | None = None,
    settings: Overrides | None = None,
    seed: int = 1,
    encoding: str | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Map the vectors `first` into the space of `second`, and write both to the folder `out`.

    The entries come from `lexicon`, from `parallel` text, or both. Identically spelt words are added.
    """
    from ulimi.embed.settings import AlignSettings

    chosen = AlignSettings.of(settings)
    ours, theirs = _sides(first, second, source, target, encoding)
    parallel = text.optional_paths(parallel)
    listed = read_entries(lexicon, source, target, encoding) if lexicon else None
    pairs = read_parallel(parallel, source, target, encoding)
    data = {
        "vectors": Space([ours, theirs]).fingerprint(),
        "lexicon": listed and store.fingerprint(listed.source, listed.target),
        "parallel": pairs and store.fingerprint(pairs.source, pairs.target),
    }
    languages = {"source": ours.language, "target": theirs.language}
    used = chosen.model_dump() | {"seed": seed}
    request = {"data": data, "languages": languages, "settings": used}
    inputs = [first, second, *parallel, *([lexicon] if lexicon else [])]
    with store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} already aligns these vectors with these settings.")
            return job.finished
        entries = list(zip(listed.source, listed.target, strict=True)) if listed else []
        induced = mutual_entries(pairs) if pairs else []
        links = np.unique(np.concatenate([link(ours, theirs, found) for found in (entries, induced)]), axis=0)
        space, scores, details = aligned(ours, theirs, links, seed=seed, **chosen.model_dump())
        space.save(job.folder)
        rows = ([ours.words[row], theirs.words[other]] for row, other in links)
        text.write_table(job.folder / LEXICON_FILE, [str(name) for name in space.languages], rows)
        card = _CARD.format(**languages, **details, precision=describe_precision(scores | details))
        details["induced"] = bool(induced)
        return job.finish(languages=languages, settings=used, scores=scores, details=details, card=card)


def read_parallel(
    paths: Sequence[Path], source: str | None, target: str | None, encoding: str | None
) -> Pairs | None:
    """In whichever direction plain files come. The languages only pick a table's columns."""
    if not paths:
        return None
    if not all(map(text.is_table, paths)):
        source = target = None
    return text.read_pairs(paths, source=source, target=target, encoding=encoding)


def link(ours: Vectors, theirs: Vectors, entries: Sequence[Entry]) -> Links:
    """The entries whose words both have vectors, read in whichever direction has more."""

    def rows(directed: Iterable[Entry]) -> list[tuple[int | None, int | None]]:
        found = ((ours.row(word), theirs.row(other)) for word, other in directed)
        return [pair for pair in found if None not in pair]

    best = max(rows(entries), rows((other, word) for word, other in entries), key=len)
    return np.array(best, np.intp).reshape(-1, 2)


def aligned(
    ours: Vectors, theirs: Vectors, links: Links, *, refinements: int, pull: float, held_out: float, seed: int
) -> tuple[Space, dict[str, float], dict[str, Any]]:
    """The space learned from every entry, and the precision of one that has not seen those held out."""
    numbers = {word: row for row, word in enumerate(theirs.words) if len(word) >= SHORTEST_IDENTICAL}
    alike = [(row, numbers[word]) for row, word in enumerate(ours.words) if word in numbers]
    identical = np.array(alike, np.intp).reshape(-1, 2)
    # A word that translates as itself is no test.
    links = links[np.array([ours.words[row] != theirs.words[other] for row, other in links], bool)]
    if len(links) + len(identical) < FEWEST_ENTRIES:
        raise UlimiError(
            f"Only {len(links)} lexicon entries and {len(identical)} identically spelt words have vectors in "
            "both languages, which is too few to align them. Give a larger --lexicon, or --parallel text."
        )
    source, target = mapping.centred(ours.units), mapping.centred(theirs.units)
    taught, held = mapping.hold_out(links, held_out, seed)
    taught = np.concatenate([taught, identical[~np.isin(identical[:, 0], held[:, 0])]])
    rounds = mapping.useful_refinements(source, target, taught, refinements, seed)

    def fit(entries: Links) -> tuple[Matrix, Matrix]:
        return mapping.mapped(source, target, entries, rounds, pull)

    scores = {}
    if len(held):
        at_1, at_5 = mapping.precision(*fit(taught), held, (1, 5))
        scores = {"precision_at_1": round(at_1, 2), "precision_at_5": round(at_5, 2)}
    matrices = fit(np.concatenate([links, identical]))
    sides = [
        Vectors(side.words, matrix, side.language)
        for side, matrix in zip((ours, theirs), matrices, strict=True)
    ]
    details = {
        "entries": len(links),
        "identical": len(identical),
        "held_out_words": len(np.unique(held[:, 0])),
        "candidates": len(theirs),
        "refinements": rounds,
    }
    return Space(sides), scores, details


def describe_precision(facts: dict[str, Any]) -> str:
    if not facts["held_out_words"]:
        return "No entries were held out, so precision is not measured."
    return (
        "Precision is {precision_at_1:.1f}% at 1 and {precision_at_5:.1f}% at 5, "
        "for {held_out_words:,} held-out words among {candidates:,} candidates."
    ).format(**facts)


def _sides(
    first: StrPath, second: StrPath, source: str | None, target: str | None, encoding: str | None
) -> tuple[Vectors, Vectors]:
    sides = []
    for path, asked, role in ((first, source, "source"), (second, target, "target")):
        side = load(path, encoding=encoding).side(asked)
        sides.append(replace(side, language=side.language or asked or role))
    ours, theirs = sides
    if ours.language == theirs.language:
        raise UlimiError(f"{first} and {second} are both in {ours.language}. Give vectors of two languages.")
    if (widths := (ours.matrix.shape[1], theirs.matrix.shape[1]))[0] != widths[1]:
        raise UlimiError(
            f"{first} has {widths[0]} dimensions but {second} has {widths[1]}. "
            f"Train the first again with --set dimensions={widths[1]}."
        )
    return ours, theirs
