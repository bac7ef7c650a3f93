"""What a GPU runs, against the CPU's kernels and the CPU's answers."""

from unittest.mock import Mock

import made_up
import pytest
import torch

from ulimi import classify, lm, mt
from ulimi.nn import ops
from ulimi.nn.packing import Packed

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 3e-2}
# The second fills a whole number of bf16's blocks of rows.
LENGTHS = [[1, 16, 17, 3, 70, 2, 200], [30, 1, 33, 5, 9, 40, 10]]
each_type = pytest.mark.parametrize("dtype", TOLERANCE)
each_precision = pytest.mark.parametrize("precision", ["bf16", "fp32"])


def assert_attends_alike(attend, widths, lengths, dtype):
    """Outputs and gradients, on the rows of real tokens. Filler rows need only be numbers."""
    results = []
    for device, kind in (("cuda", dtype), ("cpu", torch.float32)):
        torch.manual_seed(0)
        rows = [Packed.of([[5] * length for length in own], torch.device(device), dtype) for own in lengths]
        inputs = [torch.randn(len(own.ids), width).to(dtype) for own, width in zip(rows, widths, strict=True)]
        leaves = [one.to(device, kind).requires_grad_() for one in inputs]
        output = attend(*leaves, *rows)
        real = output[: rows[0].tokens].float().cpu()
        (real * torch.randn(real.shape)).sum().backward()
        assert output.isfinite().all()
        results.append([real, *(leaf.grad.float().cpu() for leaf in leaves)])
    for ours, expected in zip(*results, strict=True):
        assert (ours - expected).abs().max() <= TOLERANCE[dtype] * expected.abs().max()


@each_type
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("head", [16, 48, 192])
@pytest.mark.parametrize(("causal", "rotary"), [(False, False), (False, True), (True, True)])
def test_self_attention(dtype, lengths, head, causal, rotary):
    def attend(projected, rows):
        return ops.self_attend(projected, rows, 2, causal=causal, rotary=rotary)

    assert_attends_alike(attend, [6 * head], [lengths], dtype)


@each_type
@pytest.mark.parametrize("lengths", [LENGTHS, LENGTHS[::-1]])
def test_cross_attention(dtype, lengths):
    assert_attends_alike(lambda *given: ops.cross_attend(*given, 2), [64, 128], lengths, dtype)


@pytest.fixture
def pairs(tmp_path):
    return [made_up.write(tmp_path / f"train.{language}", 2000) for language in ("eng", "yor")]


def translator_settings(precision):
    return made_up.TINY["mt"] | {"width": 64, "precision": precision, "checks": 2}


@each_precision
@pytest.mark.parametrize("arch", ["transformer", "rnn"])
def test_a_translator_learns_there_and_translates_on_either(pairs, tmp_path, arch, precision):
    trained = mt.train(
        pairs, out=tmp_path / "m", arch=arch, steps=500, settings=translator_settings(precision)
    )
    assert trained.details["device"] == "cuda" and trained.scores["dev_chrf"] > 85
    lines = made_up.sentences("eng", "new", 100)
    there, here = (mt.load(tmp_path / "m", device=device).translate(lines) for device in ("cuda", "cpu"))
    assert sum(one == other for one, other in zip(there, here, strict=True)) >= 95


@pytest.mark.parametrize("devices", [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_either(pairs, tmp_path, monkeypatch, caplog, devices):
    caplog.set_level("INFO")
    options = {"out": tmp_path / "m", "steps": 500, "settings": translator_settings("fp32"), "threads": 1}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ulimi.mt.fitting.OwnLearner.write", Mock(side_effect=KeyboardInterrupt))
        mt.train(pairs, device=devices[0], **options)
    assert mt.train(pairs, device=devices[1], **options).scores["dev_chrf"] > 85
    assert "Resuming from step" in caplog.text


@each_precision
@pytest.mark.parametrize("arch", ["lstm", "awd-lstm", "qrnn", "transformer"])
def test_a_language_model_learns_there_and_scores_on_either(tmp_path, arch, precision):
    settings = made_up.TINY["lm"] | {"width": 32, "hidden": 32, "layers": 2, "precision": precision}
    text, lines = made_up.write(tmp_path / "train.yor", 600), made_up.sentences("yor", "new", 50)
    lm.train(text, out=tmp_path / "m", arch=arch, steps=300, settings=settings)
    there, here = (lm.load(tmp_path / "m", device=device) for device in ("cuda", "cpu"))
    bits = there.evaluate(lines, context=True).bpc
    assert bits < 2 and bits == pytest.approx(here.evaluate(lines, context=True).bpc, rel=0.01)
    assert there.generate("ọjà", top=1, words=3)[0].startswith("ọjà")


def test_a_classifier_learns_there_and_predicts_on_either(tmp_path):
    table, rows = made_up.write(tmp_path / "train.tsv"), made_up.rows("yor", "new", 60)
    classify.train(table, out=tmp_path / "m", arch="bilstm", epochs=20, settings=made_up.TINY["classify"])
    for device in ("cuda", "cpu"):
        found = classify.load(tmp_path / "m", device=device).predict([text for text, _ in rows])
        assert sum(one.label == label for one, (_, label) in zip(found, rows, strict=True)) >= 54
