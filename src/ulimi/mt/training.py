"""`ulimi mt train`."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ulimi import pretrained, store, text
from ulimi.errors import UlimiError
from ulimi.mt import directions
from ulimi.mt.loading import identity
from ulimi.mt.translator import KIND
from ulimi.text import Direction, Pairs, Paths, StrPath
from ulimi.text.excluded import read_excluded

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
    mono: Paths = (),
    mono_source: Paths = (),
    mono_limit: int | None = None,
    rounds: int | None = None,
    backward: StrPath | None = None,
    init: StrPath | None = None,
    base: StrPath | None = None,
    like: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    arch: str | None = None,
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

    `files` and `dev` are plain files two by two, source then target, or tables that hold both sides. Several
    language pairs train one model. `mono` is text in the target language to back-translate, for `rounds`.
    `init` is a translator to go on from, and `base` a pretrained one, in which a new language starts as
    the language `like`. `minutes` covers the whole call. With no budget, training stops when
    dev stops improving.
    """
    started = time.monotonic()
    # These take a second or two to import, which is part of the budget, and translating needs none of them.
    from ulimi.mt import material, monolingual, plan
    from ulimi.mt import rounds as looping
    from ulimi.mt.stage import Run
    from ulimi.nn import machine
    from ulimi.nn.claim import claiming
    from ulimi.nn.settings import Budget

    asked = plan.Asked.of(arch, preset, settings, clean, Budget(minutes, steps, epochs), base, like, init)
    files, dev, exclude, mono, mono_source = map(
        text.optional_paths, (files, dev, exclude, mono, mono_source)
    )
    rounds = plan.check_rounds(mono, mono_source, rounds, mono_limit, backward)
    corpora = _read(files, pairs, source, target, encoding)
    if not corpora:
        raise UlimiError("There is nothing to train on. Give parallel files, or text in pairs=.")
    ways = [Direction.of(corpus) for corpus in corpora]
    sources, targets = zip(*ways, strict=True)
    devs = _read_dev(dev, dev_pairs, ways, source, target, encoding)
    excluded = read_excluded(exclude, encoding=encoding)
    texts = monolingual.read(mono, targets, encoding), monolingual.read(mono_source, sources, encoding)
    models = {name: model for name, model in (("init", init), ("backward", backward)) if model is not None}
    data = {
        "train": _fingerprint(corpora),
        "dev": _fingerprint(devs) if devs else None,
        "exclude": store.fingerprint(excluded) if excluded else None,
        **{
            name: store.fingerprint(*(one.lines for one in read))
            for name, read in zip(("mono", "mono_source"), texts, strict=True)
            if read
        },
        **{name: identity(model) for name, model in models.items()},
        **({"base": pretrained.identity(base)} if base else {}),
    }
    if backward is not None:
        looping.check_backward(backward, ways)

    with ExitStack() as held:
        held.enter_context(machine.using_threads(threads))
        team = held.enter_context(machine.joining_team(machine.choose_device(device)))
        asked_of_run: dict[str, Any] = {**asdict(asked.budget), "seed": seed, "processes": team.size}
        asked_of_run |= {"rounds": rounds, "mono_limit": mono_limit} if rounds else {}
        asked_of_run |= {"like": like} if like else {}
        given = {**asked.model, **asked.cleaning, **asked.loop, **asked_of_run}
        request = {"data": data, "languages": directions.languages(ways), "settings": given}
        inputs = [*files, *dev, *exclude, *mono, *mono_source, *models.values(), *filter(None, [base])]
        build = store.build(out, kind=KIND, request=request, inputs=inputs, overwrite=overwrite)
        claim = held.enter_context(claiming(team, build))
        if claim.finished:
            if team.leads:
                logger.info(f"{out} is already trained on these pairs with these settings.")
            return claim.finished

        cleaning = asked.cleaning_settings()
        prepared = team.ask_leader(lambda: material.prepare(corpora, devs, excluded, cleaning, seed))
        lesson = replace(prepared.lesson, start=None if init is None else Path(init))
        run = Run(asked, team, seed, threads, {"cleaning": cleaning.model_dump(), "run": asked_of_run})
        if not rounds:
            chosen = team.ask_leader(lambda: plan.choose(asked, lesson, asked.budget, team, claim.scratch))
            return run.train(claim, lesson, chosen, asked.budget, started, prepared.write)

        further = team.ask_leader(
            lambda: monolingual.prepare_both(texts, lesson, excluded, cleaning, mono_limit, seed)
        )
        return looping.Loop.of(run, claim, lesson, further, rounds, backward, started).train(prepared.write)


def _read(
    files: Sequence[StrPath],
    pairs: Iterable[tuple[str, str]] | None,
    source: str | None,
    target: str | None,
    encoding: str | None,
) -> list[Pairs]:
    if pairs is None:
        return text.read_directions(files, source=source, target=target, encoding=encoding) if files else []
    if files:
        raise UlimiError("Both files and pairs in memory were given. Give one or the other.")
    return [Pairs.of(pairs, source, target)]


def _read_dev(
    files: Sequence[StrPath],
    pairs: Iterable[tuple[str, str]] | None,
    ways: Sequence[Direction],
    source: str | None,
    target: str | None,
    encoding: str | None,
) -> list[Pairs]:
    if len(ways) == 1:
        return _read(files, pairs, source or ways[0].source, target or ways[0].target, encoding)
    if pairs is not None:
        raise UlimiError("With several directions, dev must be in files, whose names give their languages.")
    return text.read_directions(files, among=ways, encoding=encoding) if files else []


def _fingerprint(corpora: Sequence[Pairs]) -> str:
    return store.fingerprint(*(side for pairs in corpora for side in (pairs.source, pairs.target)))
