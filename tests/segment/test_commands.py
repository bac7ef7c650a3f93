import json
import logging
import subprocess
import sys
import unicodedata

import pytest

from ulimi import segment, store
from ulimi.errors import UlimiError

LINES = ["umuntu ngumuntu ngabantu", "ọ̀rọ̀ àti ẹ̀kọ́", "abantu abaningi", "umuntu omkhulu"]


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "train.zul"
    path.write_text("\n".join(LINES), encoding="utf-8")
    return path


def ulimi(*arguments, stdin=""):
    command = [sys.executable, "-m", "ulimi", "segment", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


def test_train_apply_and_join(corpus, tmp_path):
    out = tmp_path / "model"
    result = json.loads(ulimi("train", corpus, "--out", out, "--method", "word", "--json").stdout)
    assert (result["method"], result["lines"], result["words"]) == ("word", 4, 10)
    pieces = ulimi("apply", out, stdin="umuntu ọ̀ ▁\n\nabé\n").stdout
    assert pieces == "▁umuntu ▁ ọ̀ ▁ <0xE2> <0x96> <0x81>\n\n▁ a b <0xC3> <0xA9>\n"
    assert ulimi("join", out, stdin=pieces).stdout == "umuntu ọ̀ ▁\n\nabé\n"
    assert json.loads(ulimi("apply", out, "--json", stdin="umuntu").stdout) == {"pieces": ["▁umuntu"]}


def test_a_mistake_is_one_message(corpus, tmp_path):
    result = ulimi("train", corpus, "--out", tmp_path / "model", "--set", "sise=300")
    assert (result.returncode, result.stderr) == (
        2,
        "ulimi: There is no setting 'sise'. Did you mean 'size'?\n",
    )


def test_a_mistake_leaves_nothing(corpus, tmp_path):
    with pytest.raises(UlimiError, match="Did you mean 'bpe'"):
        segment.train(corpus, out=tmp_path / "model", method="bpee")
    assert list(tmp_path.iterdir()) == [corpus]


def test_running_again(corpus, tmp_path, caplog):
    out = tmp_path / "model"
    first = segment.train(corpus, out=out, size=300)
    with caplog.at_level(logging.INFO):
        assert segment.train(str(corpus), out=out, settings={"size": "300"}).pieces == first.pieces
    assert "already trained" in caplog.text
    with pytest.raises(UlimiError, match="size was 300 and is now 5000"):
        segment.train(corpus, out=out, preset="hayward-2020")
    segment.train(corpus, out=out, method="char", overwrite=True)
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "model.json", "segmenter.json"]
    assert store.read_manifest(out, "segmenter").languages == {"text": ["zul"]}


def test_decomposed_text_gives_the_same_model(corpus, tmp_path):
    decomposed = [unicodedata.normalize("NFD", line) for line in LINES]
    from_memory = segment.train(lines=decomposed, out=tmp_path / "a")
    assert from_memory.pieces == segment.train([corpus], out=tmp_path / "b").pieces
    assert segment.apply(tmp_path / "a", lines=decomposed) == segment.apply(tmp_path / "b", corpus)


def test_excluded_lines_are_not_learned_from(corpus, tmp_path):
    test = tmp_path / "test.zul"
    test.write_text("Umuntu omkhulu!\n", encoding="utf-8")
    segmenter = segment.train(corpus, out=tmp_path / "model", exclude=[test])
    assert segmenter.knows("g") and not segmenter.knows("h")


def test_joining_another_segmenters_pieces_names_the_line(corpus, tmp_path):
    segment.train(corpus, out=tmp_path / "model", method="char")
    with pytest.raises(UlimiError, match="line 2: '▁umuntu' is not a piece"):
        segment.join(tmp_path / "model", lines=["▁ a", "▁umuntu"])


def test_loading_checks_the_folder(corpus, tmp_path):
    segment.train(corpus, out=tmp_path / "model")
    (tmp_path / "model" / "segmenter.model").write_bytes(b"cut")
    with pytest.raises(UlimiError, match="cut short"):
        segment.load(tmp_path / "model")
    with store.build(tmp_path / "other", kind="corpus", request={}) as job:
        job.finish()
    with pytest.raises(UlimiError, match="holds no segmenter"):
        segment.load(tmp_path / "other")


def test_using_a_segmenter_imports_nothing_slow(corpus, tmp_path):
    segment.train(corpus, out=tmp_path / "model")
    script = "import sys, ulimi.segment as s; s.load(sys.argv[1]).segment('a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True).split()
    assert {"torch", "numba", "sacrebleu", "pydantic", "filelock"}.isdisjoint(modules)
