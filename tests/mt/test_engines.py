"""Three routes to one answer: the training pass, cached steps in PyTorch, and CTranslate2."""

from dataclasses import replace

import pytest
import torch

from ulimi import mt
from ulimi.mt.codec import Codec
from ulimi.mt.conversion import write_ctranslate2
from ulimi.mt.ct2_engine import CTranslate2Engine
from ulimi.mt.engine import Bounds, Search
from ulimi.mt.mixture import Batch
from ulimi.mt.network import Network
from ulimi.mt.settings import TranslatorSettings
from ulimi.mt.torch_engine import TorchEngine
from ulimi.segment import BOS, EOS


@pytest.fixture(scope="module")
def codec(model):
    return Codec.load(model)


@pytest.fixture(params=["one target", "shared", "separate"])
def form(request, codec):
    """A codec, the form of its decoders, and the language to decode."""
    if request.param == "one target":
        return codec, "shared", 0
    return replace(codec, tags=["<to yor>", "<to ibo>"]), request.param, 1


TRANSFORMERS = [{}, {"norm": "post"}, {"positions": "rotary"}]


def random_network(codec, decoders, shape):
    torch.manual_seed(0)
    settings = TranslatorSettings(
        width=32,
        heads=2,
        encoder_layers=2,
        decoder_layers=2,
        decoders=decoders,
        label_smoothing=0,
        precision="fp32",
        **shape,
    )
    network = Network(settings, codec).eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    return network


@pytest.mark.parametrize("shape", [*TRANSFORMERS, {"arch": "rnn"}], ids=str)
def test_cached_steps_give_the_training_loss(form, shape):
    codec, decoders, language = form
    network = random_network(codec, decoders, shape)
    sources, targets = [[300, 301, 302, 303, 304], [310]], [codec.writable[-3:], codec.writable[-6:-3]]
    cache, total = network.start(sources, language), 0.0
    tokens = torch.tensor([[BOS, *target, EOS] for target in targets])
    for step in range(4):
        logits = network.step(tokens[:, step], cache, language)
        total += (logits[:, network.outputs].logsumexp(1) - logits[[0, 1], tokens[:, step + 1]]).sum()
    assert float(total) == pytest.approx(network(Batch(sources, targets, [language] * 2)).item(), rel=1e-4)


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("shape", TRANSFORMERS, ids=str)
def test_ctranslate2_finds_the_same_hypotheses(form, shape, make_pairs, tmp_path, beam):
    codec, decoders, language = form
    network = random_network(codec, decoders, shape)
    write_ctranslate2(network, codec, tmp_path / "converted", language, "float32")
    sources = [codec.prefix("ibo") + row for row in codec.encode([source for source, _ in make_pairs(8)])]
    task = sources, [Bounds(2 + row % 2, 6 + row % 3) for row in range(8)], 1.3, Search(beam)
    theirs = CTranslate2Engine(tmp_path / "converted", codec.pieces, compute="float32").search(*task)
    for ours, found in zip(TorchEngine(network, codec, language).search(*task), theirs, strict=True):
        assert len(found) == beam
        scores = {tuple(ids): score for ids, score in ours}
        assert [scores[tuple(ids)] for ids, _ in found] == pytest.approx(
            [score for _, score in found], abs=2e-3
        )


def test_int8_keeps_a_trained_models_translations(model, make_pairs):
    lines = [source for source, _ in make_pairs(100, seed=4)]
    fast, exact = (mt.translate(model, lines=lines, engine=engine) for engine in ("ctranslate2", "torch"))
    assert sum(map(str.__eq__, fast, exact)) >= 97
