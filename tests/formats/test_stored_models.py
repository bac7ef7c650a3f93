"""Folders that an earlier Ulimi wrote: whole ones give the same answers, and damaged ones none."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import ulimi
from ulimi import store

HERE = Path(__file__).parent
answers = runpy.run_path(str(HERE / "make.py"))["answers"]
each_model = pytest.mark.parametrize(
    "stored",
    sorted(path.parent for path in HERE.glob("*/*/model.json")),
    ids=lambda path: path.relative_to(HERE).as_posix(),
)


def test_every_kind_is_kept_in_the_present_format():
    kinds = {ulimi.info(path.parent)["kind"] for path in HERE.glob(f"{store.FORMAT}/*/model.json")}
    assert kinds == {"segmenter", "language model", "vectors", "classifier", "translator"}


@each_model
def test_it_gives_the_answers_that_it_gave_when_it_was_written(stored):
    then, now = json.loads(stored.with_suffix(".json").read_bytes()), answers(stored)
    assert now["equal"] == then["equal"]
    assert now["close"] == pytest.approx(then["close"], abs=2e-3)


@each_model
def test_damage_to_any_file_is_refused_by_name_or_changes_nothing(stored, tmp_path):
    model, whole = shutil.copytree(stored, tmp_path / "model"), answers(stored)
    for name in store.read_manifest(model).files.keys() - {store.CARD_FILE}:
        data = (model / name).read_bytes()
        for damaged in (data[: len(data) // 2], data[:-1] + bytes([data[-1] ^ 1]), None):
            (model / name).unlink() if damaged is None else (model / name).write_bytes(damaged)
            with pytest.raises(ulimi.UlimiError, match=Path(name).name):
                ulimi.info(model)
            try:
                now = answers(model)
            except ulimi.UlimiError as error:
                assert Path(name).name in str(error)
            else:
                assert now == whole
        (model / name).write_bytes(data)


@each_model
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda saved: saved[: len(saved) // 2], "is damaged"),
        (lambda saved: saved.replace(b'"settings": {', b'"settings": {"added": 1,', 1), "has been edited"),
        (lambda saved: saved.replace(b'"ulimi_format": ', b'"ulimi_format": 9'), "Upgrade Ulimi"),
    ],
    ids=["truncated", "edited", "newer"],
)
def test_a_changed_manifest_is_refused(stored, tmp_path, edit, message):
    manifest = shutil.copytree(stored, tmp_path / "model") / store.MANIFEST_FILE
    manifest.write_bytes(edit(manifest.read_bytes()))
    with pytest.raises(ulimi.UlimiError, match=message):
        ulimi.load(manifest.parent)
