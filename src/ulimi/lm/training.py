"""`ulimi lm train`."""

import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ulimi import store, text
from ulimi.lm import ngram_fitting
from ulimi.lm.donors.donor import Donor, Respelt
from ulimi.lm.fitted import Fitted
from ulimi.lm.material import Material, kept_apart
from ulimi.lm.model import KIND
from ulimi.lm.ngram_settings import NgramSettings
from ulimi.lm.passage import Passage, read_passage
from ulimi.lm.plan import NGRAM, Asked
from ulimi.lm.unit_learning import UnitPlan, units_identity
from ulimi.lm.units import bare_words, has_bare_words
from ulimi.nn.settings import Budget
from ulimi.text import Paths, StrPath
from ulimi.text.excluded import read_excluded

logger = logging.getLogger(__name__)


_ALREADY = "%s is already trained on this text with these settings."


def train(
    files: Paths = (),
    *,
    out: StrPath,
    lines: Iterable[str] | None = None,
    dev: Paths = (),
    dev_lines: Iterable[str] | None = None,
    exclude: Paths = (),
    donors: Paths = (),
    rules: Paths = (),
    arch: str | None = None,
    units: StrPath | None = None,
    order: int | None = None,
    vocab: StrPath | None = None,
    init: StrPath | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    columns: Sequence[str] = (),
    lang: str | None = None,
    seed: int = 1,
    device: str | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Train a language model into the folder `out`, or resume it, and return its manifest.

    It is an n-gram model unless `arch` names a neural one. `rules` has one entry for each of `donors`, or is
    empty to learn them all. `vocab` is a file of words, and `init` a neural model to go on from.
    """
    started = time.monotonic()
    options = {"units": units and os.fspath(units), "order": order}
    given = {name: value for name, value in options.items() if value is not None} | dict(settings or {})
    asked = Asked.of(arch, preset, given, Budget(minutes, steps, epochs), init is not None)
    files, dev, exclude, donors = map(text.optional_paths, (files, dev, exclude, donors))
    rules = [rules] if isinstance(rules, str | os.PathLike) else list(rules)
    reading: dict[str, Any] = {"columns": columns, "lang": lang, "encoding": encoding}
    sources = _Sources(
        read_passage(files, lines, **reading),
        read_passage(dev, dev_lines, **reading) if dev or dev_lines is not None else None,
        Passage(read_excluded(exclude, columns=columns, encoding=encoding)),
        Donor.read_all(donors, rules, columns, encoding),
        read_passage(vocab, None, **reading) if vocab else None,
    )
    language, method = sources.train.language, asked.settings.get("units")
    request: dict[str, Any] = {
        "data": sources.fingerprints() | {"init": init and store.read_manifest(init, verify=()).identity},
        "languages": {"text": language},
        "settings": {"arch": asked.arch, **asked.settings, **asdict(asked.budget), "seed": seed},
    }
    request["settings"]["units"] = method and units_identity(method)
    inputs = [
        *files,
        *dev,
        *exclude,
        *donors,
        *(one for one in (*rules, vocab, init, method) if one and Path(one).exists()),
    ]
    bare = asked.settings.get("bare") or any(has_bare_words(Path(one)) for one in (method, init) if one)
    plan = UnitPlan(method or "bpe", asked.settings.get("vocabulary"), None, bare, language, seed, threads)

    if asked.arch == NGRAM:
        with store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite) as job:
            if job.finished:
                logger.info(_ALREADY, out)
                return job.finished
            material, respelt = sources.prepare(bare)
            fitted = ngram_fitting.fit(material, NgramSettings.of(asked.settings), plan)
            return _finish(
                job,
                fitted,
                f"A Kneser-Ney model of order {fitted.settings['order']}",
                NGRAM,
                material,
                respelt,
            )

    # PyTorch takes a second or two to import, which is part of the budget.
    from ulimi.lm.neural import fitting
    from ulimi.nn import claim, machine

    with machine.using_threads(threads), machine.joining_team(machine.choose_device(device)) as team:
        request["settings"]["processes"] = team.size
        build = store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite)
        with claim.claiming(team, build) as held:
            if held.finished:
                logger.info(_ALREADY, out)
                return held.finished
            material, respelt = team.ask_leader(lambda: sources.prepare(bare))
            fitted = fitting.fit(material, asked, plan, init, held, started)
            what = f"A network ({fitted.settings['body']}) of {fitted.details['parameters']:,} parameters"
            return held.finish(lambda job: _finish(job, fitted, what, asked.arch, material, respelt))


@dataclass(frozen=True)
class _Sources:
    train: Passage
    dev: Passage | None
    excluded: Passage
    donors: list[Donor]
    vocabulary: Passage | None

    def fingerprints(self) -> dict[str, Any]:
        texts = {"train": self.train, "dev": self.dev, "exclude": self.excluded, "vocab": self.vocabulary}
        prints = {
            name: store.fingerprint(passage.lines) if passage else None for name, passage in texts.items()
        }
        return prints | {"donors": [donor.fingerprint() for donor in self.donors]}

    def prepare(self, bare: bool) -> tuple[Material, list[Respelt]]:
        def as_read(passage: Passage) -> Passage:
            return (
                Passage.of(bare_words(passage, self.train.language).lines, self.train.language)
                if bare
                else passage
            )

        others = Passage([*self.excluded.lines, *(self.dev.lines if self.dev else [])])
        train = kept_apart(as_read(self.train), others, "the training text")
        donors = [
            replace(one, passage=kept_apart(one.passage, others, one.name)).respelt(train)
            for one in self.donors
        ]
        words = as_read(self.vocabulary).numbered[0].words() if self.vocabulary else []
        # A decoder's word list often names these, which are not words.
        vocabulary = [word for word in words if word not in ("", "<s>", "</s>", "<unk>")]
        return Material(
            train, self.dev and as_read(self.dev), [as_read(one.passage) for one in donors], vocabulary
        ), donors


def _finish(
    job: store.Job, fitted: Fitted, what: str, arch: str, material: Material, donors: Sequence[Respelt]
) -> store.Manifest:
    train, weights = material.train, fitted.donor_weights or [None] * len(donors)
    details = {"lines": len(train), "words": train.words, "dev_held_out": material.dev is None}
    records = [
        donor.record(job.folder, number, weights[number - 1]) for number, donor in enumerate(donors, 1)
    ]
    what += f", trained by Ulimi on {train.words:,} words" + " and on text in a donor language" * bool(donors)
    fitted = replace(fitted, settings={"arch": arch, **fitted.settings})
    return fitted.finish(job, what, train.language, details | {"donors": records})
