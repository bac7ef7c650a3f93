import json
import socket
import subprocess
import sys
import time
import unicodedata
from pathlib import Path
from unittest.mock import Mock

import pytest

from ulimi import mt, store, text
from ulimi.errors import UlimiError
from ulimi.mt import leakage
from ulimi.mt.codec import Codec


@pytest.fixture
def files(tmp_path, make_pairs, write_pairs):
    return write_pairs(tmp_path / "train", make_pairs(300))


@pytest.fixture
def command(files, tiny):
    settings = [word for name, value in tiny.items() for word in ("--set", f"{name}={value}")]
    return lambda out, *more: ["-m", "ulimi", "mt", "train", *files, "--out", out, *settings, *more]


def weights(folder):
    return store.read_manifest(folder).files["weights.safetensors"]


def test_a_killed_run_resumes_to_the_same_weights(command, tmp_path):
    def arguments(name):
        return [
            sys.executable,
            *command(tmp_path / name, "--steps", "120", "--set", "checks=6", "--threads", "1"),
        ]

    whole = subprocess.Popen(arguments("whole"), stderr=subprocess.DEVNULL)
    with subprocess.Popen(arguments("killed"), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "at step 40," in line)
        process.kill()
    with pytest.raises(UlimiError, match="unfinished"):
        mt.load(tmp_path / "killed")
    assert "Resuming from step" in subprocess.run(arguments("killed"), capture_output=True, text=True).stderr
    assert whole.wait() == 0
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")


