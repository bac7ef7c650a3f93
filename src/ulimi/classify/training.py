"""`ulimi classify train`."""

import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ulimi import pretrained, store, text
from ulimi.classify.classifier import KIND
from ulimi.classify.examples import examples_of, read_examples, read_texts
from ulimi.errors import UlimiError
from ulimi.settings import Overrides
from ulimi.text import Paths, StrPath
from ulimi.text.excluded import read_excluded

logger = logging.getLogger(__name__)


_SOURCES = "--parallel text, a --lexicon, a --translator or a --translation column"


def train(
    files: Paths = (),
    *,
    out: StrPath,
    rows: Iterable[tuple[str, str]] | None = None,
    columns: Sequence[str] = (),
    label: str | None = None,
    keep: Sequence[str] = (),
    dev: Paths = (),
    exclude: Paths = (),
    unlabelled: Paths = (),
    lang: str | None = None,
    to: str | None = None,
    parallel: Paths = (),
    lexicon: StrPath | None = None,
    translator: StrPath | None = None,
    translation: str | None = None,
    to_labelled: Paths = (),
    vectors: StrPath | None = None,
    arch: str | None = None,
    base: StrPath | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    preset: str | None = None,
    settings: Overrides | None = None,
    seed: int = 1,
    device: str | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Train a classifier into the folder `out`, or resume it, and return its manifest.

    `files` are labelled tables in `lang`, and `rows` the same as (text, label) in memory. `arch` is `linear`
    unless a preset says otherwise, and `base` is a pretrained encoder to fine-tune in its place.
    `parallel`, `lexicon`, `translator` or the column `translation` carries
    the labels into a second language, `to`, which `to_labelled` and `unlabelled` are then in.
    """
    started = time.monotonic()
    # These take up to two seconds to import, and predicting needs none of them.
    from ulimi import embed
    from ulimi.classify import material as preparing
    from ulimi.classify.bridge import Bridge
    from ulimi.classify.settings import Asked, LinearSettings
    from ulimi.nn.settings import Budget

    asked = Asked.of(arch, preset, settings, Budget(minutes, steps, epochs), base)
    crosses = bool(parallel or lexicon or translator or translation)
    _check_options(asked.arch, crosses, bool(to or to_labelled), bool(vectors))
    if bool(files) == (rows is not None):
        raise UlimiError("Give either labelled tables or (text, label) pairs in rows=.")
    files, dev, exclude, unlabelled, parallel, to_labelled = map(
        text.optional_paths, (files, dev, exclude, unlabelled, parallel, to_labelled)
    )
    first = read_examples(files, columns, label, encoding, translation) if rows is None else examples_of(rows)
    second = [row._replace(second=True) for row in read_examples(to_labelled, columns, label, encoding)]
    material = preparing.prepare(
        first + second,
        read_examples(dev, columns, label, encoding),
        [line for path in unlabelled for line in read_texts(path, columns, encoding)[0]],
        read_excluded(exclude, columns=columns, label=label, encoding=encoding),
        keep,
    )
    lang, to = (name and (text.language_code(name) or name) for name in (lang, to))
    lang = lang or (text.language_of(files[0]) if files else None)
    lexicon, translator = (Path(path) if path else None for path in (lexicon, translator))
    bridge = None
    if crosses:
        marks = getattr(asked.settings, "marks", True)  # A pretrained model reads them.
        bridge = Bridge.read(first, parallel, lexicon, translator, (lang, to), marks, encoding)
        lang, to = bridge.language, bridge.second_language
    material = replace(material, language=lang, second_language=to)
    space = embed.load(vectors, encoding=encoding) if vectors else None
    if space and crosses and len(space.sides) < 2:
        raise UlimiError(f"{vectors} holds one language. Give a folder that `ulimi embed align` wrote.")

    data = material.fingerprints() | (bridge.fingerprints() if bridge else {})
    data |= {"vectors": space.fingerprint()} if space else {}
    data |= {"base": pretrained.identity(base)} if base else {}
    run = {**asdict(asked.budget), "seed": seed}
    given = asked.settings.model_dump(exclude_unset=bool(base), exclude_defaults=not base)
    request = {"data": data, "languages": [lang, to], "settings": {"arch": asked.arch, **given, **run}}
    inputs = [*files, *dev, *exclude, *unlabelled, *parallel, *to_labelled]
    inputs += [Path(path) for path in (lexicon, translator, vectors, base) if path]
    with store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} is already trained on these texts with these settings.")
            return job.finished
        if bridge:
            material = replace(material, train=bridge.translated(material.train, threads))
        if isinstance(asked.settings, LinearSettings):
            from ulimi.classify import linear_fitting

            sentences = bridge.parallel.target if bridge and bridge.parallel else []
            fitted = linear_fitting.fit(material, asked.settings, seed, sentences)
        else:
            from ulimi.classify import neural_fitting

            fitted = neural_fitting.fit(
                material,
                bridge,
                space,
                asked,
                job,
                base=pretrained.name(base) if base else None,
                seed=seed,
                started=started,
                device=device,
                threads=threads,
            )
        fitted.details["columns"] = list(columns)
        return fitted.finish(job, material, asked.arch, run, time.monotonic() - started)


def _check_options(arch: str, crosses: bool, names_second: bool, has_vectors: bool) -> None:
    if arch == "siamese" and not crosses:
        raise UlimiError(f"A Siamese network reads each text in two languages. Give {_SOURCES}.")
    if arch == "bilstm" and crosses:
        raise UlimiError("--arch bilstm reads one language. For two, give --arch siamese or --arch linear.")
    if names_second and not crosses:
        raise UlimiError(f"--to and --to-labelled need a way into the second language. Give {_SOURCES}.")
    if arch in ("linear", "pretrained") and has_vectors:
        raise UlimiError(f"A {arch} classifier uses no --vectors. Add --arch bilstm or --arch siamese.")
