import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import torch

from ulimi import UlimiError, lm, store, text
from ulimi.lm.neural import batches, reading, sizing
from ulimi.lm.neural.batches import Batch
from ulimi.lm.neural.network import Network
from ulimi.lm.neural.phrases import common_phrases
from ulimi.lm.neural.presets import ARCHITECTURES, PRESETS
from ulimi.lm.neural.settings import NeuralSettings
from ulimi.ngram import EOS, PAD
from ulimi.nn.loop import Trainer
from ulimi.nn.settings import Budget

SIZE = 40
DRAW = np.random.default_rng(0)
IDS = DRAW.integers(EOS, SIZE, 3000).astype(np.int32)
IDS[-1] = EOS
BATCH = Batch(IDS[:128].reshape(16, 8), IDS[8:136].reshape(16, 8), np.ones(8, bool))


def network(tiny, **settings):
    torch.manual_seed(0)
    chosen = NeuralSettings.of(tiny, settings)
    return Network(
        chosen, SIZE, phrase_keys=common_phrases(IDS, SIZE, 1, chosen.phrases) if chosen.phrases else None
    )


@pytest.mark.parametrize("body", ["lstm", "qrnn", "transformer"])
@pytest.mark.parametrize("wiring", ["stacked", "projected", "residual"])
def test_no_model_sees_the_future_and_each_sees_the_past(tiny, body, wiring):
    model, changed = network(tiny, body=body, wiring=wiring, phrases=5000).eval(), IDS[:200].copy()
    changed[100] = 4 + (changed[100] - 3) % (SIZE - 4)
    before, after = (reading.log10_probabilities(model, ids, context=True) for ids in (IDS[:200], changed))
    assert (
        np.array_equal(before[:100], after[:100]) and before[101] != after[101] and before[102] != after[102]
    )


def test_reading_in_stretches_is_close_to_reading_straight_through(tiny, monkeypatch):
    model = network(tiny, body="qrnn", phrases=5000).eval()
    whole = reading.log10_probabilities(model, IDS[:2000], context=True)
    monkeypatch.setattr(reading, "STRETCH", 100)
    assert reading.log10_probabilities(model, IDS[:2000], context=True) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize(
    "name",
    [
        "input_dropout",
        "hidden_dropout",
        "output_dropout",
        "embedding_dropout",
        "weight_dropout",
        "dropout",
        "phrase_dropout",
    ],
)
def test_each_dropout_acts_in_training_alone_and_can_be_switched_off(tiny, name):
    shape = {"wiring": "residual" if name == "dropout" else "stacked", "phrases": 5000}
    plain, dropping = network(tiny, **shape), network(tiny, **shape, **{name: 0.5})
    assert plain(BATCH) == plain(BATCH) != dropping(BATCH)
    assert dropping.eval()(BATCH) == plain(BATCH)


def test_embedding_dropout_removes_a_unit_everywhere_at_once(tiny):
    model, ids = network(tiny, embedding_dropout=0.5), torch.arange(SIZE).repeat(3, 1)
    embedded = model.embed(ids, model.no_ids(SIZE), model.table())[0]
    gone = embedded == 0
    assert (gone == gone[:1, :, :1]).all() and 10 < gone[0, :, 0].sum() < 30


def test_the_penalties_are_the_mean_squares_of_the_output_and_of_its_change(tiny):
    plain = network(tiny, wiring="stacked")
    embedded = plain.embed(torch.tensor(BATCH.inputs).long(), plain.no_ids(8), plain.table())[0]
    outputs = plain.body(embedded, plain.body.fresh(8))[0]
    for name, penalised in (("activation_penalty", outputs), ("change_penalty", outputs[1:] - outputs[:-1])):
        added = network(tiny, wiring="stacked", **{name: 200})(BATCH) - plain(BATCH)
        assert added.item() / BATCH.tokens == pytest.approx(200 * penalised.square().mean().item(), rel=1e-3)


