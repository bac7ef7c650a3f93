import gzip
import json

import pytest

from ulimi.corpus import clean
from ulimi.errors import UlimiError
from ulimi.text import read_table


def test_command(ulimi, write, tmp_path):
    source = write("train.eng", ["Good &amp; bad", "Hello", "hello!", "The test"])
    write("train.zul", ["Okuhle nokubi", "Sawubona", "Sawubona", "Isivivinyo"])
    write("test.zul", ["isivivinyo"])
    before = source.read_bytes()
    report = ulimi(
        "corpus", "clean", "train.eng", "train.zul", "--out", "out", "--exclude", "test.zul", "--json"
    )
    assert (report["kept"], report["rejected"], report["repairs"]) == (2, 2, {"entities": 1})
    assert (tmp_path / "out/train.eng").read_bytes() == b"Good & bad\nHello\n"
    assert (tmp_path / "out/train.zul").read_bytes() == b"Okuhle nokubi\nSawubona\n"
    assert (tmp_path / "out/rejected.tsv").read_text().splitlines() == [
        "file\tline\treason\tsource\ttarget",
        "train.eng\t3\tduplicate\thello!\tSawubona",
        "train.eng\t4\texcluded\tThe test\tIsivivinyo",
    ]
    assert source.read_bytes() == before
    assert "'min_words'" in ulimi(
        "corpus", "clean", "train.eng", "--out", "x", "--set", "min_word=2", status=2
    )


def test_a_second_run_is_the_same_or_names_the_difference(write, tmp_path):
    path, out = write("a.zul", ["Yebo", "Yebo baba"]), tmp_path / "out"
    assert clean(path, out=out).lines == clean(path, out=out).lines == ["Yebo", "Yebo baba"]
    with pytest.raises(UlimiError, match="min_words was 1 and is now 2"):
        clean(path, out=out, settings={"min_words": 2})
    write("a.zul", ["Cha"])
    with pytest.raises(UlimiError, match="text has changed"):
        clean(path, out=out)
    clean(path, out=out, overwrite=True)
    assert (out / "a.zul").read_text() == "Cha\n"
    with pytest.raises(UlimiError, match="holds the input"):
        clean(path, out=tmp_path, overwrite=True)


def test_inputs_that_share_a_name_are_cleaned_together_and_written_apart(write, tmp_path):
    files = [write("news/train.zul", ["Yebo", "Cha"]), write("law/train.zul", ["cha", "Umthetho"])]
    result = clean(files, out=tmp_path / "out")
    assert (tmp_path / "out/law/train.zul").read_text() == "Umthetho\n"
    assert (tmp_path / "out/news/train.zul").read_text() == "Yebo\nCha\n"
    assert [(r.file, r.line) for r in result.rejected] == [(str(files[1]), 1)]


def test_gzip_stays_gzip(tmp_path):
    (tmp_path / "a.zul.gz").write_bytes(gzip.compress(b"Yebo  baba\r\n"))
    clean(tmp_path / "a.zul.gz", out=tmp_path / "out")
    assert gzip.decompress((tmp_path / "out/a.zul.gz").read_bytes()) == b"Yebo baba\n"


def test_a_parallel_table_keeps_its_other_columns(write, tmp_path):
    path = write("a.csv", ["id;Zulu;English", "7;Yebo;<b>Yes</b>", "8;;No", '9;"Hamba', 'kahle";Go well'])
    result = clean(path, out=tmp_path / "out", source="eng", target="zul")
    assert (result.source, [r.line for r in result.rejected]) == (["Yes", "Go well"], [3])
    assert read_table(tmp_path / "out/a.csv").rows == [["7", "Yebo", "Yes"], ["9", "Hamba kahle", "Go well"]]


def test_labelled_articles_stay_whole(write, made_up, tmp_path):
    article = " ".join(made_up(40, "prefixing")[0])
    rows = [{"category": "sport", "headline": "A &amp; B", "text": f"<p>{article}</p>"}] * 2
    assert clean(write("a.jsonl", map(json.dumps, rows)), out=tmp_path / "out").counts == {"duplicate": 1}
    assert read_table(tmp_path / "out/a.jsonl").rows == [["sport", "A & B", article]]


def test_the_studys_rules_are_a_preset():
    five = ("one two three four five", "kunye kubili kuthathu kune kuhlanu")
    assert clean(pairs=[five, five, ("one two", "kunye kubili")], preset="beegun").counts == {"too_short": 1}
    assert clean(lines=[five[1]] * 2, preset="beegun-mono").counts == {"duplicate": 1}


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["a.txt", "long.txt"], {}, "has 1 lines but .* has 2.* add --lang"),
        (["a.eng", "a.zul", "b.zul"], {}, "is parallel text .* is monolingual"),
        (["a.eng", "a.zul", "b.zul", "b.eng"], {}, r"\(eng-zul\).*\(zul-eng\)"),
        (["a.eng"], {"source": "eng"}, "no partner"),
        (["a.eng"], {"source": "eng", "lang": "eng"}, "only one kind"),
        (["a.eng"], {"preset": "heyward"}, "'hayward'"),
        (["a.eng"], {"lines": ["x"]}, "exactly one"),
    ],
)
def test_mistakes(write, names, options, message):
    with pytest.raises(UlimiError, match=message):
        clean([write(name, [name] * (1 + name.startswith("long"))) for name in names], **options)
