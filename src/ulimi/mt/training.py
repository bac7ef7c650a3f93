"""`ulimi mt train`."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.mt.translator import KIND
from ulimi.text import Pairs, Paths, StrPath

logger = logging.getLogger(__name__)


def train(
    files: Paths = (),
    *,
    out: StrPath,
    pairs: Iterable[tuple[str, str]] | None = None,
    dev: Paths = (),
    dev_pairs: Iterable[tuple[str, str]] | None = None,
    exclude: Paths = (),
    source: str | None = None,
    target: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    arch: str = "transformer",
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    clean: bool = True,
    seed: int = 1,
    device: str | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Train a translator into the folder `out`, or resume it, and return its manifest.

    `files` and `dev` are plain files two by two, source then target, or tables that hold both sides.
    `minutes` covers the whole call. With no budget, training stops when dev stops improving.
    """
    started = time.monotonic()
    # These take a second or two to import, which is part of the budget, and translating needs none of them.
    from ulimi.corpus.inputs import Reading, read_references
    from ulimi.mt import card, fitting, material, plan
    from ulimi.nn import machine
    from ulimi.nn.claim import claiming
    from ulimi.nn.settings import Budget

    asked = plan.Asked.of(arch, preset, settings, clean, Budget(minutes, steps, epochs))
    files, dev, exclude = map(text.optional_paths, (files, dev, exclude))
    corpus = _read(files, pairs, source, target, encoding)
    if corpus is None:
        raise UlimiError("There is nothing to train on. Give parallel files, or text in pairs=.")
    languages = {"source": corpus.source_language, "target": corpus.target_language}
    checks = _read(
        dev, dev_pairs, source or corpus.source_language, target or corpus.target_language, encoding
    )
    kept_out = read_references(exclude, Reading(encoding=encoding))
    excluded = [line for read in kept_out for side in read.sides for line in side]

    with ExitStack() as held:
        held.enter_context(machine.using_threads(threads))
        team = held.enter_context(machine.joining_team(machine.choose_device(device)))
        data = {
            "train": store.fingerprint(corpus.source, corpus.target),
            "dev": checks and store.fingerprint(checks.source, checks.target),
            "exclude": store.fingerprint(excluded) if excluded else None,
        }
        run = {**asdict(asked.budget), "seed": seed, "processes": team.size}
        request = {"data": data, "languages": languages, "settings": {**asked.model, **asked.cleaning, **run}}
        build = store.build(
            out, kind=KIND, request=request, inputs=[*files, *dev, *exclude], overwrite=overwrite
        )
        claim = held.enter_context(claiming(team, build))
        folder, scratch = claim.folder, claim.scratch
        if claim.finished:
            if team.leads:
                logger.info(f"{out} is already trained on these pairs with these settings.")
            return claim.finished

        cleaning = asked.cleaning_settings()
        prepared = team.ask_leader(lambda: material.prepare(corpus, checks, excluded, cleaning, seed))
        chosen = team.ask_leader(lambda: plan.choose(asked, prepared.train, team, scratch))
        task = fitting.make_task(prepared.train, prepared.dev, chosen, seed, threads)
        fitted = fitting.Fitted.fit(task, asked.budget, team, folder, scratch, seed, started)

        def finish(job: store.Job) -> store.Manifest:
            details = fitted.write(folder, prepared)
            details |= {"device": team.device.type}
            used = {"model": task.settings.model_dump(), "cleaning": cleaning.model_dump(), "run": run}
            scores = {"dev_chrf": round(fitted.best["dev"]["chrf"], 2)}
            readme = card.write(languages, task.settings, scores, details)
            return job.finish(languages=languages, settings=used, scores=scores, details=details, card=readme)

        return claim.finish(finish)


def _read(
    files: Sequence[StrPath],
    pairs: Iterable[tuple[str, str]] | None,
    source: str | None,
    target: str | None,
    encoding: str | None,
) -> Pairs | None:
    if pairs is None:
        return text.read_pairs(files, source=source, target=target, encoding=encoding) if files else None
    if files:
        raise UlimiError("Both files and pairs in memory were given. Give one or the other.")
    return Pairs.of(pairs, source, target)
