"""`ulimi embed train`."""

import logging
import os
import time
from collections.abc import Iterable, Sequence

from ulimi import store, text
from ulimi.embed.space import KIND, Space
from ulimi.embed.vectors import differ
from ulimi.errors import UlimiError
from ulimi.settings import Overrides, preset_values
from ulimi.text import Paths, StrPath
from ulimi.text.excluded import read_excluded, without_excluded
from ulimi.text.languages import given_language
from ulimi.text.lines import listed_lines

logger = logging.getLogger(__name__)


_CARD = """\
# Word vectors: {language}

Skip-gram vectors of {dimensions} dimensions for {vocabulary:,} words in lower case,
trained by Ulimi on {words:,} words.

    ulimi embed near THIS_FOLDER WORD
    ulimi embed export THIS_FOLDER --vec words.vec

They reflect their training text, its prejudices included, and its licence may bind them too.
"""


def train(
    files: Paths = (),
    *,
    out: StrPath,
    lines: Iterable[str] | None = None,
    lang: str | None = None,
    columns: Sequence[str] = (),
    exclude: Paths = (),
    subword: bool = False,
    epochs: int | None = None,
    preset: str | None = None,
    settings: Overrides | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Train one language's word vectors into the folder `out`, and return its manifest."""
    started = time.monotonic()
    from ulimi.embed import skipgram
    from ulimi.embed.settings import PRESETS, VectorSettings

    options = {"subword": subword} | ({} if epochs is None else {"epochs": epochs})
    asked = VectorSettings.of(preset_values(preset, PRESETS), options, settings)
    files, exclude = map(text.optional_paths, (files, exclude))
    corpus, lang = _read(files, lines, lang, columns, encoding)
    corpus = without_excluded(corpus, read_excluded(exclude, columns=columns, encoding=encoding))
    request = {
        "data": {"train": store.fingerprint(corpus)},
        "languages": {"language": lang},
        "settings": asked.model_dump() | {"seed": seed},
    }
    with store.build(out, kind=KIND, request=request, inputs=[*files, *exclude], overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} is already trained on this text with these settings.")
            return job.finished
        words = skipgram.split_words(corpus, lang, asked.marks)
        chosen = skipgram.suited(asked, len(words.lines.ids))
        logger.info(
            f"For {len(words.lines.ids):,} words: epochs={chosen.epochs} min_count={chosen.min_count}"
        )
        vectors = skipgram.learn(words, lang, chosen, seed, threads or os.cpu_count() or 1)
        Space([vectors]).save(job.folder)
        details = {"words": len(words.lines.ids), "vocabulary": len(vectors), "dimensions": chosen.dimensions}
        return job.finish(
            languages={"language": lang},
            settings=chosen.model_dump() | {"seed": seed},
            details=details | {"seconds": round(time.monotonic() - started, 1)},
            card=_CARD.format(language=lang or "one language", **details),
        )


def _read(
    files: Sequence[StrPath],
    lines: Iterable[str] | None,
    lang: str | None,
    columns: Sequence[str],
    encoding: str | None,
) -> tuple[list[str], str | None]:
    if bool(files) == (lines is not None):
        raise UlimiError("Give either file names or a list of strings in lines=.")
    corpus = listed_lines(lines or ())
    language = given_language(lang)
    for path in files:
        read = text.read_lines(path, columns=columns, lang=lang, encoding=encoding)
        if differ(language, read.language):
            raise UlimiError(
                f"{path} is in {read.language}, but the files before it are in {language}. "
                "Train each language on its own, then run `ulimi embed align`."
            )
        language = language or read.language
        corpus += read.lines
    return [text.normalise(line) for line in corpus if line.strip()], language
