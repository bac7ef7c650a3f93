"""The one training loop. A kind of model joins it by implementing `Task`."""

import copy
import json
import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from ulimi.errors import UlimiError
from ulimi.nn import checkpoint
from ulimi.nn.machine import DTYPES, Team
from ulimi.nn.optimisers import Optimiser
from ulimi.nn.progress import describe, progress_bar
from ulimi.nn.schedule import Schedule, State

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30
AVERAGE_EVERY = 4  # steps; neighbouring steps add little to an average
LOG_EVERY = 50
MOST_BAD_STEPS = 10


class Batch(Protocol):
    """It may also have a `pace`, by which its step's rate is multiplied."""

    @property
    def tokens(self) -> int:
        """How many predictions the model's loss is summed over."""


class Task(Protocol):
    metric: str  # the key of `evaluate` that picks the best weights
    higher_is_better: bool

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """One epoch, drawing on `random` alone, so that a resumed run sees the same."""

    def evaluate(self, model: Any) -> dict[str, float]:
        """Scores on dev."""


class Trainer:
    """Trains `model`, whose `forward(batch)` is a summed loss, and leaves in it the weights best on dev.

    `started` is the `time.monotonic()` at which the command began. A checkpoint in `scratch` is resumed.
    """

    def __init__(
        self,
        model: nn.Module,
        task: Task,
        schedule: Schedule,
        team: Team,
        *,
        scratch: Path,
        log: Path,
        seed: int,
        started: float,
    ) -> None:
        self.model, self.task, self.schedule, self.team, self.seed = model, task, schedule, team, seed
        self.settings, self.checkpoint, self.log = schedule.settings, scratch / checkpoint.FILE, log
        trained = {name for name, one in model.named_parameters() if one.requires_grad}
        self.frozen = {name for name, _ in model.named_parameters(remove_duplicate=False)} - trained
        self.averaged = _sharing_frozen(model) if self.settings.averages else model
        self.optimiser = Optimiser(model, self.settings, DTYPES[self.settings.precision])
        self.state = State()
        self.best: checkpoint.Weights = {}
        self.losses: list[float] = []
        self.bad_steps = 0
        if team.ask_leader(self.checkpoint.exists):
            self._resume()
        self.origin = started - self.state.seconds
        self.next_save = time.monotonic() + CHECKPOINT_SECONDS
        # A buffer may be a recurrent state, which is each process's own.
        self.parallel = DistributedDataParallel(model, broadcast_buffers=False) if team.size > 1 else model

    def run(self) -> State:
        state, schedule = self.state, self.schedule
        if self.team.leads:
            self.log.write_text("".join(json.dumps(entry) + "\n" for entry in state.log), encoding="utf-8")
        batches = self._start_epoch()
        with progress_bar(self.team.leads) as show:
            while not schedule.finished(state):
                if state.epoch_step == state.epoch_steps:
                    state.epoch, state.epoch_step = state.epoch + 1, 0
                    batches = self._start_epoch()
                self._step(batches[(state.epoch_step * self.team.size + self.team.rank) % len(batches)])
                show(state, schedule.spent(state))
                if schedule.check_due(state) and not schedule.finished(state):
                    self._check(last=False)
                if self.team.leads and time.monotonic() > self.next_save:
                    self._save()
        self._check(last=True)
        if not self.best:
            raise UlimiError("No dev score was a number. Try a lower --set learning_rate.")
        self.model.load_state_dict(self.best, strict=False)
        return state

    def _start_epoch(self) -> Sequence[Batch]:
        batches = self.task.batches(np.random.default_rng([self.seed, self.state.epoch]))
        self.state.epoch_steps = math.ceil(len(batches) / self.team.size)
        return batches

    def _step(self, batch: Batch) -> None:
        state, began, rate = self.state, time.monotonic(), self.schedule.rate(self.state)
        torch.manual_seed(
            np.random.SeedSequence([self.seed, state.step, self.team.rank]).generate_state(1)[0]
        )
        loss = self.parallel(batch) / batch.tokens
        loss.backward()
        if self.optimiser.step(rate * getattr(batch, "pace", 1.0)):
            self.bad_steps = 0
            self.losses.append(loss.item())
        else:
            self._note_bad_step()
        state.step, state.epoch_step = state.step + 1, state.epoch_step + 1
        self._average()
        state.seconds = self.team.ask_leader(lambda: time.monotonic() - self.origin)
        if state.step == 1:  # It compiles kernels, so it says nothing about the pace.
            state.first_step_ended = state.seconds
        else:
            state.tokens += batch.tokens * self.team.size
            state.step_seconds += time.monotonic() - began
        if len(self.losses) >= LOG_EVERY:
            self._record(loss=float(np.mean(self.losses)), rate=rate)
            self.losses.clear()

    def _note_bad_step(self) -> None:
        self.bad_steps += 1
        if self.bad_steps >= MOST_BAD_STEPS:
            raise UlimiError(
                f"Training diverged: the loss was not a number for {MOST_BAD_STEPS} steps up to step "
                f"{self.state.step + 1}. Try a lower --set learning_rate, or --set precision=fp32."
            )
        logger.warning("Skipped step %d, whose loss or gradient was not a number.", self.state.step + 1)

    @torch.no_grad()
    def _average(self) -> None:
        """By default a moving average whose memory grows with the run, so that it suits any budget."""
        step, since = self.state.step, self.state.averaging_since
        if not self.settings.averages:
            return
        if self.settings.average_trigger:
            weight = 1.0 if since is None else 1 / (step - since)
        elif step % AVERAGE_EVERY == 1:
            weight = AVERAGE_EVERY / max(self.settings.average * step, AVERAGE_EVERY)
        else:
            return
        for mean, latest in zip(self.averaged.parameters(), self.model.parameters(), strict=True):
            if latest.requires_grad:
                mean.lerp_(latest, weight)

    def _candidates(self, last: bool) -> dict[str, nn.Module]:
        if last and self.schedule.ends_with_two_checks:
            return {"averaged": self.averaged, "latest": self.model}
        return {"averaged": self.averaged} if self.settings.averages else {"latest": self.model}

    def _check(self, last: bool) -> None:
        state, metric = self.state, self.task.metric
        sign = 1 if self.task.higher_is_better else -1
        state.checked_step, state.checked_share = state.step, self.schedule.spent(state)
        state.stale_checks += state.step > self.settings.warmup  # Until then, scores are mostly chance.
        for name, model in self._candidates(last).items():
            scores, seconds = self.team.ask_leader(lambda model=model: self._evaluate(model))  # type: ignore[misc]
            state.check_seconds = seconds
            if not all(map(math.isfinite, scores.values())):
                continue
            entry = self._record(weights=name, dev=scores)
            if state.best is None or sign * scores[metric] >= sign * state.best["dev"][metric]:
                if state.best is None or scores[metric] != state.best["dev"][metric]:
                    state.stale_checks = 0
                state.best = entry
                self.best = {}  # First, so that there are never two copies.
                self.best = {key: one.to("cpu", copy=True) for key, one in self._changing(model).items()}
            if self.team.leads:
                progress = describe(state, state.checked_share)
                logger.info("dev %s %.4g (%s weights) at %s", metric, scores[metric], name, progress)
        if self.settings.average_trigger and state.averaging_since is None:
            merits = [sign * entry["dev"][metric] for entry in state.log if "dev" in entry]
            earlier = merits[: -1 - self.settings.average_trigger]
            if earlier and merits[-1] < max(earlier):
                state.averaging_since = state.step
        if state.stale_checks >= self.settings.patience and state.stalled_step is None:
            state.stalled_step = state.step
        if self.team.leads and not self.schedule.finished(state):
            self._save()

    def _evaluate(self, model: nn.Module) -> tuple[dict[str, float], float]:
        began, training = time.monotonic(), model.training
        with torch.inference_mode():
            scores = self.task.evaluate(model.eval())
        model.train(training)
        return scores, time.monotonic() - began

    def _changing(self, model: nn.Module) -> checkpoint.Weights:
        """Without frozen weights, which may be nearly all, or the second names of shared ones."""
        return {name: one for name, one in model.state_dict().items() if name not in self.frozen}

    def _record(self, **values: Any) -> dict[str, Any]:
        state = self.state
        entry = {
            "step": state.step,
            "epoch": round(state.epochs, 3),
            "seconds": round(state.seconds, 1),
            "tokens_per_second": round(state.tokens_per_second),
            **values,
        }
        state.log.append(entry)
        if self.team.leads:
            with self.log.open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
        return entry

    def _save(self) -> None:
        began = time.monotonic()
        groups = {
            "model": self._changing(self.model),
            "averaged": self._changing(self.averaged) if self.settings.averages else {},
            "optimiser": self.optimiser.tensors(),
            "best": self.best,
        }
        checkpoint.save(self.checkpoint, self.settings, self.state, groups)
        # A large model or a slow disk saves less often, so that saving stays near 1% of the time.
        self.next_save = began + max(CHECKPOINT_SECONDS, 100 * (time.monotonic() - began))

    def _resume(self) -> None:
        # Other hosts may not see the leader's disk.
        self.state, groups = self.team.ask_leader(lambda: checkpoint.load(self.checkpoint))
        self.model.load_state_dict(groups["model"], strict=False)
        self.averaged.load_state_dict(groups["averaged"], strict=False)
        self.optimiser.restore(groups["optimiser"])
        self.best = groups["best"]
        if self.team.leads:
            logger.info("Resuming from step %d.", self.state.step)


def _sharing_frozen(model: nn.Module) -> nn.Module:
    frozen = {id(one): one for one in model.parameters() if not one.requires_grad}
    return copy.deepcopy(model, frozen).requires_grad_(False).eval()
