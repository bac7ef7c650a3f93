"""The part of `mt train` that needs PyTorch: from prepared text to the files of a model."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ulimi.corpus.report import REJECTED_FILE
from ulimi.errors import UlimiError
from ulimi.mt import kinship, leakage, sizing
from ulimi.mt.codec import Codec
from ulimi.mt.conversion import write_ctranslate2
from ulimi.mt.material import Material
from ulimi.mt.network import Network
from ulimi.mt.settings import TranslatorSettings
from ulimi.mt.task import TranslationTask
from ulimi.mt.translator import CTRANSLATE2_FOLDER, WEIGHTS_FILE, Decoding
from ulimi.nn.checkpoint import save_weights
from ulimi.nn.loop import Trainer
from ulimi.nn.machine import Team
from ulimi.nn.schedule import Schedule, State
from ulimi.nn.settings import Budget
from ulimi.store import LOG_FILE
from ulimi.text import Pairs, detokenise

logger = logging.getLogger(__name__)

# Attention's memory grows with the square of a sentence's length.
LONGEST_UNITS = 1024
# Writing the folder and leaving the interpreter, out of `--minutes`.
CLOSING_SECONDS = 2.0


@dataclass(frozen=True)
class Fitted:
    network: Network
    task: TranslationTask
    state: State

    @property
    def best(self) -> dict[str, Any]:
        assert self.state.best is not None
        return self.state.best

    def write(self, folder: Path, material: Material) -> dict[str, Any]:
        """Write the model's files, and return the details for its manifest."""
        self.task.codec.save(folder)
        save_weights(folder / WEIGHTS_FILE, self.network.state_dict())
        write_ctranslate2(self.network, self.task.codec, folder / CTRANSLATE2_FOLDER)
        leakage.remember(material.train, folder)
        material.cleaned.write_rejected(folder / REJECTED_FILE)
        state = self.state
        return {
            "decoding": asdict(self.task.decoding),
            "parameters": sum(parameter.numel() for parameter in self.network.parameters()),
            "pairs": len(self.task.sources),
            "dev_pairs": len(material.dev),
            "dev_held_out": material.dev_held_out,
            "cleaning": material.cleaned.as_dict(),
            **state.summary(),
            "target_tokens_per_second": round(state.tokens_per_second),
        }

    @classmethod
    def fit(
        cls,
        task: TranslationTask,
        budget: Budget,
        team: Team,
        folder: Path,
        scratch: Path,
        seed: int,
        started: float,
    ) -> Self:
        torch.manual_seed(seed)
        settings, log = task.settings, folder / LOG_FILE
        network = Network(settings, task.codec, task.blend).to(team.device)
        schedule = Schedule(settings, budget, CLOSING_SECONDS)
        state = Trainer(
            network, task, schedule, team, scratch=scratch, log=log, seed=seed, started=started
        ).run()
        network.table.bake()
        return cls(network.eval(), task, state)


def make_task(
    train: Pairs, dev: Pairs, settings: TranslatorSettings, seed: int, threads: int | None
) -> TranslationTask:
    codec, sources, targets = Codec.learn(train.source, train.target, settings, seed, threads)
    ids = codec.ids(sources), codec.ids(targets)
    lengths = np.array([[len(row) for row in side] for side in ids])
    rows = np.flatnonzero(lengths.max(0) <= LONGEST_UNITS)
    if not len(rows):
        raise UlimiError(f"Every pair is longer than {LONGEST_UNITS} units. Give one sentence to a line.")
    if len(rows) < len(sources):
        logger.warning(f"Left out {len(sources) - len(rows):,} pairs of more than {LONGEST_UNITS} units.")
    decoding = Decoding(
        longest_source=max(100, int(np.percentile([len(train.source[row]) for row in rows], 98))),
        length_ratio=round(float(lengths[1, rows].sum() / lengths[0, rows].sum()), 3),
        least_share=settings.least_share,
        repetition_penalty=settings.repetition_penalty or sizing.repetition_penalty(ids[1]),
        length_penalty=settings.length_penalty,
        detokenise=bool(np.mean([detokenise(line) != line for line in train.source[:2000]]) < 0.05),
    )
    source_ids, target_ids = ([side[row] for row in rows] for side in ids)
    weights = settings.spelling_weight, settings.lexicon_weight
    blend = kinship.blend(codec.segmenter.texts, source_ids, target_ids, *weights) if any(weights) else None
    sources, targets = ([side[row] for row in rows] for side in (sources, targets))
    return TranslationTask(codec, blend, sources, targets, dev, decoding, settings)
