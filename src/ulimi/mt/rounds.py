"""Back-translation and wake-sleep: one loop, in which each direction makes data for the other.

Each stage is a model folder in the run's scratch folder, so a restart passes over those that are finished.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from ulimi import pretrained, store
from ulimi.errors import UlimiError
from ulimi.mt import claims, outcome, synthesis
from ulimi.mt.claims import BACKWARD, FORWARD
from ulimi.mt.directions import directions_of
from ulimi.mt.ledger import Ledger
from ulimi.mt.lesson import Lesson
from ulimi.mt.loading import load, read_translator
from ulimi.mt.monolingual import Monolingual, vocabulary_text
from ulimi.mt.plan import choose
from ulimi.mt.settings import LoopSettings, ModelSettings
from ulimi.mt.sizing import LETTERS_PER_UNIT
from ulimi.mt.stage import Run
from ulimi.mt.translator import KIND
from ulimi.nn.claim import Claim, claiming
from ulimi.nn.settings import Budget
from ulimi.text import Direction, Pairs, StrPath

logger = logging.getLogger(__name__)

# Of a stage's minutes, the most that translating its data may take.
SYNTHESIS_SHARE = 0.2


@dataclass
class Loop:
    run: Run
    claim: Claim
    lesson: Lesson
    settings: ModelSettings
    plan: LoopSettings
    ledger: Ledger
    mono: Monolingual
    mono_source: Monolingual
    backward: StrPath | None  # A model that the user gave, in place of training one.
    rounds: int
    warm: bool  # Whether the backward model goes on from the forward one.
    stages: dict[str, store.Manifest] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        run: Run,
        claim: Claim,
        lesson: Lesson,
        texts: tuple[Monolingual, Monolingual],
        rounds: int,
        backward: StrPath | None,
        started: float,
    ) -> Self:
        asked = run.asked
        team, knows_more = run.team, asked.tuned or backward is not None
        plan = claims.settled(LoopSettings.of(asked.loop), lesson, texts[0], knows_more)
        warm = plan.starts == "either" and not asked.tuned
        first = team.ask_leader(lambda: claims.forward_share(lesson, asked.budget, team))
        weights = claims.claims(plan, rounds, first, warm, backward is not None)
        total = sum(weights.values())
        budget = Budget(steps=round(total)) if plan.round_steps and not asked.budget.limited else asked.budget
        lesson = replace(lesson, further_text=vocabulary_text(texts[0], lesson))
        onward = budget.part(sum(weights[stage] for stage in weights if stage.startswith(FORWARD)) / total)
        settings = team.ask_leader(lambda: choose(asked, lesson, onward, team, claim.scratch))
        ledger = team.ask_leader(lambda: Ledger(claim.scratch / "seconds.json", budget, weights))
        ledger.mark = started
        run = replace(run, recorded={**run.recorded, "loop": plan.model_dump()})
        return cls(run, claim, lesson, settings, plan, ledger, *texts, backward, rounds, warm)

    def train(self, add: Callable[[Path], dict[str, Any]]) -> store.Manifest:
        """`add` writes further files into the result, and returns further details."""
        lesson, rounds, mirrored = self.lesson, self.rounds, self.lesson.reversed()
        forward, backward = self._stage(FORWARD, 0, lesson, lesson.start), self.backward
        if claims.name(BACKWARD, 0) in self.ledger.weights:
            backward = self._stage(BACKWARD, 0, mirrored, forward if self.warm else lesson.start)
        glosses = [synthesis.by_glosses(lesson.real, self.run.threads)] if self.plan.glosses else []
        for number in range(1, rounds + 1):
            writers = [*glosses, self._writer(backward)] if backward else glosses
            made = self._synthesise(FORWARD, number, lesson, writers, self.mono)
            forward = self._stage(FORWARD, number, lesson, forward, made)
            if number < rounds:
                sources = self.mono_source or _sources_of(made)
                dreams = self._synthesise(BACKWARD, number, mirrored, [self._writer(forward)], sources)
                earlier = Path(backward) if backward and backward != self.backward else forward
                dreamt = self._stage(BACKWARD, number, mirrored, earlier, dreams)
                backward = self._best(BACKWARD) if self.plan.best_backward else dreamt
        return self.claim.finish(partial(self._finish, add))

    def _writer(self, model: StrPath) -> synthesis.Writer:
        device = self.run.team.device
        named = None if device.type == "cpu" else str(device)
        return synthesis.by_network(
            partial(load, model, device=named, threads=self.run.threads), self.plan.synthesis
        )

    def _best(self, role: str) -> Path:
        scores = {name: one.scores["dev_chrf"] for name, one in self.stages.items() if name.startswith(role)}
        return self.claim.scratch / max(scores, key=scores.__getitem__)

    def _stage(
        self, role: str, number: int, lesson: Lesson, start: Path | None, synthetic: list[Pairs] | None = None
    ) -> Path:
        name, plan, team = claims.name(role, number), self.plan, self.run.team
        folder, budget = self.claim.scratch / name, self.ledger.allowance(name)
        share = None if plan.synthetic_share == "natural" else plan.synthetic_share
        start = self.lesson.start if plan.starts == "fresh" else start
        lesson = replace(
            lesson, start=start, synthetic=synthetic or (), synthetic_share=share, tagged=bool(plan.tagged)
        )
        part = self.ledger.share(name) if budget.minutes or budget.steps else 1.0
        peak = claims.peak(self.ledger.weights, number) if role == FORWARD and self.warm else 1.0
        with claiming(team, store.build(folder, kind=KIND, request={"stage": name})) as claim:
            if team.leads and not claim.finished:
                logger.info(f"Round {number}: training the {role} model.")
            manifest = claim.finished or self.run.train(
                claim, lesson, self.settings, budget, self.ledger.mark, share=part, peak=peak
            )
        self.stages[name] = manifest
        self._record(name, manifest.details["seconds"])
        if team.leads:
            logger.info(
                f"Round {number}: the {role} model scores dev chrF++ {manifest.scores['dev_chrf']:.1f}."
            )
        return folder

    def _synthesise(
        self, role: str, number: int, lesson: Lesson, writers: list[synthesis.Writer], text: Monolingual
    ) -> list[Pairs]:
        """As many pairs as the stage will read once, or as its time allows. Used sentences go to the back."""
        name, team = claims.name(role, number), self.run.team
        made: list[tuple[synthesis.Shard, list[str]]] = []
        letters = seconds = 0.0
        for index, shard in enumerate(synthesis.shards(text, lesson.directions)):
            part, seed = f"{name}/{index}", self.run.seed + 1000 * number + index
            path = self.claim.scratch / f"{name}-shards" / f"{index}.json"
            lines = team.ask_leader(partial(shard.translated, path, writers, seed))
            made.append((shard, lines))
            self._record(part)
            letters, seconds = letters + sum(map(len, shard.sentences)), seconds + self.ledger.seconds[part]
            if index + 1 >= len(lesson.directions) and self._enough(
                name, letters / LETTERS_PER_UNIT, seconds
            ):
                break
        for language, sentences in text.items():
            used = sum(len(shard.sentences) for shard, _ in made if shard.direction.target == language)
            text[language] = sentences[used:] + sentences[:used]
        return team.ask_leader(lambda: synthesis.filtered(made))

    def _enough(self, name: str, units: float, seconds: float) -> bool:
        share, budget = self.plan.synthetic_share, self.ledger.allowance(name)
        if share == "natural" or share is None:  # The amount is then the user's experiment.
            share, units = 1.0, 0.0
        if budget.steps and units >= share * budget.steps * self.settings.batch_tokens * self.run.team.size:
            return True
        if not budget.minutes:
            return False
        allowed = 60 * budget.minutes + self.ledger.spent_on(f"{name}/")
        pace = list(self.stages.values())[-1].details["target_tokens_per_second"]
        return seconds >= SYNTHESIS_SHARE * allowed or 0 < share * pace * (allowed - seconds) <= units

    def _record(self, name: str, least: float = 0.0) -> None:
        team = self.run.team
        self.ledger.record(name, team.ask_leader(lambda: self.ledger.lap(least)), team.leads)

    def _finish(self, add: Callable[[Path], dict[str, Any]], job: store.Job) -> store.Manifest:
        def totals() -> dict[str, Any]:
            making = sum(self.ledger.spent_on(f"{name}/") for name in self.stages)
            added, seconds = add(job.folder), sum(self.ledger.seconds.values()) + self.ledger.lap()
            return added | {"seconds": round(seconds, 1), "synthesis_seconds": round(making, 1)}

        return outcome.finish(job, self.claim.scratch, self.stages, totals)


def check_backward(model: StrPath, ways: Sequence[Direction]) -> None:
    if pretrained.is_base(model):
        base = load(model)
        for way in ways:
            base.direction(*way.reversed)
        return
    offered = directions_of(read_translator(model))
    for way in ways:
        if not any(one.fits(*way.reversed) for one in offered):
            listed = ", ".join(map(str, offered))
            raise UlimiError(f"--backward must translate {way.reversed}, and {model} translates {listed}.")


def _sources_of(synthetic: list[Pairs]) -> Monolingual:
    sources = Monolingual()
    for pairs in synthetic:
        sources.setdefault(pairs.source_language, []).extend(pairs.source)
    return sources
