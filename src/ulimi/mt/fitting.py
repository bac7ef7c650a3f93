"""Training one of Ulimi's own networks: from a lesson's text to the files of a model."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ulimi.mt import kinship, sizing
from ulimi.mt.codec import Codec
from ulimi.mt.conversion import write_ctranslate2
from ulimi.mt.directions import targets_of
from ulimi.mt.inheriting import Ancestor
from ulimi.mt.lesson import Lesson
from ulimi.mt.loading import WEIGHTS_FILE, ctranslate2_folders
from ulimi.mt.material import is_detokenised
from ulimi.mt.mixture import Pool, short_enough
from ulimi.mt.network import Network
from ulimi.mt.route import Decoding
from ulimi.mt.settings import TranslatorSettings
from ulimi.mt.task import TranslationTask
from ulimi.nn.checkpoint import save_weights
from ulimi.nn.machine import Team
from ulimi.text import Direction, Pairs

# Attention's memory grows with the square of a sentence's length.
LONGEST_UNITS = 1024


class OwnLearner:
    closing_seconds = 2.0  # Writing the folder and leaving the interpreter.

    def __init__(
        self, lesson: Lesson, settings: TranslatorSettings, team: Team, seed: int, threads: int | None
    ) -> None:
        start = lesson.start
        # Other hosts may not see the leader's disk.
        ancestor = team.ask_leader(lambda: Ancestor.load(start)) if start else None
        self.task = make_task(lesson, settings, seed, threads, ancestor)
        torch.manual_seed(seed)
        self.network = Network(settings, self.task.codec, self.task.blend)
        if ancestor:
            ancestor.hand_down(self.network, self.task.codec, targets_of(lesson.directions))
        self.network.to(team.device)

    def write(self, folder: Path) -> dict[str, Any]:
        network, task = self.network.eval(), self.task
        network.table.bake()
        task.codec.save(folder)
        save_weights(folder / WEIGHTS_FILE, network.state_dict())
        if task.settings.arch == "transformer":
            for language, place in enumerate(ctranslate2_folders(folder, len(targets_of(task.decodings)))):
                write_ctranslate2(network, task.codec, place, language)
        return {
            "directions": [{"decoding": asdict(decoding)} for decoding in task.decodings.values()],
            "parameters": sum(parameter.numel() for parameter in network.parameters()),
            "pairs": sum(len(pool.targets) for pool in task.pools if not pool.synthetic),
        }


def make_task(
    lesson: Lesson,
    settings: TranslatorSettings,
    seed: int,
    threads: int | None,
    ancestor: Ancestor | None = None,
) -> TranslationTask:
    earlier = ancestor.codec if ancestor else None
    continues = bool(ancestor and ancestor.shares_a_direction(lesson.directions))
    codec, *sides = Codec.learn(lesson, settings, seed, threads, earlier, continues)
    remaining, targets = [iter(side) for side in sides], targets_of(lesson.directions)
    pools, forms, decodings = [], [], {}
    for number, pairs in enumerate([*lesson.real, *lesson.synthetic]):
        synthetic = number >= len(lesson.real)
        texts = [list(islice(side, len(pairs))) for side in remaining]
        ids = [codec.ids(side) for side in texts]
        rows = short_enough(ids, LONGEST_UNITS)
        sources, written = ([side[row] for row in rows] for side in ids)
        prefix = codec.prefix(pairs.target_language, synthetic and lesson.tagged)
        pools.append(Pool(sources, written, prefix, targets.index(pairs.target_language), synthetic))
        forms.append(([texts[0][row] for row in rows], [texts[1][row] for row in rows]))
        if not synthetic:
            decodings[Direction.of(pairs)] = _decoding(pairs, rows, pools[-1], settings)
    weights = settings.spelling_weight, settings.lexicon_weight
    real = [pool for pool in pools if not pool.synthetic]
    sources, written = (
        [row for pool in real for row in pool.sources],
        [row for pool in real for row in pool.targets],
    )
    blend = kinship.blend(codec.texts, sources, written, *weights) if any(weights) else None
    return TranslationTask(lesson, codec, blend, pools, forms, decodings, settings)


def _decoding(pairs: Pairs, rows: list[int], pool: Pool, settings: TranslatorSettings) -> Decoding:
    return Decoding(
        longest_source=max(100, int(np.percentile([len(pairs.source[row]) for row in rows], 98))),
        length_ratio=round(sum(map(len, pool.targets)) / sum(map(len, pool.sources)), 3),
        least_share=settings.least_share,
        repetition_penalty=settings.repetition_penalty or sizing.repetition_penalty(pool.targets),
        length_penalty=settings.length_penalty,
        detokenise=is_detokenised(pairs.source),
    )
