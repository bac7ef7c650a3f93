import json
import unicodedata
from itertools import permutations

import numpy as np
import pytest
import torch
from torch import nn

import ulimi
from ulimi import UlimiError, classify, embed, store, text
from ulimi.classify.network import Batch, Network
from ulimi.classify.settings import NetworkSettings
from ulimi.classify.task import ClassificationTask

TINY = {
    "dimensions": 16,
    "hidden": 16,
    "dense": 16,
    "learning_rate": 0.02,
    "vector_epochs": 5,
    "check_steps": 10,
}
TEXTS = [np.array(ids) for ids in ([1, 2, 3, 4, 5], [6], [7, 8, 9])]


@pytest.fixture(scope="module")
def siamese(files):
    arguments = {"files": files / "both.tsv", "translation": "yoruba", "arch": "siamese", "steps": 40}
    arguments |= {"settings": TINY, "threads": 1}
    classify.train(**arguments, out=files / "siamese")
    return files / "siamese", arguments


@pytest.mark.parametrize("pooling", ["mean", "max", "last"])
def test_a_padded_batch_equals_pytorchs_bidirectional_lstm_on_each_text(pooling):
    network = Network(NetworkSettings(dimensions=8, hidden=6, pooling=pooling), 10, 3, siamese=False).eval()
    oracle = nn.LSTM(8, 6, bidirectional=True)
    reverse = {f"{name}_reverse": tensor for name, tensor in network.reverse.state_dict().items()}
    oracle.load_state_dict(network.onward.state_dict() | reverse)
    for ids, encoded in zip(TEXTS, network.encode(TEXTS), strict=True):
        states, (last, _) = oracle(network.table()[ids])
        summed = states[:, :6] + states[:, 6:]
        expected = {"mean": summed.mean(0), "max": summed.amax(0), "last": last.sum(0)}[pooling]
        torch.testing.assert_close(encoded, expected)


def test_the_penalty_is_the_studys_equation_5():
    network = Network(NetworkSettings(dimensions=8, hidden=6, delta=0), 10, 4, siamese=True).eval()
    batch = Batch(TEXTS, TEXTS[::-1], np.array([0, 1, 3]))
    plain = network(batch)
    network.settings = network.settings.model_copy(update={"delta": 0.5})
    distances = sum((one - other).square().sum() for one, other in permutations(network.output.weight, 2))
    torch.testing.assert_close((network(batch) - plain) / len(TEXTS), 0.5 * distances)


def test_a_siamese_model_reads_either_language_alone(siamese, news):
    for lang in ("yor", "eng"):
        assert classify.evaluate(siamese[0], rows=news(45, 1, lang)).estimates["accuracy"].score > 90
    classifier, line = ulimi.load(siamese[0]), "Ìdìbò ààrẹ àti ẹgbẹ́"
    forms = [line, text.strip_marks(line), unicodedata.normalize("NFD", line), line + " zzz" * 5000]
    for one in classifier.predict([*forms, "☃", "ibà " * 5000])[:4]:
        assert one.probabilities == pytest.approx(classifier.predict(line).probabilities, abs=1e-5)
    with pytest.raises(UlimiError, match="Only a linear"):
        classifier.predict(line, explain=3)


def test_stop_words_are_each_languages_commonest(siamese):
    vocabulary = json.loads((siamese[0] / "vocabulary.json").read_bytes())
    common = "the they said today people house road water naa won so lonii eniyan ile ona omi"
    assert len(vocabulary["stop_words"]) == 2 and set(vocabulary["stop_words"]) <= set(common.split())
    assert not set(vocabulary["stop_words"]) & set(vocabulary["words"])


def test_an_interrupted_run_ends_as_an_unbroken_one(siamese, tmp_path, monkeypatch):
    evaluate, checks = ClassificationTask.evaluate, iter([False, False, True])

    def interrupted(task, model):
        if next(checks):
            raise KeyboardInterrupt
        return evaluate(task, model)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ClassificationTask, "evaluate", interrupted)
        classify.train(**siamese[1], out=tmp_path)
    assert list(tmp_path.rglob("checkpoint.safetensors"))
    resumed = classify.train(**siamese[1], out=tmp_path)
    assert (
        resumed.files["weights.safetensors"] == store.read_manifest(siamese[0]).files["weights.safetensors"]
    )


def test_a_bilstm_starts_from_given_vectors_or_from_none(files, news, tmp_path):
    embed.train(files / "pairs.yor", out=tmp_path / "v", epochs=5, settings={"dimensions": 12}, threads=1)
    for name, width, options in (("given", 12, {"vectors": tmp_path / "v"}), ("none", 16, {})):
        options |= {"settings": TINY | {"vector_epochs": 0}, "steps": 40, "threads": 1}
        manifest = classify.train(files / "train.tsv", out=tmp_path / name, arch="bilstm", **options)
        assert manifest.settings["model"]["dimensions"] == width
        assert classify.evaluate(tmp_path / name, rows=news(45, 1)).estimates["accuracy"].score > 90
