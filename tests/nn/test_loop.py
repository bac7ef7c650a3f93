"""The loop on a task that is not translation: fitting a noisy linear map."""

import json
import math
import time
from dataclasses import dataclass

import pytest
import torch
from torch import nn

from ulimi.errors import UlimiError
from ulimi.nn import loop
from ulimi.nn.machine import Team
from ulimi.nn.schedule import Schedule, State
from ulimi.nn.settings import Budget, TrainingSettings

TRUTH = torch.randn(4, 8, generator=torch.Generator().manual_seed(0)) / 4
DEV = torch.randn(64, 8, generator=torch.Generator().manual_seed(1))


@dataclass
class Rows:
    inputs: torch.Tensor
    tokens: int = 16


class Model(nn.Module):
    def __init__(self, before_step):
        super().__init__()
        self.linear, self.calls, self.before_step = nn.Linear(8, 4), 0, before_step

    def forward(self, batch):
        self.calls += 1
        noisy = batch.inputs @ TRUTH.T + 0.1 * torch.randn(16, 4)
        return (self.linear(batch.inputs) - noisy).square().sum() * self.before_step(self.calls)


class Regression:
    metric, higher_is_better = "error", False

    def batches(self, random):
        return [Rows(torch.from_numpy(random.normal(size=(16, 8))).float()) for _ in range(7)]

    def evaluate(self, model):
        return {"error": (model.linear(DEV) - DEV @ TRUTH.T).square().mean().item()}


class Scripted(Regression):
    def __init__(self, *errors):
        self.errors, self.weights = list(errors), []

    def evaluate(self, model):
        self.weights.append(model.linear.weight.clone())
        return {"error": self.errors.pop(0) if self.errors else 9.0}


def train(folder, budget, task=None, before_step=lambda call: 1.0, **settings):
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    model = Model(before_step)
    chosen = TrainingSettings.of({"precision": "fp32", "learning_rate": 0.05, "weight_decay": 0}, settings)
    trainer = loop.Trainer(
        model,
        task or Regression(),
        Schedule(chosen, budget),
        Team(torch.device("cpu")),
        scratch=folder,
        log=folder / "log.jsonl",
        seed=1,
        started=time.monotonic(),
    )
    return model, trainer.run()


@pytest.mark.parametrize("optimiser", ["muon", "adamw"])
def test_it_learns_and_logs(tmp_path, optimiser):
    model, state = train(tmp_path, Budget(steps=200), optimiser=optimiser, patience=99)
    assert state.step == 200
    assert Regression().evaluate(model) == state.best["dev"]
    assert state.best["dev"]["error"] < 0.002
    log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert [entry["step"] for entry in log if "loss" in entry] == [50, 100, 150, 200]
    assert [entry["step"] for entry in log if "dev" in entry] == [*range(25, 201, 25), 200]


def test_each_kind_of_budget_is_kept(tmp_path):
    assert train(tmp_path / "epochs", Budget(epochs=3))[1].step == 21
    assert train(tmp_path / "first limit", Budget(epochs=3, steps=5))[1].step == 5
    _, state = train(tmp_path / "too short for a check", Budget(minutes=1e-9))
    assert (state.step, state.best["step"]) == (1, 1)


def test_the_rate_fits_the_minutes_left_after_setting_up():
    schedule = Schedule(TrainingSettings(learning_rate=1), Budget(minutes=2), closing_seconds=10)
    states = [State(step=500, first_step_ended=10, seconds=seconds) for seconds in (20, 60, 85, 110)]
    assert [schedule.spent(state) for state in states] == [0.1, 0.5, 0.75, 1]
    rates = [schedule.rate(state) for state in states]
    assert (rates[0], rates[2], rates[3]) == (1, pytest.approx(rates[1] / 2), 0)


def test_inverse_square_root_is_the_published_formula():
    peak = 512**-0.5 * 4000**-0.5
    schedule = Schedule(TrainingSettings(schedule="inverse_sqrt", warmup=4000, learning_rate=peak), Budget())
    for step in (1, 100, 4000, 50_000):
        published = 512**-0.5 * min(step**-0.5, step * 4000**-1.5)
        assert schedule.rate(State(step=step - 1)) == pytest.approx(published)


def test_without_a_budget_it_winds_down_and_keeps_the_best(tmp_path):
    task = Scripted(3.0, 1.0, math.nan, 2.0)
    model, state = train(tmp_path, Budget(), task, check_steps=20, patience=2)
    assert (state.stalled_step, state.step, state.best["step"]) == (80, 100, 40)
    assert torch.equal(model.linear.weight, task.weights[1])


@pytest.mark.parametrize("optimiser", ["muon", "adamw"])
@pytest.mark.parametrize("stop", [3, 15, 29, 40])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, optimiser, stop):
    def interrupt(call):
        if call == stop:
            raise KeyboardInterrupt
        return 1.0

    whole, _ = train(tmp_path / "whole", Budget(steps=40), optimiser=optimiser, checks=3)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", Budget(steps=40), before_step=interrupt, optimiser=optimiser, checks=3)
    resumed, _ = train(tmp_path / "broken", Budget(steps=40), optimiser=optimiser, checks=3)
    assert resumed.calls == {3: 40, 15: 26, 29: 12, 40: 12}[stop]
    assert torch.equal(resumed.linear.weight, whole.linear.weight)


def test_a_nan_step_is_skipped_and_a_run_of_them_stops(tmp_path):
    _, state = train(
        tmp_path / "one", Budget(steps=200), before_step=lambda call: math.nan if call == 9 else 1
    )
    assert state.best["dev"]["error"] < 0.002
    with pytest.raises(UlimiError, match=r"diverged.*learning_rate"):
        train(tmp_path / "many", Budget(steps=200), before_step=lambda call: math.nan if call > 9 else 1)


def test_a_check_by_steps_puts_off_the_next_by_share(tmp_path):
    _, state = train(tmp_path, Budget(steps=40), checks=4, check_steps=9, patience=9)
    assert sorted({entry["step"] for entry in state.log if "dev" in entry}) == [9, 18, 27, 36, 40]
