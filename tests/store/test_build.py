import itertools
import os
import shutil
import sys
from contextlib import suppress
from subprocess import PIPE, Popen

import pytest

from ulimi import store
from ulimi.errors import UlimiError


@pytest.fixture
def out(tmp_path):
    return tmp_path / "runs" / "model"


def build(out, size=1, text="a", **options):
    request = {"data": {"train": store.fingerprint([text])}, "settings": {"size": size, "shape": (3, 1)}}
    return store.build(out, kind="toy", request=request, **options)


def make(out, size=1, **options):
    with build(out, size, **options) as job:
        if not job.finished:
            with store.atomic_write(job.scratch / "checkpoint") as file:
                file.write(b"step 10")
            (job.folder / f"part{size}").mkdir()
            for name in ("weights", f"part{size}/weights"):
                (job.folder / name).write_text(str(size))
            job.finish(settings={"size": size}, card="card")
    return job


def interrupt(out, size=1, **options):
    with pytest.raises(KeyboardInterrupt), build(out, size, **options) as job:
        (job.scratch / "checkpoint").write_text("step 10")
        (job.folder / "half").write_text("ha")
        raise KeyboardInterrupt


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def whole(size, *others):
    return sorted(["README.md", "model.json", f"part{size}", f"part{size}/weights", "weights", *others])


def test_a_finished_request_is_not_run_again(out):
    manifest = make(out).finished
    with build(out) as job:
        assert job.finished == manifest == store.read_manifest(out)
    assert listing(out) == whole(1)
    with build(out, overwrite=True) as job:
        assert job.finished is None


def test_a_damaged_output_is_not_called_finished(out):
    make(out)
    (out / "weights").write_text("")
    with pytest.raises(UlimiError, match=r"cut short.*--overwrite"):
        make(out)
    make(out, overwrite=True)
    assert (out / "weights").read_text() == "1"


def test_the_same_request_resumes(out):
    interrupt(out)
    with pytest.raises(UlimiError, match=r"unfinished.*run it again"):
        store.read_manifest(out)
    with build(out) as job:
        assert job.resumed
        assert (listing(job.scratch), listing(job.folder)) == (["checkpoint"], [])


@pytest.mark.parametrize("earlier", [make, interrupt])
def test_another_request_stops_and_names_the_difference(out, earlier):
    earlier(out)
    before = listing(out)
    with pytest.raises(UlimiError, match=r"the text has changed \(data.train\); size was 1 and is now 2\. "):
        make(out, 2, text="b")
    with pytest.raises(UlimiError, match="'toy', not 'corpus'"), store.build(out, kind="corpus", request={}):
        pass
    assert listing(out) == before
    assert not make(out, 2, overwrite=True).resumed
    assert listing(out) == whole(2)


def test_an_early_mistake_leaves_nothing(out, tmp_path):
    with pytest.raises(UlimiError), build(out) as job:
        (job.folder / "half").write_text("ha")
        raise UlimiError("A mistake.")
    assert listing(tmp_path) == []


def test_overwriting_keeps_the_old_model_until_the_new_is_whole_and_resumes(out):
    make(out)
    interrupt(out, 2, overwrite=True)
    assert store.read_manifest(out).settings == make(out).finished.settings == {"size": 1}
    assert make(out, 2, overwrite=True).resumed
    assert listing(out) == whole(2)


def test_overwriting_keeps_a_persons_files(out):
    make(out)
    (out / "part1" / "notes").write_text("mine")
    make(out, 2, overwrite=True)
    assert listing(out) == whole(2, "part1", "part1/notes")
    (out / "part1" / "weights").write_text("mine")
    with pytest.raises(UlimiError, match="weights is in the way"):
        make(out, 1, overwrite=True)
    assert (out / "part1" / "weights").read_text() == "mine"
    assert store.read_manifest(out).settings == {"size": 2}


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_overwriting_deletes_nothing_through_a_link(out, tmp_path):
    make(out)
    (out / "part1").symlink_to((out / "part1").rename(tmp_path / "kept"))
    make(out, 2, overwrite=True)
    assert listing(tmp_path / "kept") == ["weights"]


