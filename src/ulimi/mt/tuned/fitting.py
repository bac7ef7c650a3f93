"""Fine-tuning a pretrained translator: from a lesson's text to the files of a model."""

import logging
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ulimi import pretrained
from ulimi.mt import mixture
from ulimi.mt.codec import SYNTHETIC
from ulimi.mt.lesson import Lesson
from ulimi.mt.loading import CTRANSLATE2_FOLDER
from ulimi.mt.material import is_detokenised
from ulimi.mt.mixture import Batch, Pool
from ulimi.mt.translator import Translator
from ulimi.mt.tuned.route import MOST_PIECES, Decoding, TunedRoute
from ulimi.mt.tuned.settings import TunedSettings
from ulimi.mt.tuned.torch_engine import TunedEngine
from ulimi.nn.machine import Team
from ulimi.pretrained.adapting import adapt
from ulimi.pretrained.converting import write_ctranslate2
from ulimi.pretrained.hub import Base
from ulimi.pretrained.languages import Languages
from ulimi.pretrained.seq2seq import Seq2Seq
from ulimi.pretrained.tuning import Tuned
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.text import Direction

logger = logging.getLogger(__name__)

WEIGHTS_WRITTEN_A_SECOND = 2e7  # Saving, converting and taking checksums.


@dataclass
class TunedTask:
    lesson: Lesson
    vocabulary: Vocabulary
    pools: list[Pool]
    decodings: dict[Direction, Decoding]
    settings: TunedSettings
    metric: str = "chrf"
    higher_is_better: bool = True

    def batches(self, random: np.random.Generator) -> list[Batch]:
        times = mixture.repeats(self.pools, self.settings.temperature, self.lesson.synthetic_share)
        return mixture.batches(self.pools, times, self.settings.batch_tokens, random, by_length=True)

    def evaluate(self, model: Seq2Seq) -> dict[str, float]:
        routes = {
            way: TunedRoute(self.vocabulary, TunedEngine(model, self.vocabulary, one.target_prompt), one)
            for way, one in self.decodings.items()
        }
        return self.lesson.dev_scores(Translator(routes))


class TunedLearner:
    def __init__(
        self, base: Base, like: str | None, lesson: Lesson, settings: TunedSettings, team: Team, seed: int
    ) -> None:
        lesson = replace(lesson, dev=[dev.spaced(settings.dev_pairs) for dev in lesson.dev])
        family, tagged = base.config.model_type, bool(lesson.synthetic and lesson.tagged)
        tokens = dict(Languages(base.vocabulary, family, base.name).lacking(lesson.directions, like))
        if tokens and team.leads:
            start = f"from {like}'s" if like else "from the mean of the others; --like names a close language"
            logger.info(f"New language tokens: {', '.join(tokens)}. They start {start}.")
        tokens |= {SYNTHETIC: []} if tagged else {}
        new = not base.is_fine_tuned
        self.adapted = adapt(
            base.vocabulary,
            _by_language(lesson),
            tokens=tokens,
            trim=settings.trim and new,
            new_pieces=settings.new_pieces if new else 0,
        )
        vocabulary = self.adapted.vocabulary
        self.task = _task(lesson, Languages(vocabulary, family, base.name), settings, tagged)
        read = [row for dev in lesson.dev for row in vocabulary.encode(dev.source)]
        rows = (row for pool in self.task.pools for row in (pool.prefix, *pool.sources, *pool.targets))
        used = chain(map(vocabulary.ids.__getitem__, vocabulary.roles.values()), *read, *rows)
        torch.manual_seed(seed)
        self.tuned = Tuned(base, base.model(settings.dropout), self.adapted, used, settings)
        forced = len(next(iter(self.task.decodings.values())).target_prompt)
        self.network = Seq2Seq(
            self.tuned.model, self.tuned.outputs, forced, settings.label_smoothing, settings.precision
        )
        self.network.to(team.device).train()
        self.base, self.closing_seconds = base, 3 + base.inner_weights / WEIGHTS_WRITTEN_A_SECOND

    def write(self, folder: Path) -> dict[str, Any]:
        plain, vocabulary = folder / pretrained.FOLDER, self.task.vocabulary
        trained = sum(one.numel() for one in self.network.parameters() if one.requires_grad)
        self.tuned.save(plain)
        vocabulary.save(plain, [], [vocabulary.roles["eos_token"]])
        write_ctranslate2(Base(str(plain), translates=True), folder / CTRANSLATE2_FOLDER)
        return {
            "base": self.base.origin | self.adapted.details | {"trained_parameters": trained},
            "directions": [{"decoding": asdict(decoding)} for decoding in self.task.decodings.values()],
            "parameters": self.tuned.model.num_parameters(),
            "pairs": sum(len(pool.targets) for pool in self.task.pools if not pool.synthetic),
            "dev_pairs": sum(map(len, self.task.lesson.dev)),
        }


def _by_language(lesson: Lesson) -> list[list[str]]:
    texts: dict[object, list[str]] = {}
    for pairs in (*lesson.real, *lesson.synthetic):
        texts.setdefault(pairs.source_language or "source", []).extend(pairs.source)
        texts.setdefault(pairs.target_language or "target", []).extend(pairs.target)
    return [*texts.values(), *([list(lesson.further_text)] if lesson.further_text else [])]


def _task(lesson: Lesson, languages: Languages, settings: TunedSettings, tagged: bool) -> TunedTask:
    vocabulary, pools, decodings = languages.vocabulary, list[Pool](), {}
    for number, pairs in enumerate([*lesson.real, *lesson.synthetic]):
        synthetic, prompt = (
            number >= len(lesson.real),
            languages.prompt(Direction.of(pairs), lesson.directions),
        )
        ids = [vocabulary.encode(pairs.source), vocabulary.encode(pairs.target, target=True)]
        rows = mixture.short_enough(ids, MOST_PIECES - len(prompt.source))
        before, start = ([vocabulary.ids[piece] for piece in side] for side in prompt)
        before += [vocabulary.ids[SYNTHETIC]] if synthetic and tagged else []
        sources, targets = [ids[0][row] for row in rows], [start + ids[1][row] for row in rows]
        pools.append(Pool(sources, targets, before, 0, synthetic))
        if not synthetic:
            ratio = round(sum(map(len, targets)) / sum(map(len, sources)), 3)
            decodings[Direction.of(pairs)] = Decoding(
                *prompt, ratio, settings.repetition_penalty, is_detokenised(pairs.source)
            )
    return TunedTask(lesson, vocabulary, pools, decodings, settings)
