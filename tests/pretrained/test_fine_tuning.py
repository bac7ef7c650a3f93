import json
import shutil
import subprocess
import sys
from unittest.mock import Mock

import ctranslate2
import pytest
import safetensors.torch
import torch
from fastapi.testclient import TestClient
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from ulimi import classify, mt, store, text
from ulimi.errors import UlimiError
from ulimi.mt.engine import Bounds
from ulimi.pretrained.converting import write_ctranslate2
from ulimi.pretrained.hub import Base
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.server.serving import create_app

# Random weights need a far higher rate than pretrained ones.
QUICK = {
    "learning_rate": 0.01,
    "precision": "fp32",
    "embedding_rate": 10,
    "dropout": 0,
    "checks": 1,
    "dev_pairs": 8,
    "label_smoothing": 0,
}


def train(base, pairs, out, steps, settings=None, target="yor", **options):
    given = {
        "source": "eng",
        "target": target,
        "steps": steps,
        "clean": False,
        "settings": QUICK | (settings or {}),
    }
    return mt.train(pairs=pairs, base=base, out=out, **given, **options)


@pytest.fixture(scope="module")
def learned(make_pairs):
    """Few enough to learn by heart."""
    return [pair for pair in make_pairs(60) if pair[0].count(" ") == 1][:10]


@pytest.fixture(scope="module")
def tuned(base, family, learned, tmp_path_factory):
    out = tmp_path_factory.mktemp(family) / "tuned"
    settings = {"batch_tokens": 200, "method": "lora" if family == "m2m" else "full"}
    options = {"like": "xho" if family == "marian" else None, "dev_pairs": [("the night.", "òru.")]}
    train(base(family), learned, out, 120, settings, **options)
    return out


def test_each_family_learns_in_both_engines(tuned, learned):
    for engine in ("ctranslate2", "torch"):
        result = mt.evaluate(tuned, pairs=learned, engine=engine, search=mt.Search(beam=1))
        assert result.chrf > 80 and result.seen == 10
    assert "cc-by-nc-4.0" in (tuned / "README.md").read_text()
    assert not any(str(tuned.parent.parent).encode() in path.read_bytes() for path in tuned.rglob("*.json"))
    assert mt.translate(tuned, lines=["", "water king", "42"])[::2] == ["", "42"]
    assert "😀" in mt.load(tuned).translate("water king 😀") or "byt5" in tuned.parent.name


def test_ctranslate2_gives_the_scores_of_pytorch(tuned, learned, tmp_path):
    write_ctranslate2(Base(str(tuned / "transformers"), translates=True), tmp_path / "exact", "float32")
    [ours], [theirs] = (mt.load(tuned, engine=one).routes.values() for one in ("torch", "ctranslate2"))
    theirs.engine.translator = lambda: ctranslate2.Translator(str(tmp_path / "exact"))
    prompt = [ours.vocabulary.ids[piece] for piece in ours.decoding.source_prompt]
    sources = [prompt + row for row in ours.vocabulary.encode([f"night {source}" for source, _ in learned])]
    task = sources, [Bounds(1, 40)] * len(sources), 1.0, mt.Search(beam=1)
    for [(ids, score)], [found] in zip(ours.engine.search(*task), theirs.engine.search(*task), strict=True):
        assert found[0] == ids
        assert ours.decoding.target_prompt or found[1] == pytest.approx(score, abs=0.02)


@pytest.mark.parametrize("format", ["ctranslate2", "transformers"])
def test_an_export_runs_as_its_readme_says(tuned, format, learned, tmp_path, monkeypatch):
    mt.export(tuned, out=tmp_path, format=format)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec((tmp_path / "README.md").read_text().split("```")[1].removeprefix("python"), names)
    sources, targets = zip(*learned[:5], strict=True)
    assert mt.metrics.chrf(list(map(names["translate"], sources)), [targets]) > 65


def test_a_base_as_it_is_decodes_as_transformers_does(base, family):
    line, languages = "The water and king.", {"source": "eng", "to": "zul"}
    tokenizer, model = (
        AutoTokenizer.from_pretrained(base(family)),
        AutoModelForSeq2SeqLM.from_pretrained(base(family)),
    )
    prompt = {"marian": ">>zul<< ", "t5": "translate English to Zulu: ", "byt5": "translate English to Zulu:"}
    forced = {"nllb": "zul_Latn", "m2m": "__zu__"}.get(family)
    start = [
        model.config.decoder_start_token_id,
        *([tokenizer.convert_tokens_to_ids(forced)] if forced else []),
    ]
    logits = model(
        **tokenizer(prompt.get(family, "") + line, return_tensors="pt"),
        decoder_input_ids=torch.tensor([start]),
    )

    route = mt.load(base(family), engine="torch").route(text.Direction("eng", "zul"))
    ids = [route.vocabulary.ids[piece] for piece in route.decoding.source_prompt] + route.vocabulary.encode(
        [line]
    )[0]
    ours = route.engine.start([ids]).logits(torch.tensor([route.engine.first]))
    assert torch.allclose(ours[0], logits.logits[0, -1], atol=1e-4)
    assert isinstance(mt.load(base(family)).translate(line, **languages), str)