def test_tied_weights_are_one_table(tiny):
    tied, untied = (sum(map(torch.numel, network(tiny, tied=tied).parameters())) for tied in (True, False))
    assert untied - tied == 48 * 32


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("settings", [{"run": 0, "variable_bptt": True}, {"run": 4}, {"body": "transformer"}])
def test_an_epoch_covers_the_text_and_a_lane_reads_on_unless_it_is_fresh(tiny, settings, processes):
    ids = np.where(np.arange(6000) % 7 == 6, EOS, 10 + np.arange(6000))[:5999]
    epoch = batches.epoch(ids, [], NeuralSettings.of(tiny, settings), processes, np.random.default_rng(1))
    assert len(np.setdiff1d(ids, np.concatenate([batch.targets.ravel() for batch in epoch]))) < 16
    assert epoch[0].fresh.all() and all(
        np.array_equal(batch.inputs[1:], batch.targets[:-1]) for batch in epoch
    )
    for before, batch in pairwise(epoch[::processes]):
        assert np.array_equal(batch.inputs[0][~batch.fresh], before.targets[-1][~batch.fresh])
        assert (batch.inputs[0][batch.fresh] == EOS).all()


def test_variable_windows_scale_their_steps(tiny):
    settings = NeuralSettings.of(tiny, {"run": 0, "variable_bptt": True, "bptt": 70, "lanes": 1})
    epoch = batches.epoch(np.tile(IDS, 50), [], settings, 1, np.random.default_rng(1))[:-1]
    lengths = np.array([len(batch.inputs) for batch in epoch])
    assert (lengths < 52).mean() == pytest.approx(0.05, abs=0.02) and lengths[
        lengths > 52
    ].std() == pytest.approx(5, abs=0.5)
    assert [batch.pace for batch in epoch] == pytest.approx(lengths / 70)


def test_a_donors_lines_are_marked_and_rationed(tiny):
    donor = np.where(np.tile(IDS, 20) == EOS, EOS, 100)
    epoch = batches.epoch(
        IDS, [donor], NeuralSettings.of(tiny, {"donor_ratio": 2}), 1, np.random.default_rng(1)
    )
    inputs, targets = (
        np.concatenate([getattr(batch, side).ravel() for batch in epoch]) for side in ("inputs", "targets")
    )
    assert (targets == 100).mean() == pytest.approx(2 / 3, abs=0.06)
    assert set(targets[inputs == PAD]) <= {100, EOS} and 100 not in targets[inputs == EOS]


def test_nt_asgd_starts_a_plain_mean_when_dev_stops_improving(folder, tiny, tmp_path, monkeypatch):
    scores, steps, means = iter([5, 4, 3, 3.5, 2, 3.6, 1, 1, 1]), [], []
    average = Trainer._average

    def watched(trainer):
        average(trainer)
        steps.append((trainer.state.averaging_since, trainer.model.table.vectors.detach().clone()))
        means.append(trainer.averaged.table.vectors.clone())

    monkeypatch.setattr(Trainer, "_average", watched)
    monkeypatch.setattr("ulimi.lm.neural.task.LanguageTask.evaluate", lambda *_: {"bpc": next(scores)})
    settings = tiny | {"check_steps": 2, "checks": 1, "average_trigger": 2, "learning_rate": 5}
    lm.train(
        folder / "train.uig",
        out=tmp_path,
        preset="hayward-2020-qrnn",
        units="char",
        steps=16,
        settings=settings,
    )
    assert [since for since, _ in steps] == [None] * 12 + [12] * 4
    assert torch.equal(means[11], steps[11][1]) and not torch.equal(means[-1], steps[-1][1])
    torch.testing.assert_close(means[-1], torch.stack([weights for _, weights in steps[12:]]).mean(0))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_studys_presets_learn(folder, tiny, preset, tmp_path):
    settings = tiny | {"learning_rate": 2 if preset.endswith("2020-lstm") else 30, "width": 64, "hidden": 64}
    manifest = lm.train(
        folder / "train.uig",
        out=tmp_path,
        preset=preset,
        units="char",
        steps=500,
        settings=settings,
        threads=1,
    )
    result = lm.evaluate(tmp_path, folder / "test.uig", context=True)
    assert manifest.settings["optimiser"] == "sgd" and result.bpc < 0.8 * result.baseline_bpc


