"""The runner, on a kind of step that takes no time. It also shows that a new kind needs no other change."""

from collections.abc import Sequence

import pytest

from ulimi import UlimiError, experiments, store, text
from ulimi.text import StrPath

RECIPE = """
[steps.parts]
kind = "split"
files = "text.zul"
dev = 2
test = 2

[steps.short]
kind = "head"
files = ["{parts}/train.zul"]
grid = { count = [2, 3] }

[steps.shorter]
kind = "head"
files = ["{short}/head.zul"]
suffix = "-{count}"
"""
TRAIN = '[steps.model]\nkind = "mt.train"\nfiles = ["text.zul", "text.zul"]\n'


def head(files: Sequence[StrPath], *, out: StrPath, count: int = 1, suffix: str = "", seed: int = 1) -> None:
    if suffix == "stop":
        raise KeyboardInterrupt
    with store.build(out, kind="corpus", request={}) as job:
        lines = [line + suffix for file in files for line in text.read_lines(file).lines[:count]]
        text.write_lines(job.folder / "head.zul", lines)
        job.finish()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setitem(experiments.KINDS, "head", experiments.Kind(head, paths=["files"]))
    text.write_lines(tmp_path / "text.zul", [letter * 3 for letter in "abcdefghij"])

    def run(recipe=RECIPE, out=tmp_path / "out", **options):
        (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
        return experiments.run(tmp_path / "recipe.toml", out=out, **options)

    return run


def named(report, state="ran"):
    return [row["step"] for row in report.steps if row["state"] == state]


def output(report, step):
    folder = next(row["folder"] for row in report.steps if row["step"] == step)
    return text.read_lines(report.page.parent / folder / "head.zul").lines


def test_a_grid_carries_through_to_the_steps_that_read_it(run):
    report = run()
    assert named(report) == [
        "parts",
        "short: count 2",
        "short: count 3",
        "shorter: count 2",
        "shorter: count 3",
    ]
    assert output(report, "short: count 3") == ["aaa", "bbb", "ccc"]
    assert output(report, "shorter: count 3") == ["aaa-3"]
    assert named(run()) == []


def test_a_change_reruns_only_what_depends_on_it(run):
    run()
    assert named(run(settings={"short.count": "[2, 4]"})) == ["short: count 4", "shorter: count 4"]
    assert named(run(settings={"shorter.suffix": "!"})) == ["shorter: count 2", "shorter: count 3"]
    assert named(run(settings={"short.seed": "[1, 2]", "short.count": 2})) == ["short: count 2, seed 2"]
    assert named(run(RECIPE.replace("parts", "renamed"))) == []


def test_what_is_in_an_input_counts_and_not_where_it_lies(run, tmp_path):
    run()
    (tmp_path / "out").rename(tmp_path / "moved")
    assert named(run(out=tmp_path / "moved")) == []
    text.write_lines(tmp_path / "text.zul", [letter * 3 for letter in "abZdefghij"])
    # The first two lines are as they were, so what reads only them is kept.
    assert named(run(out=tmp_path / "moved"), "kept") == ["shorter: count 2"]


def test_a_dry_run_writes_nothing_and_knows_what_is_done(run, tmp_path):
    assert len(named(run(dry_run=True), "to do")) == 5
    assert not (tmp_path / "out").exists()
    run()
    planned = run(dry_run=True, settings={"short.count": [2, 5]})
    assert named(planned, "to do") == ["short: count 5", "shorter: count 5"]
    assert "2.5 minutes" in run(TRAIN + "minutes = 2.5", dry_run=True).summary()


def test_ctrl_c_keeps_the_finished_steps(run):
    with pytest.raises(KeyboardInterrupt):
        run(settings={"shorter.suffix": "stop"})
    assert named(run()) == ["shorter: count 2", "shorter: count 3"]


def test_grids_that_share_a_key_are_paired(run):
    both = '[steps.both]\nkind = "head"\nfiles = ["{short}/head.zul", "{shorter}/head.zul"]\n'
    report = run(RECIPE + both)
    assert named(report)[5:] == ["both: count 2", "both: count 3"]
    assert output(report, "both: count 3") == ["aaa", "aaa-3"]


def test_a_grid_can_vary_a_path_and_a_scale_can_add_a_step(run):
    scales = """
    [scales.quick]
    [scales.paper.held]
    kind = "head"
    files = ["{parts}/{part}.zul"]
    grid = [{ part = "dev", count = 2 }, { part = ["test"] }]
    """
    assert len(run(RECIPE + scales).steps) == 5
    report = run(RECIPE + scales, scale="paper")
    assert output(report, "held: part dev, count 2") == ["ggg", "hhh"]
    assert output(report, "held: part test") == ["iii"]


def test_a_path_in_set_starts_from_the_working_folder(run, tmp_path, monkeypatch):
    text.write_lines(tmp_path / "here" / "text.zul", ["elsewhere"])
    monkeypatch.chdir(tmp_path / "here")
    assert output(run(settings={"short.files": '["text.zul"]'}), "short: count 2") == ["elsewhere"]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("[steps.last", r"not valid TOML.*end of document"),
        ("[step.last]", "no key 'step'. Did you mean 'steps'"),
        ("[[steps.last]]", "steps.last should be a table"),
        ("[steps.last]", "step 'last': It has no kind"),
        ('[steps.last]\nkind = "mt.trian"', "Did you mean 'mt.train'"),
        ('[steps.last]\nkind = "split"', "needs the key 'files'"),
        ('[steps.last]\nkind = "data"\nname = "flores"', "Did you mean 'flores200'"),
        ('[steps.last]\nkind = "clean"\nfiles = "texts.zul"', "no file .*texts.zul"),
        ('[steps.last]\nkind = "clean"\nfiles = "{part}/train.zul"', "Did you mean 'parts'"),
        ('[steps.last]\nkind = "clean"\nfiles = "{last}/train.zul"', "does not come before it"),
        (
            '[steps.last]\nkind = "head"\nfiles = ["{short}/head.zul"]\ngrid = { count = 9 }',
            "different values",
        ),
        (
            '[steps.a]\nkind = "data"\nname = "flores200"\n[steps.b]\nkind = "clean"\nfiles = "{a}/dve.zul"',
            "Did you mean 'dev.zul'",
        ),
        (TRAIN + "minuets = 2", "Did you mean 'minutes'"),
        (TRAIN + 'steps = "many"', "Cannot use steps = 'many': it should be a valid integer"),
        (TRAIN + "grid = { dropuot = [0.1] }", "Did you mean 'dropout'"),
        (TRAIN + "grid = { dropout = [0.1, 1.5] }", "Cannot use dropout=1.5"),
        (TRAIN + "grid = { dropout = [] }", "empty list"),
        (TRAIN + "[scales.quick.modle]", "Did you mean 'model'"),
    ],
)
def test_a_mistake_in_the_last_step_is_found_before_any_work(run, tmp_path, ending, message):
    with pytest.raises(UlimiError, match=f"recipe.toml.*{message}"):
        run(RECIPE + ending)
    assert not (tmp_path / "out").exists()


def test_mistakes_in_the_command(run, tmp_path):
    with pytest.raises(UlimiError, match=r"STEP\.count, with one of: parts, short, shorter"):
        run(settings={"count": 2})
    with pytest.raises(UlimiError, match="Did you mean 'zulu-vocabulary'"):
        experiments.run("zulu-vocab", out=tmp_path / "out")
    with pytest.raises(UlimiError, match="Choose from: paper, quick"):
        experiments.run("zulu-vocabulary", out=tmp_path / "out", scale="huge")


def test_other_folders_are_not_written_over(run, tmp_path):
    text.write_lines(tmp_path / "thesis" / "report.html", ["mine"])
    with pytest.raises(UlimiError, match="files that Ulimi did not write"):
        run(out=tmp_path / "thesis")
    head([tmp_path / "text.zul"], out=tmp_path / "corpus")
    with pytest.raises(UlimiError, match="its kind is 'corpus'"):
        run(out=tmp_path / "corpus")


def test_a_damaged_step_is_not_taken_for_finished(run, tmp_path):
    (tmp_path / "out" / run().steps[0]["folder"] / "train.zul").write_bytes(b"")
    with pytest.raises(UlimiError, match=r"split-\w+ has been edited or damaged"):
        run()
