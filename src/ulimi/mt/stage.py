"""One run of the training loop, from a lesson to a finished model folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from torch import nn

from ulimi import store
from ulimi.mt import card, directions, leakage
from ulimi.mt.fitting import OwnLearner
from ulimi.mt.lesson import Lesson, score_name
from ulimi.mt.plan import Asked
from ulimi.mt.settings import ModelSettings, TranslatorSettings
from ulimi.mt.tuned.settings import TunedSettings
from ulimi.nn.claim import Claim
from ulimi.nn.loop import Trainer
from ulimi.nn.machine import Team
from ulimi.nn.schedule import Schedule, State
from ulimi.nn.settings import Budget


class Learner(Protocol):
    """A kind of translator, ready to train on one lesson."""

    closing_seconds: float  # What `write` needs, out of `--minutes`.

    @property
    def network(self) -> nn.Module: ...

    @property
    def task(self) -> Any: ...

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the model's files, and return details for its manifest, with a list under `directions`."""


@dataclass(frozen=True)
class Run:
    """What all the stages of one command share."""

    asked: Asked
    team: Team
    seed: int
    threads: int | None
    recorded: Mapping[str, Any]  # Settings for the manifest, beside the model's.

    def train(
        self,
        claim: Claim,
        lesson: Lesson,
        settings: ModelSettings,
        budget: Budget,
        started: float,
        add: Callable[[Path], dict[str, Any]] = lambda folder: {},
        share: float = 1.0,
        peak: float = 1.0,
    ) -> store.Manifest:
        """`add` writes further files and returns further details. See `Schedule` for the rest."""
        learner = self._learner(lesson, settings)
        schedule = Schedule(settings, budget, learner.closing_seconds, share, peak)
        state = Trainer(
            learner.network,
            learner.task,
            schedule,
            self.team,
            scratch=claim.scratch,
            log=claim.folder / store.LOG_FILE,
            seed=self.seed,
            started=started,
        ).run()

        def finish(job: store.Job) -> store.Manifest:
            details = learner.write(job.folder) | add(job.folder) | {"device": self.team.device.type}
            leakage.remember(lesson, job.folder)
            return _finish(job, lesson, state, {"model": settings.model_dump(), **self.recorded}, details)

        return claim.finish(finish)

    def _learner(self, lesson: Lesson, settings: ModelSettings) -> Learner:
        if isinstance(settings, TunedSettings):
            from ulimi.mt.tuned.fitting import TunedLearner

            base = self.asked.base_for(lesson)
            return TunedLearner(base, self.asked.like, lesson, settings, self.team, self.seed)
        assert isinstance(settings, TranslatorSettings)
        return OwnLearner(lesson, settings, self.team, self.seed, self.threads)


def _finish(
    job: store.Job, lesson: Lesson, state: State, settings: dict[str, Any], details: dict[str, Any]
) -> store.Manifest:
    assert state.best is not None
    dev = state.best["dev"]
    for direction, pairs, kept in zip(lesson.directions, lesson.real, details["directions"], strict=True):
        score = round(dev.get(score_name(direction), dev["chrf"]), 2)
        kept |= {**direction._asdict(), "pairs": len(pairs), "dev_chrf": score}
    details |= {
        "synthetic_pairs": sum(map(len, lesson.synthetic)),
        "dev_pairs": details.get("dev_pairs", sum(map(len, lesson.dev))),
        "dev_held_out": lesson.held_out,
        **state.summary(),
        "target_tokens_per_second": round(state.tokens_per_second),
    }
    languages, scores = directions.languages(lesson.directions), {"dev_chrf": round(dev["chrf"], 2)}
    readme = card.write(settings["model"], scores, details)
    return job.finish(languages=languages, settings=settings, scores=scores, details=details, card=readme)