@pytest.mark.parametrize("arch", ["qrnn", "awd-lstm", "transformer"])
def test_dev_is_scored_as_eval_scores_it(folder, arch):
    result = lm.evaluate(folder / arch, folder / "dev.uig", context=True)
    assert store.read_manifest(folder / arch).scores["dev_bpc"] == pytest.approx(result.bpc, abs=1e-3)
    assert result.context and result.bpc < 0.5 * result.baseline_bpc


def test_an_interrupted_run_resumes_to_the_same_weights(folder, tiny, tmp_path, monkeypatch):
    options = {
        "arch": "awd-lstm",
        "steps": 30,
        "settings": tiny | {"input_dropout": 0.2, "phrases": 100},
        "threads": 1,
    }
    whole, step = lm.train(folder / "train.uig", out=tmp_path / "whole", **options), Trainer._step

    def interrupted(trainer, batch):
        if trainer.state.step == 20:
            raise KeyboardInterrupt
        step(trainer, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_step", interrupted)
        lm.train(folder / "train.uig", out=tmp_path / "broken", **options)
    resumed = lm.train(folder / "train.uig", out=tmp_path / "broken", **options)
    assert resumed.files["weights.safetensors"] == whole.files["weights.safetensors"]


def test_init_goes_on_from_a_model_and_keeps_its_shape(folder, sentences, tmp_path):
    lines = [line.replace("bugün", "axsham") for line in sentences(5, 150)]
    lm.train(lines=lines[:120], out=tmp_path / "on", init=folder / "qrnn", steps=15, threads=1)
    before, after = (
        lm.evaluate(model, lines=lines[120:]).bpc for model in (folder / "qrnn", tmp_path / "on")
    )
    assert after < 0.9 * before
    assert lm.evaluate(tmp_path / "on", folder / "train.uig").seen == 400
    with pytest.raises(UlimiError, match="width=32, which --init keeps"):
        lm.train(lines=lines, out=tmp_path / "no", init=folder / "qrnn", settings={"width": 64})
    with pytest.raises(UlimiError, match="not a single neural model"):
        lm.train(lines=lines, out=tmp_path / "no", init=folder / "bpe")


def test_a_donor_helps_a_network_too(sentences, tiny, tmp_path):
    text.write_lines(tmp_path / "donor.txt", sentences(2, 400))
    options = {
        "lines": sentences(1, 30),
        "arch": "neural",
        "units": "char",
        "steps": 150,
        "settings": tiny,
        "threads": 1,
    }
    lm.train(out=tmp_path / "alone", **options)
    lm.train(out=tmp_path / "helped", donors=tmp_path / "donor.txt", rules="none", **options)
    alone, helped = (lm.evaluate(tmp_path / name, lines=sentences(3, 80)).bpc for name in ("alone", "helped"))
    assert helped < alone


def test_two_processes_train_one_model(folder, tmp_path):
    command = [
        "-m",
        "ulimi",
        "lm",
        "train",
        folder / "train.uig",
        "--arch",
        "neural",
        "--steps",
        "8",
        "--out",
        tmp_path,
    ]
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
    ]
    subprocess.run([*launcher, *command], check=True, capture_output=True)
    assert store.read_manifest(tmp_path).request["settings"]["processes"] == 2


@pytest.mark.parametrize("arch", ["neural", *ARCHITECTURES])
def test_more_time_buys_a_wider_network_and_more_epochs_more_dropout(arch):
    def chosen(tokens, minutes):
        job = sizing.Job(tokens, 0, Budget(minutes=minutes), 1e11, 1, False)
        return NeuralSettings.of(sizing.suited(arch, job, {"vocabulary": 2000}))

    assert chosen(4e6, 1).width < chosen(4e6, 30).width < chosen(4e7, 600).width
    assert chosen(4e6, 1).embedding_dropout == 0 < chosen(5e4, 30).embedding_dropout
