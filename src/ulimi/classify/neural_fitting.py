"""Training a neural classifier."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from ulimi import store
from ulimi.classify import wordspace
from ulimi.classify.bridge import Bridge
from ulimi.classify.card import Fitted
from ulimi.classify.classifier import Scorer
from ulimi.classify.examples import Example, dev_folds
from ulimi.classify.material import Material
from ulimi.classify.network import Ids, Network
from ulimi.classify.neural import NeuralScorer
from ulimi.classify.settings import Asked, NetworkSettings, TunedSettings
from ulimi.classify.task import ClassificationTask, Encoded
from ulimi.embed import Space
from ulimi.nn import machine
from ulimi.nn.loop import Trainer
from ulimi.nn.schedule import Schedule

logger = logging.getLogger(__name__)

FOLDS = 8  # One is dev,
MOST_DEV = 1000  # but it is checked after every epoch.
FEWEST_STEPS_BETWEEN_CHECKS = 20
CLOSING_SECONDS = 2.0  # Scoring dev and writing the folder, out of `--minutes`.
SPREAD = 0.5  # The standard deviation of a starting vector's numbers.


class _Ready(NamedTuple):
    network: Any
    task: ClassificationTask
    settings: NetworkSettings | TunedSettings
    scorer: Scorer
    details: dict[str, Any]


def fit(
    material: Material,
    bridge: Bridge | None,
    vectors: Space | None,
    asked: Asked,
    job: store.Job,
    *,
    base: str | None,
    seed: int,
    started: float,
    device: str | None,
    threads: int | None,
) -> Fitted:
    team, source = machine.Team(machine.choose_device(device)), "given" if material.dev else "held out"
    material = material if material.dev else _with_dev(material, seed)
    with machine.using_threads(threads):
        if base:
            network, task, settings, scorer, details = _tuned(base, material, asked, team, job, seed)
        else:
            network, task, settings, scorer, details = _own(material, bridge, vectors, asked, seed)
        epochs_between = math.ceil(FEWEST_STEPS_BETWEEN_CHECKS / task.steps_in_an_epoch)
        settings = settings.model_copy(
            update={"check_steps": settings.check_steps or epochs_between * task.steps_in_an_epoch}
        )
        schedule = Schedule(settings, asked.budget, CLOSING_SECONDS * (3 if base else 1))
        log = job.folder / store.LOG_FILE
        state = Trainer(
            network.to(team.device),
            task,
            schedule,
            team,
            scratch=job.scratch,
            log=log,
            seed=seed,
            started=started,
        ).run()
        assert state.best is not None
        scores = (
            task.checked.get(tuple(state.best["dev"].values())) or task.score(network.eval(), task.dev)[0]
        )
    details |= {
        "dev": source,
        "unlabelled": len(material.unlabelled),
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "steps": state.step,
        "epochs": round(state.epochs, 2),
        "best_step": state.best["step"],
        "texts_per_second": round(state.tokens_per_second, 2),
        "device": team.device.type,
    }
    return Fitted(scorer, settings, scores, material.dev, material.train, details)


def _own(material: Material, bridge: Bridge | None, vectors: Space | None, asked: Asked, seed: int) -> _Ready:
    settings, siamese = asked.settings, asked.arch == "siamese"
    assert isinstance(settings, NetworkSettings)
    if vectors:
        settings = settings.model_copy(update={"dimensions": vectors.sides[0].matrix.shape[1]})
    space = wordspace.build(material, bridge, vectors, settings, asked.budget.minutes, seed)
    ids = partial(space.vocabulary.ids, most=settings.max_words)
    train, dev = (_encoded(material, examples, ids) for examples in (material.train, material.dev))
    translations = ids([example.translation or example.text for example in material.train if siamese])
    task = ClassificationTask(
        train, translations, dev, material.labels, settings.batch_texts, settings.crop, settings.word_dropout
    )
    torch.manual_seed(seed)
    network = Network(settings, len(space.vectors), len(material.labels), siamese)
    network.table.vectors.data = torch.from_numpy(space.vectors) * SPREAD * math.sqrt(settings.dimensions)
    return _Ready(network, task, settings, NeuralScorer(space.vocabulary, network), dict(space.details))


def _tuned(
    base: str, material: Material, asked: Asked, team: machine.Team, job: store.Job, seed: int
) -> _Ready:
    """It reads any language, so a translation is one more text."""
    from ulimi.classify.tuned_fitting import prepare

    scorer, settings, details = prepare(base, material, asked, team, job.scratch, seed)
    both = [
        *material.train,
        *(row._replace(text=row.translation) for row in material.train if row.translation),
    ]
    train, dev = (_encoded(material, examples, scorer.ids) for examples in (both, material.dev))
    task = ClassificationTask(
        train, [], dev, material.labels, settings.batch_texts, checked_training_texts=32
    )
    return _Ready(scorer.network, task, settings, scorer, details)


def _encoded(
    material: Material, examples: Sequence[Example], ids: Callable[[list[str]], list[Ids]]
) -> Encoded:
    return Encoded(
        ids([example.text for example in examples]), np.array(material.numbers(examples), np.int64)
    )


def _with_dev(material: Material, seed: int) -> Material:
    held = dev_folds(material.train, max(FOLDS, math.ceil(len(material.train) / MOST_DEV)), seed) == 0
    train, dev = (
        [row for row, is_held in zip(material.train, held, strict=True) if is_held == side]
        for side in (False, True)
    )
    logger.info(f"Held out {len(dev):,} texts as dev.")
    return replace(material, train=train, dev=dev)