def test_torchrun_trains_one_model_on_twice_the_batches(command, files, tiny, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    arguments = [sys.executable, *torchrun, *command(tmp_path / "two", "--epochs", "40", "--json")]
    two = json.loads(subprocess.check_output(arguments, timeout=200))
    one = mt.train(files, out=tmp_path / "one", epochs=40, settings=tiny)
    assert two["settings"]["run"]["processes"] == 2
    assert two["steps"] == pytest.approx(one.details["steps"] / 2, rel=0.15)
    assert two["dev_chrf"] > 30


def test_minutes_cover_the_whole_call(model, files, tiny, tmp_path):
    began = time.monotonic()
    done = mt.train(files, out=tmp_path / "out", minutes=0.08, settings=tiny)
    # Only the run's own account is asserted closely: a busy machine may be slow to write the folder.
    assert done.details["steps"] > 1
    assert done.details["seconds"] < min(0.08 * 60 + 1, time.monotonic() - began + 0.1)


def test_running_again_says_so_or_names_the_difference(files, tiny, tmp_path, caplog):
    first = mt.train(files, out=tmp_path / "out", steps=1, settings=tiny)
    with caplog.at_level("INFO"):
        assert mt.train(files, out=tmp_path / "out", steps=1, settings=tiny) == first
    assert "already trained" in caplog.text
    with pytest.raises(UlimiError, match=r"dropout was 0\.05 and is now 0\.2"):
        mt.train(files, out=tmp_path / "out", steps=1, settings=tiny | {"dropout": "0.2"})
    with pytest.raises(UlimiError, match="holds the input"):
        mt.train(files, out=tmp_path, steps=1, overwrite=True)


def test_a_run_stopped_before_its_first_checkpoint_blocks_no_other(files, tiny, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ulimi.mt.network.Network.forward", Mock(side_effect=KeyboardInterrupt))
        mt.train(files, out=tmp_path / "out", steps=5, settings=tiny)
    assert mt.train(files, out=tmp_path / "out", steps=1, settings=tiny).details["steps"] == 1


def test_decomposed_text_gives_the_same_model(make_pairs, tiny, tmp_path):
    for form in ("NFC", "NFD"):
        pairs = [(source, unicodedata.normalize(form, target)) for source, target in make_pairs(100)]
        mt.train(pairs=pairs, out=tmp_path / form, steps=3, settings=tiny)
    assert weights(tmp_path / "NFC") == weights(tmp_path / "NFD")


@pytest.mark.parametrize("clean", [True, False])
def test_dev_and_excluded_lines_stay_out(make_pairs, write_pairs, tiny, tmp_path, clean):
    pairs = [pair for pair in make_pairs(300) if len(pair[0]) > 25]
    dev = [(source.upper(), target.replace(".", "?")) for source, target in pairs[:10]]
    test, _ = write_pairs(tmp_path / "test", pairs[10:20])
    dirty = [*pairs, pairs[30], (" ".join(["king farm"] * 3000), " ".join(["ọba oko"] * 3000))]
    out = tmp_path / "out"
    done = mt.train(pairs=dirty, dev_pairs=dev, exclude=test, out=out, steps=1, settings=tiny, clean=clean)
    assert leakage.seen(out, [source for source, _ in pairs[:22]], []).tolist() == [False] * 20 + [True] * 2
    reasons = text.read_table(out / "rejected.tsv").column("reason")
    assert (reasons.count("excluded"), "duplicate" in reasons) == (20, clean)
    assert done.details["pairs"] < len(dirty) - 20


def test_a_model_does_not_show_where_its_files_were(make_pairs, write_pairs, tiny, tmp_path):
    files = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        files += write_pairs(tmp_path / name / "train", [*make_pairs(40), ("", "Omi.")])
    mt.train(files, out=tmp_path / "out", steps=1, settings=tiny)
    named = text.read_table(tmp_path / "out/rejected.tsv").column("file")
    assert set(named) == {str(Path(name, "train.eng")) for name in ("first", "second")}


@pytest.mark.parametrize("units", ["unigram", "char", "word"])
def test_every_kind_of_unit_trains(files, tiny, tmp_path, units):
    mt.train(files, out=tmp_path / "out", steps=2, settings=tiny | {"units": units})
    translator = mt.load(tmp_path / "out")
    assert Codec.load(tmp_path / "out").segmenter.method == units
    assert "4711" in translator.translate("King 4711 farm.")


def test_bf16_follows_the_fp32_loss(files, tiny, tmp_path):
    losses = []
    for precision in ("bf16", "fp32"):
        settings = tiny | {"precision": precision, "dropout": 0, "batch_tokens": 100}
        mt.train(files, out=tmp_path / precision, steps=50, settings=settings)
        log = map(json.loads, (tmp_path / precision / "log.jsonl").read_bytes().splitlines())
        losses += [entry["loss"] for entry in log if "loss" in entry]
    assert losses[0] == pytest.approx(losses[1], rel=0.03)
    assert losses[0] != losses[1]


def test_the_studys_preset_keeps_its_shape(files, tmp_path):
    narrow = {"width": 32, "heads": 2, "encoder_hidden": 32, "decoder_hidden": 32}
    done = mt.train(files, out=tmp_path / "out", steps=2, preset="beegun-2021", settings=narrow)
    chosen = done.settings["model"]
    assert [chosen[name] for name in ("encoder_layers", "decoder_layers", "norm")] == [6, 6, "post"]
    assert done.details["cleaning"]["reasons"]["too_short"] > 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"dropuot": 0.1}}, "Did you mean 'dropout'"),
        ({"settings": {"dropout": "lots"}}, "dropout=lots"),
        ({"settings": {"width": 100, "heads": 4}}, "multiple of 16"),
        ({"settings": {"units": "char", "bpe_dropout": 0.1}}, "bpe"),
        ({"settings": {"min_words": 50}}, "Only 0 of 300 pairs.*too_short"),
        ({"preset": "beegun"}, "Did you mean 'beegun-2021'"),
        ({"minutes": -1}, "above zero"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(files, tmp_path, options, message):
    with pytest.raises(UlimiError, match=message):
        mt.train(files, out=tmp_path / "out", steps=1, **options)
    assert not (tmp_path / "out").exists()
