import pytest

from ulimi.errors import UlimiError
from ulimi.text import read_labelled


@pytest.mark.parametrize(
    ("header", "options", "text", "label"),
    [
        ("Category,text,headline,url", {}, "c b", "a"),
        ("id,title,label,url", {}, "b", "c"),
        ("tweet_id,words,link,class", {}, "b", "d"),
        ("kind,text,headline,url", {"columns": ["URL"], "label": "kind"}, "d", "a"),
    ],
)
def test_columns(file, header, options, text, label):
    result = read_labelled([file("a.csv", f"{header}\n a ,b,c,d\n")], **options)
    assert (result.texts, result.labels) == ([text], [label])


def test_rows_without_a_label_are_reported(file, caplog):
    paths = [file("a.jsonl", '{"text": "a", "label": 0}'), file("b.csv", "text,label\nb,\nc,1\n")]
    result = read_labelled(paths)
    assert (result.texts, result.labels, result.origin(1)) == (["a", "c"], ["0", "1"], (str(paths[1]), 3))
    assert "b.csv, line 2: skipped a row with no label" in caplog.text


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("text,kind", {}, "--label COLUMN"),
        ("url,label", {}, "--text COLUMN"),
        ("text,label", {"columns": ["label"]}, "both the text and the label"),
    ],
)
def test_doubtful_columns_are_not_guessed(file, header, options, message):
    with pytest.raises(UlimiError, match=message):
        read_labelled([file("a.csv", f"{header}\na,b\n")], **options)
