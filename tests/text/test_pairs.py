import pytest

from ulimi.errors import UlimiError
from ulimi.text import Pairs, read_pairs


def summary(pairs):
    return pairs.source_language, pairs.target_language, pairs.source, pairs.target


@pytest.fixture
def plain(file):
    return [file("a.eng", "one\ntwo\n"), file("a.zul", "\ufeffkunye\r\nkubili")]


def test_kinds_mix_and_tables_follow_the_direction_of_plain_files(file, plain):
    table = file("b.csv", "isiZulu,English\n\nkuthathu,three\n")
    nested = file("c.json", '{"translation": {"xh": "x", "zu": "kune", "en-US": "four"}}')
    pairs = read_pairs([table, *plain, nested])
    assert summary(pairs) == (
        "eng",
        "zul",
        ["three", "one", "two", "four"],
        ["kuthathu", "kunye", "kubili", "kune"],
    )
    assert [pairs.origin(row) for row in (0, 2)] == [(str(table), 3), (str(plain[0]), 2)]
    assert [(part.paths, part.rows) for part in pairs.parts] == [
        ((table,), range(1)),
        (tuple(plain), range(1, 3)),
        ((nested,), range(3, 4)),
    ]


@pytest.mark.parametrize(
    ("header", "options", "expected"),
    [
        ("English,Yoruba", {}, ("eng", "yor", "a", "b")),
        ("English,Yorùbá", {"source": "yo"}, ("yo", "eng", "b", "a")),
        ("English,Yoruba", {"target": "EN"}, ("yor", "EN", "b", "a")),
        ("id,en,source,zu", {}, ("en", "zu", "b", "d")),
        ("Target,note,Source", {"source": "en", "target": "zu"}, ("en", "zu", "c", "a")),
        (",text_en,isiZulu sentence", {}, ("en", "zul", "b", "c")),
        ("mine,yours,theirs", {"source": "Theirs", "target": "mine"}, (None, None, "c", "a")),
        ("uig,uig-Arab", {"source": "uig-Arab"}, ("uig-Arab", "uig", "b", "a")),
        ("es,quc,dialect", {}, ("es", "quc", "a", "b")),
    ],
)
def test_sides_of_a_table(file, header, options, expected):
    row = ",".join("abcd"[: header.count(",") + 1])
    pairs = read_pairs([file("a.csv", f"{header}\n{row}\n")], **options)
    assert (pairs.source_language, pairs.target_language, *pairs.source, *pairs.target) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("en,zu,xh\na,b,c", {}, "--from COLUMN and --to COLUMN"),
        ("title,label\na,b", {}, "--from COLUMN and --to COLUMN"),
        ("label,title,text\na,b,c", {}, "--from COLUMN and --to COLUMN"),
        ("en,xh\na,b", {"target": "zu"}, "no column 'zu'"),
        ("first,second\na,b", {"source": "frist"}, "Did you mean 'first'"),
        ("en,zu\na,b", {"source": "en", "target": "English"}, "both the source and the target"),
        ("en-US,en-GB,zu\na,b,c", {"source": "en", "target": "zu"}, "could mean any of"),
        ("en,zu\na,", {}, "column 'zu' is empty"),
    ],
)
def test_doubtful_sides_are_not_guessed(file, content, options, message):
    with pytest.raises(UlimiError, match=message):
        read_pairs([file("a.csv", content)], **options)


def test_a_table_without_a_header_loses_no_row_in_silence(file, caplog):
    pairs = read_pairs(file("a.tsv", "Come in.\tNgena.\nGo.\tHamba.\n"), source="en", target="zu")
    assert summary(pairs) == ("en", "zu", ["Come in.", "Go."], ["Ngena.", "Hamba."])
    assert read_pairs(file("a.tsv", "Yes\tYebo\nGo\tHamba\n")).source == ["Go"]
    assert "line 1: took 'Yes', 'Yebo' as the header" in caplog.text


def test_a_stray_carriage_return_shifts_nothing(file, plain, caplog):
    assert read_pairs([file("b.eng", "one\nt\rwo\n"), plain[1]]).source == ["one", "t wo"]
    assert "b.eng, line 2: a carriage return" in caplog.text


def test_unequal_lengths(file, plain):
    assert len(read_pairs([file("b.eng", "one\ntwo\n\n"), plain[1]])) == 2
    with pytest.raises(UlimiError, match=r"b\.eng has 3 lines but .*a\.zul has 2"):
        read_pairs([file("b.eng", "one\n\ntwo\n"), plain[1]])


def test_contradicting_languages(file, plain):
    with pytest.raises(UlimiError, match=r"a\.zul has zul as the source.*swapped"):
        read_pairs([*plain, *reversed(plain)])
    with pytest.raises(UlimiError, match=r"--from is zu\..*swapped"):
        read_pairs(plain, source="zu", target="en")
    with pytest.raises(
        UlimiError, match=r"b\.csv has xh as the target, but the target of the other files is zul"
    ):
        read_pairs([*plain, file("b.csv", "en,xh\na,b\n")])
    scripts = [file("a.uig", "a"), file("a.uig-Arab", "ا")]
    with pytest.raises(UlimiError, match="swapped"):
        read_pairs([*scripts, *reversed(scripts)])


def test_options_name_the_languages_that_files_do_not(file):
    paths = [file("a.txt", "a"), file("a.foo", "b")]
    assert summary(read_pairs(paths, source="Tzotzil", target="Spanish")) == ("Tzotzil", "spa", ["a"], ["b"])


def test_a_file_needs_a_different_partner(file, plain):
    with pytest.raises(UlimiError, match="has no partner"):
        read_pairs([plain[0], file("b.csv", "en,zu\na,b\n")])
    with pytest.raises(UlimiError, match="are the same file"):
        read_pairs([plain[0], plain[0]])
    with pytest.raises(UlimiError, match="is a folder"):
        read_pairs([plain[0].parent])


def test_text_in_memory_is_normalised_like_a_file():
    pairs = Pairs.of([("\ufeffe\u0301\r\nb ", "c\u2028d\te")], "fr")
    assert summary(pairs) == ("fr", None, ["é b "], ["c d\te"])
    assert pairs.origin(0) == ("text in memory", 1)
    with pytest.raises(UlimiError, match="Pair 2 is not two strings"):
        Pairs.of([("a", "b"), "ab"])