@pytest.mark.parametrize("name", ["thesis.tex", "model.json"])
def test_someone_elses_folder_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"format": "layers-model"}')
    with pytest.raises(UlimiError, match="Ulimi did not write"):
        make(tmp_path, overwrite=True)
    with pytest.raises(UlimiError, match="is a file"):
        make(tmp_path / name, overwrite=True)
    assert listing(tmp_path) == [name]


def test_an_empty_working_directory_will_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".DS_Store").touch()
    make(".")
    assert listing(tmp_path) == whole(1, ".DS_Store")


@pytest.mark.parametrize("name", [".", "weights", "part1/weights", "../model/weights"])
def test_an_output_is_never_an_input(out, name):
    make(out)
    with pytest.raises(UlimiError, match="holds the input"):
        make(out, 2, inputs=[out / name], overwrite=True)
    make(out.with_name("model2"), inputs=[out / name])


@pytest.mark.parametrize(
    ("name", "card"), [("model.json", None), ("Model.JSON", None), ("readme.md", "card")]
)
def test_an_output_file_cannot_take_one_of_our_names(out, name, card):
    with pytest.raises(UlimiError, match=f"keeps the name {name}"), build(out) as job:
        (job.folder / name).write_text("text")
        job.finish(card=card)


def test_a_second_process_is_refused_until_the_first_is_killed(out):
    script = """if True:
        import sys
        from ulimi import store
        with store.build(sys.argv[1], kind="toy", request={}) as job:
            (job.scratch / "checkpoint").write_text("step 10")
            print("started", flush=True)
            input()
    """
    with Popen([sys.executable, "-c", script, out], stdin=PIPE, stdout=PIPE) as first:
        first.stdout.readline()
        with pytest.raises(UlimiError, match="Another command is writing"):
            make(out, overwrite=True)
        first.kill()
    with store.build(out, kind="toy", request={}) as job:
        assert job.resumed and (job.scratch / "checkpoint").read_text() == "step 10"


def before_each_change(monkeypatch, action, calls):
    """Calls `action` before each of these system calls, except those that it makes itself."""
    busy = []

    def wrap(call):
        def wrapped(*arguments, **options):
            if not busy:
                busy.append(True)
                try:
                    action()
                finally:
                    busy.pop()
            return call(*arguments, **options)

        return wrapped

    for name in calls:
        monkeypatch.setattr(os, name, wrap(getattr(os, name)))


def check_recovery(folder, replacing):
    """What is there is whole or says that it is unfinished, and the same command completes it."""
    waiting = (folder / ".ulimi" / "new" / "model.json").exists()
    if (folder / "model.json").exists():
        assert (folder / "weights").read_text() == str(store.read_manifest(folder).settings["size"])
    else:
        assert waiting or not replacing
    with build(folder, 2, overwrite=replacing) as job:
        assert job.finished or not waiting
    make(folder, 2, overwrite=replacing)
    assert listing(folder) == whole(2, *["notes"] * replacing)
    assert store.read_manifest(folder).settings == {"size": 2}


def prepare(folder, replacing):
    folder.mkdir(parents=True)
    if replacing:
        make(folder)
        (folder / "notes").write_text("mine")


@pytest.mark.parametrize("replacing", [False, True])
def test_a_kill_at_any_moment_loses_nothing(out, tmp_path, monkeypatch, replacing):
    prepare(out, replacing)
    moments = []

    def snapshot():
        copy = tmp_path / str(len(moments))
        moments.append(shutil.copytree(out, copy, ignore=shutil.ignore_patterns("lock")))

    with monkeypatch.context() as patch:
        before_each_change(patch, snapshot, ["mkdir", "replace", "unlink", "rmdir", "fsync"])
        make(out, 2, overwrite=replacing)
    assert len(moments) > 20
    for folder in moments:
        check_recovery(folder, replacing)


def test_a_failure_at_any_moment_loses_nothing(tmp_path, monkeypatch):
    for moment in itertools.count():
        folder, calls = tmp_path / str(moment), itertools.count()
        prepare(folder, replacing=True)

        def fail_once(calls=calls, moment=moment):
            if next(calls) == moment:
                raise OSError("No space left")

        with monkeypatch.context() as patch, suppress(OSError, UlimiError):
            before_each_change(patch, fail_once, ["mkdir", "replace", "unlink", "fsync"])
            make(folder, 2, overwrite=True)
        check_recovery(folder, replacing=True)
        if next(calls) <= moment:
            break
    assert moment > 20