def test_a_marian_with_one_target_refuses_another(base, tmp_path):
    folder = shutil.copytree(base("marian"), tmp_path / "opus")
    vocabulary, config = folder / "vocab.json", folder / "tokenizer_config.json"
    vocabulary.write_bytes(vocabulary.read_bytes().replace(b">>", b"no"))
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"target_lang": "xh"}))
    translator = mt.load(folder, engine="torch")
    assert translator.direction("eng", "xho") == ("eng", "xho")
    with pytest.raises(UlimiError, match="only into xh, not zul"):
        translator.translate("Water.", to="zul")


def test_a_new_language_starts_like_the_one_named(base, make_pairs, tmp_path):
    train(base("nllb"), make_pairs(40), tmp_path, 1, {"embedding_rate": 1e-9}, target="nbl", like="zul")
    ids = Vocabulary.load(tmp_path / "transformers").ids
    rows = safetensors.torch.load_file(tmp_path / "transformers/model.safetensors")["model.shared.weight"]
    assert torch.allclose(rows[ids["__nbl__"]], rows[ids["zul_Latn"]], atol=1e-5)


def test_lora_resumes_to_the_same_result(base, make_pairs, tmp_path, monkeypatch):
    task = base("t5"), make_pairs(60)
    settings = {"method": "lora", "checks": 2, "dropout": 0.1}
    whole = train(*task, tmp_path / "whole", 6, settings)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ulimi.mt.tuned.fitting.TunedLearner.write", Mock(side_effect=KeyboardInterrupt))
        train(*task, tmp_path / "broken", 6, settings)
    name = "transformers/model.safetensors"
    assert train(*task, tmp_path / "broken", 6, settings).files[name] == whole.files[name]


def test_a_base_back_translates_and_the_result_is_served(base, make_pairs, tmp_path):
    text.write_lines(tmp_path / "mono.yor", [target for _, target in make_pairs(30, 5)])
    options = {"mono": tmp_path / "mono.yor", "backward": base("nllb"), "settings": {"max_repeated_share": 1}}
    manifest = train(base("nllb"), make_pairs(60), tmp_path / "model", 6, **options)
    assert [row["backward_dev_chrf"] for row in manifest.details["rounds"]] == [None, None]
    assert store.read_manifest(tmp_path / "model/rounds/1").details["base"]["name"] == "nllb"
    with TestClient(create_app([tmp_path / "model"]), base_url="http://localhost") as client:
        answer = client.post("/translate", json={"q": "water king", "target": "yo"}).json()
    assert answer["translatedText"] == mt.load(tmp_path / "model").translate("water king")
    # Its CTranslate2 copy needs neither PyTorch nor transformers.
    script = "import sys, ulimi; ulimi.load(sys.argv[1]).translate('water'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)


@pytest.mark.parametrize("method", ["full", "lora"])
def test_an_encoder_becomes_a_classifier_that_transformers_opens(base, make_pairs, tmp_path, method):
    rows = [(line, "royal" if "ọba" in line else "other") for _, line in make_pairs(400)]
    settings = {
        "method": method,
        "precision": "fp32",
        "learning_rate": 0.005,
        "embedding_rate": 10,
        "dropout": 0,
        "patience": 9,
    }
    classify.train(rows=rows[:350], base=base("xlm-r"), out=tmp_path, steps=120, settings=settings)
    lines, labels = zip(*rows[350:], strict=True)
    predictions = classify.load(tmp_path).predict(lines)
    assert sum(one.label == label for one, label in zip(predictions, labels, strict=True)) >= 46
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "transformers")
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path / "transformers")
    theirs = model(**tokenizer(lines[0], return_tensors="pt")).logits.softmax(1)[0].tolist()
    assert predictions[0].probabilities == pytest.approx(
        dict(zip(("other", "royal"), theirs, strict=True)), abs=1e-4
    )
    assert "cc-by-nc-4.0" in (tmp_path / "README.md").read_text()


def test_a_models_own_code_is_never_run(base, make_pairs, tmp_path):
    folder = shutil.copytree(base("t5"), tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(UlimiError, match="code of its own"):
        train(folder, make_pairs(40), tmp_path / "out", 1)
    assert not (tmp_path / "ran").exists()


def test_mistakes_are_named(base, make_pairs, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for model, options, message in [
        ("nobody/nothing", {}, "Check the name and the network"),
        (base("xlm-r"), {}, "Ulimi translates with NLLB"),
        (base("t5").parent, {}, "not a transformers model"),
        (base("t5"), {"arch": "rnn"}, "Leave out --arch"),
        (base("t5"), {"settings": {"width": 64}}, "no setting width"),
        (base("t5"), {"like": "zul"}, "no language tokens"),
        (base("nllb"), {"target": None}, "Give --from and --to"),
    ]:
        with pytest.raises(UlimiError, match=message):
            train(model, make_pairs(40), tmp_path / "out", 1, **options)
    monkeypatch.setattr("ulimi.pretrained.find_spec", lambda name: None)
    with pytest.raises(UlimiError, match=r"pip install .*\[pretrained\]"):
        mt.load(base("t5"))
