"""Every command that writes, under a limit on the size of a file, and beside a second one."""

import gc
import json
import shutil
from contextlib import contextmanager

import made_up
import pytest

from ulimi import UlimiError, store

resource = pytest.importorskip("resource")


def tiny(task):
    return " ".join(f"--set {name}={value}" for name, value in made_up.TINY[task].items())


FOLDER_COMMANDS = [
    "corpus clean train.eng train.yor",
    "corpus split news.csv",
    "segment train train.yor",
    "segment import morfessor/morfessor.txt",
    "lm train train.yor --units word --order 3",
    f"lm train train.yor --arch qrnn --steps 3 {tiny('lm')}",
    "lm mix words words --weight 1 --weight 2",
    "embed train train.yor --epochs 1 --threads 1",
    "classify train news.csv",
    f"mt train train.eng train.yor --steps 2 {tiny('mt')}",
    "mt export translator",
    "compare words --on test.yor",
]
FILE_COMMANDS = [
    "lm export words --arpa out.arpa",
    "segment export morfessor --morfessor out.txt",
    "embed export vectors --vec out.vec",
    "classify predict linear news.csv --out out.csv",
    "classify predict linear news.csv --out out.xlsx",
]


@pytest.fixture
def folder(tmp_path, stored_models, monkeypatch):
    shutil.copytree(stored_models, tmp_path, dirs_exist_ok=True)
    for name in ("train.eng", "train.yor", "test.yor", "news.csv"):
        made_up.write(tmp_path / name, 60)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@contextmanager
def files_of_at_most(size):
    """Python ignores the limit's signal, so a write fails as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    """Logs and cards hold timings."""
    files = store.read_manifest(folder).files
    return {name: files[name] for name in files if not name.endswith((store.LOG_FILE, store.CARD_FILE))}


@pytest.mark.parametrize("command", FOLDER_COMMANDS, ids=lambda command: command.partition(" --set")[0])
def test_a_failed_write_keeps_the_old_output_and_the_next_run_makes_the_new(folder, run_command, command):
    words = [*command.split(), "--out", "out", "--overwrite"]
    run_command(*words)
    whole, manifest = contents("out"), (folder / "out/model.json").read_bytes()
    largest = max(record["size"] for record in whole.values())
    for size in (10, largest - 1):
        with (
            pytest.raises(UlimiError, match=r"Cannot (write|make) out.*(room|space)"),
            files_of_at_most(size),
        ):
            run_command(*words)
        assert store.read_manifest("out").files == json.loads(manifest)["files"]
    run_command(*words)
    assert contents("out") == whole and not (folder / "out/.ulimi").exists()


@pytest.mark.parametrize("command", FOLDER_COMMANDS, ids=lambda command: command.partition(" --set")[0])
def test_a_folder_that_another_command_holds_is_left_to_it(folder, run_command, command):
    with store.build("out", kind="other", request={}) as job:
        with pytest.raises(UlimiError, match="Another command is writing out"):
            run_command(*command.split(), "--out", "out", "--overwrite")
        job.finish()
    assert store.read_manifest("out").kind == "other"


@pytest.mark.filterwarnings("ignore:Exception ignored in.*WorksheetWriter")
@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_file_is_written_whole_or_not_at_all(folder, run_command, command):
    out = folder / command.split()[-1]
    run_command(*command.split())
    whole, names = out.read_bytes(), set(folder.iterdir())
    with pytest.raises(UlimiError, match=f"Cannot write {out.name}"), files_of_at_most(len(whole) // 2):
        run_command(*command.split(), "--overwrite")
    if out.suffix == ".xlsx":
        gc.collect()  # openpyxl's writer complains again when it is collected.
    assert out.read_bytes() == whole and set(folder.iterdir()) == names
