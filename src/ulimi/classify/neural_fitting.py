"""Training a neural classifier."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ulimi import store
from ulimi.classify import wordspace
from ulimi.classify.bridge import Bridge
from ulimi.classify.card import Fitted
from ulimi.classify.examples import Example, dev_folds
from ulimi.classify.material import Material
from ulimi.classify.network import Network
from ulimi.classify.neural import NeuralScorer
from ulimi.classify.settings import Asked, NetworkSettings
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


def fit(
    material: Material,
    bridge: Bridge | None,
    vectors: Space | None,
    asked: Asked,
    job: store.Job,
    *,
    seed: int,
    started: float,
    device: str | None,
    threads: int | None,
) -> Fitted:
    settings, team = asked.settings, machine.Team(machine.choose_device(device))
    assert isinstance(settings, NetworkSettings)
    source = "given" if material.dev else "held out"
    material = material if material.dev else _with_dev(material, seed)
    if vectors:
        settings = settings.model_copy(update={"dimensions": vectors.sides[0].matrix.shape[1]})
    space = wordspace.build(material, bridge, vectors, settings, asked.budget.minutes, seed)

    most = settings.max_words

    def encoded(examples: Sequence[Example]) -> Encoded:
        ids = space.vocabulary.ids([example.text for example in examples], most)
        return Encoded(ids, np.array(material.numbers(examples), np.int64))

    siamese = asked.arch == "siamese"
    seconds = [example.translation or example.text for example in material.train if siamese]
    translations = space.vocabulary.ids(seconds, most)
    task = ClassificationTask(
        encoded(material.train), translations, encoded(material.dev), material.labels, settings
    )
    epochs_between = math.ceil(FEWEST_STEPS_BETWEEN_CHECKS / task.steps_in_an_epoch)
    settings = settings.model_copy(
        update={"check_steps": settings.check_steps or epochs_between * task.steps_in_an_epoch}
    )

    with machine.using_threads(threads):
        torch.manual_seed(seed)
        network = Network(settings, len(space.vectors), len(material.labels), siamese)
        network.table.vectors.data = torch.from_numpy(space.vectors) * SPREAD * math.sqrt(settings.dimensions)
        schedule, log = Schedule(settings, asked.budget, CLOSING_SECONDS), job.folder / store.LOG_FILE
        trainer = Trainer(
            network.to(team.device),
            task,
            schedule,
            team,
            scratch=job.scratch,
            log=log,
            seed=seed,
            started=started,
        )
        state = trainer.run()
        scores = task.score(network.eval(), task.dev)[0]
    assert state.best is not None
    details = {
        "dev": source,
        "unlabelled": len(material.unlabelled),
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "steps": state.step,
        "epochs": round(state.epochs, 2),
        "best_step": state.best["step"],
        "device": team.device.type,
    }
    return Fitted(
        NeuralScorer(space.vocabulary, network),
        settings,
        scores,
        material.dev,
        material.train,
        details | space.details,
    )


def _with_dev(material: Material, seed: int) -> Material:
    held = dev_folds(material.train, max(FOLDS, math.ceil(len(material.train) / MOST_DEV)), seed) == 0
    train, dev = (
        [row for row, is_held in zip(material.train, held, strict=True) if is_held == side]
        for side in (False, True)
    )
    logger.info(f"Held out {len(dev):,} texts as dev.")
    return replace(material, train=train, dev=dev)
