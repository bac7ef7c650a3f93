import json
from pathlib import Path

import numpy as np
import pytest

from ulimi import store
from ulimi.errors import UlimiError


@pytest.fixture
def model(tmp_path):
    with store.build(tmp_path / "model", kind="translator", request={"data": {"train": "abc"}}) as job:
        (job.folder / "weights").write_bytes(b"12345")
        (job.folder / "fast").mkdir()
        (job.folder / "fast" / "model.bin").write_bytes(b"678")
        job.finish(
            languages={"source": "eng", "target": "yorùbá"},
            settings={"shape": (3, 1), "base": Path("base")},
            scores={"chrf": np.float32(29.5), "loss": float("nan")},
            card="# A translator\n",
        )
    return tmp_path / "model"


def edit(model, **changes):
    path = model / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def test_a_moved_folder_reads_back(model):
    manifest = store.read_manifest(model.rename(model.with_name("moved")), "translator")
    assert (manifest.format, manifest.data) == (1, {"train": "abc"})
    assert manifest.languages == {"source": "eng", "target": "yorùbá"}
    assert manifest.settings == {"shape": [3, 1], "base": "base"}
    assert manifest.scores == {"chrf": 29.5, "loss": None}
    sizes = {name: record["size"] for name, record in manifest.files.items()}
    assert sizes == {"README.md": 15, "fast/model.bin": 3, "weights": 5}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: (model / "weights").write_bytes(b"123"), "weights has been cut short.* 3 bytes .* 5"),
        (lambda model: (model / "weights").write_bytes(b"54321"), "weights has been edited"),
        (lambda model: (model / "fast" / "model.bin").unlink(), "model.bin is missing"),
        (lambda model: (model / "model.json").unlink(), "is not a model"),
        (lambda model: (model / "model.json").write_text('{"ulimi_for'), "model.json is damaged"),
        (lambda model: (model / "model.json").write_text("[]"), "Ulimi did not write it"),
        (lambda model: edit(model, settings={}), "model.json has been edited"),
        (lambda model: edit(model, ulimi_format=2), "format 2.*Upgrade"),
        (lambda model: edit(model, files={"../notes": {}}), "model.json is damaged"),
        (lambda model: edit(model, files={"/notes": {}}), "model.json is damaged"),
    ],
)
def test_damage_is_named(model, damage, message):
    damage(model)
    with pytest.raises(UlimiError, match=message):
        store.read_manifest(model)


def test_the_wrong_thing_is_named(model):
    with pytest.raises(UlimiError, match=r"of kind 'translator'\. Give a folder of kind 'classifier'"):
        store.read_manifest(model, "classifier")
    with pytest.raises(UlimiError, match="is a file"):
        store.read_manifest(model / "weights")
    with pytest.raises(UlimiError, match="There is no model at"):
        store.read_manifest(model / "nowhere")


def test_the_card_may_be_edited(model):
    (model / "README.md").write_text("Our community's translator")
    assert store.read_manifest(model).kind == "translator"


def test_a_caller_can_check_only_what_it_reads(model):
    (model / "fast" / "model.bin").write_bytes(b"876")
    assert store.read_manifest(model, verify=["weights", "fas"]).kind == "translator"
    with pytest.raises(UlimiError, match="has been edited"):
        store.read_manifest(model, verify=["fast"])
