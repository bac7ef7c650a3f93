"""`ulimi mt translate`, `eval` and `score`. A string is a path; text in memory goes in `lines` or `pairs`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from ulimi import text
from ulimi.errors import UlimiError
from ulimi.mt import leakage, metrics
from ulimi.mt.engine import Search
from ulimi.mt.loading import is_pretrained, load
from ulimi.mt.metrics import Scores
from ulimi.mt.translator import Translator
from ulimi.text import Direction, Lines, Pairs, StrPath

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scores):
    copy_chrf: float  # what the source itself scores, untranslated
    copy_bleu: float
    seen: int  # lines whose source or reference the model trained on
    unseen: Scores | None  # the other lines, if some were seen and some were not
    pretrained: bool
    sources: list[str]
    references: list[list[str]]
    translations: list[str]

    def as_dict(self) -> dict[str, Any]:
        texts = ("sources", "references", "translations")
        return {name: value for name, value in super().as_dict().items() if name not in texts}

    def summary(self) -> str:
        leak = f"The model trained on {self.seen:,} of these {self.lines:,} lines."
        if self.pretrained:
            leak = f"Ulimi trained it on {self.seen:,} of these lines. Its base may have seen any of them."
        if self.unseen:
            leak += f" On the others: chrF++ {self.unseen.chrf:.1f}, BLEU {self.unseen.bleu:.1f}."
        copy = f"Copying the source scores chrF++ {self.copy_chrf:.1f}, BLEU {self.copy_bleu:.1f}."
        return "\n".join([super().summary(), copy, leak])


def evaluate(
    model: StrPath,
    source: StrPath | None = None,
    references: StrPath | Sequence[StrPath] = (),
    *,
    pairs: Iterable[tuple[str, str]] | None = None,
    search: Search = Search(),
    columns: Sequence[str] = (),
    to: str | None = None,
    from_: str | None = None,
    encoding: str | None = None,
    device: str | None = None,
    engine: str | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Translate `source` and score it against one or more references.

    A table alone holds both sides: in the model's languages' columns, or in the two `columns`.
    """
    translator = load(model, device=device, engine=engine, threads=threads)
    references = text.optional_paths(references)
    way = _direction(translator, from_, to, source, references[0] if references else None)
    if (source is None) == (pairs is None):
        raise UlimiError("Give either a source file and its references, or text in pairs=.")
    if source is None:
        given = Pairs.of(pairs or ())
        sources, targets = given.source, [given.target]
    elif references:
        read = text.read_lines(source, columns=columns, lang=_hint(source, way.source), encoding=encoding)
        _warn_of_language(read, way.source)
        sources, *targets = _aligned(read, *_references(references, way.target, encoding))
    else:
        names = [*columns, *way[len(columns) :]]
        given = text.read_pairs(source, source=names[0], target=names[1], encoding=encoding)
        sources, targets = given.source, [given.target]

    translations = translator.translate(sources, search, source=way.source, to=way.target)
    seen = leakage.seen(Path(model), sources, targets)
    unseen = None
    if seen.any() and not seen.all():
        ours, *theirs = (list(compress(lines, ~seen)) for lines in (translations, *targets))
        unseen = metrics.score_lines(ours, theirs)
    copy = metrics.score_lines(sources, targets)
    return Evaluation(
        **vars(metrics.score_lines(translations, targets)),
        copy_chrf=copy.chrf,
        copy_bleu=copy.bleu,
        seen=int(seen.sum()),
        unseen=unseen,
        pretrained=is_pretrained(model),
        sources=sources,
        references=targets,
        translations=translations,
    )


def score(
    hypotheses: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    against: StrPath | None = None,
    columns: Sequence[str] = (),
    encoding: str | None = None,
) -> Scores:
    """Score any system's output. With `against`, a paired bootstrap says whether it beats that system's."""
    systems = [
        text.read_lines(path, columns=columns, encoding=encoding, allow_empty=True)
        for path in (hypotheses, against)
        if path is not None
    ]
    ours, *others = _aligned(*systems, *_references(references, systems[0].language, encoding))
    theirs = None if against is None else others.pop(0)
    return metrics.score_lines(ours, others, against=theirs)


def translate(
    model: StrPath,
    file: StrPath | None = None,
    *,
    lines: Iterable[str] | None = None,
    search: Search = Search(),
    to: str | None = None,
    from_: str | None = None,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    device: str | None = None,
    engine: str | None = None,
    threads: int | None = None,
) -> list[str]:
    """One translation for each line. With neither `file` nor `lines`, reads standard input."""
    translator = load(model, device=device, engine=engine, threads=threads)
    way = _direction(translator, from_, to, file)
    if lines is None:
        read = text.read_lines(
            file,
            columns=columns,
            lang=_hint(file, way.source),
            encoding=encoding,
            allow_empty=True,
        )
        _warn_of_language(read, way.source)
        lines = read.lines
    elif file is not None or isinstance(lines, str):
        raise UlimiError("Give either a file, or a list of strings in lines=.")
    return translator.translate(lines, search, source=way.source, to=way.target)


def _direction(
    translator: Translator, source: str | None, target: str | None, *files: StrPath | None
) -> Direction:
    """Where the options leave a choice, the files' names make it."""
    asked, offered = [source, target], translator.directions
    for side, file in enumerate(files):
        if file is not None and len(offered) != 1 and not asked[side]:
            named = text.language_of(file)
            # A base model takes any language. For another, a name that is not its own only earns a warning.
            known = not offered or any(text.same_language(named, one[side]) for one in offered)
            asked[side] = named if known else None
    return translator.direction(*asked)


def _hint(path: StrPath | None, language: str | None) -> str | None:
    """The model's language picks a table's column. A plain file names its own."""
    return language if path is not None and text.is_table(path) else None


def _warn_of_language(read: Lines, expected: str | None) -> None:
    if read.language and expected and not text.same_language(read.language, expected):
        logger.warning(
            f"{read.path} is named as {read.language}, but {expected} belongs here. Check the order."
        )


def _references(
    paths: StrPath | Sequence[StrPath], language: str | None, encoding: str | None
) -> list[Lines]:
    references = []
    for path in text.path_list(paths):
        references.append(text.read_lines(path, lang=_hint(path, language), encoding=encoding))
        _warn_of_language(references[-1], language)
    return references


def _aligned(*files: Lines) -> list[list[str]]:
    """Each file's lines, up to the last at which any has text."""
    ends = [
        max((row + 1 for row, line in enumerate(read.lines) if line.strip()), default=0) for read in files
    ]
    longest = files[ends.index(max(ends))]
    for read in files:
        if len(read) < max(ends):
            raise UlimiError(
                f"{longest.path} has {len(longest):,} lines but {read.path} has {len(read):,}. "
                "Give files with one line for each sentence, blank lines included."
            )
    return [read.lines[: max(ends)] for read in files]
