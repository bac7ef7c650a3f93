import shlex
import unicodedata

from ulimi.corpus import inspect
from ulimi.text import strip_marks


def found(report):
    return {finding.kind: finding for finding in report.findings}


def test_profile():
    report = inspect(lines=["Ẹ̀kọ́ ni ẹ̀kọ́.", "ئا ni"])
    (side,) = report.sides
    assert (report.lines, report.words, side.types, side.type_token_ratio) == (2, 5, 3, 0.6)
    assert side.scripts == {"Latin": 83.33, "Arabic": 16.67}
    assert side.words_a_line == {"least": 2, "median": 2, "p95": 3, "most": 3}
    assert set(side.rare_characters) == set("Ẹẹئا")


def test_clean_text_has_no_findings(made_up):
    report = inspect(pairs=zip(*made_up(400, "plain", "tonal"), strict=True))
    assert report.findings == [] and report.summary().endswith("Found nothing wrong.")


def test_its_last_line_mends_what_it_found(ulimi, write, made_up, tmp_path):
    source, target = made_up(600, "plain", "tonal")
    write("my test.eng", [*map(str.upper, source[:7]), "Something else"])
    target[300:360] = target[301:361]
    target[10] = unicodedata.normalize("NFD", target[10])
    source = [line.replace(".", " .") for line in source]
    source[20] = f"<p>{source[20]}&nbsp;</p>"
    write("train.eng", source)
    write("train.yor", target)
    summary = ulimi("corpus", "inspect", "train.eng", "train.yor", "--against", "my test.eng")
    for said in (
        "7 of 600 lines leak",
        "7 of the 8 lines of my test.eng",
        "301-360 are misaligned",
        "mixed normal",
    ):
        assert said in summary
    assert all(kind in summary for kind in ("tokenised", "markup", "entities"))
    ulimi(*shlex.split(summary.splitlines()[-1])[1:])
    again = inspect(
        [tmp_path / "cleaned/train.eng", tmp_path / "cleaned/train.yor"], against=tmp_path / "my test.eng"
    )
    assert again.findings == []


def test_inputs_are_compared_with_each_other(write):
    test, train = write("test.zul", ["Yebo", "Cha"]), write("train.zul", ["Baba", "yebo!", "Mama"])
    report = inspect([test, train])
    assert [(f.kind, f.file, f.lines) for f in report.findings] == [("leak", str(train), [2])]
    assert report.as_dict()["lines"] == report.as_dict()["words"] == 5


def test_truncation_and_placeholders(made_up):
    source, target = made_up(400, "plain", "prefixing")
    target[:200:4] = [line[:14] for line in target[:200:4]]
    source[300:330] = ["N/A"] * 30
    findings = inspect(pairs=zip(source, target, strict=True)).findings
    assert ("placeholder", "source", 30) in [(f.kind, f.file, f.count) for f in findings]
    findings = found(inspect(pairs=zip(source[:300], target[:300], strict=True)))
    assert (findings["truncated"].file, findings["truncated"].count) == ("target", 50)


def test_uneven_tone_marks(made_up):
    (lines,) = made_up(300, "tonal")
    lines[200:] = map(strip_marks, lines[200:])
    finding = found(inspect(lines=lines))["tone_marks"]
    assert 95 <= finding.count <= 100 and not finding.mendable


def test_labels(write):
    rows = ["sport\tA goal\tx.org/sport/1", "health\tA cure\tx.org/health/2", "sport\ta cure\t", "\tRain\t"]
    report = inspect(write("news.tsv", ["category\ttext\turl", *rows]))
    assert report.labels == {"sport": 2, "health": 1}
    assert {kind: finding.lines for kind, finding in found(report).items()} == {
        "duplicate": [4],
        "label_conflict": [4],
        "unlabelled": [5],
        "label_giveaway": [2, 3],
    }
