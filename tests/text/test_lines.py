import gzip
import io
import subprocess
import sys
from unicodedata import normalize

import pytest

from ulimi.errors import UlimiError
from ulimi.text import limits, read_lines, write_lines

LINES = ["Ẹ̀kọ́ dára.", "", "  ŉ Mens\tšoma  ", "ng'ombe ئۇيغۇر a\u200db ﬁ"]
CLEAN = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r")[:-1] + "\n",
        CLEAN.replace("\n", "\r\n", 1),
        CLEAN[:-1],
        "\ufeff" + CLEAN,
        ("\ufeff" + CLEAN).encode("utf-16-le"),
        ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-be"),
        normalize("NFD", CLEAN),
        normalize("NFD", CLEAN).replace("E", "E\ufeff"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda _: "",
)
def test_every_way_of_saving_reads_as_the_clean_file(file, content):
    result = read_lines(file("train.yor", content))
    assert (result.lines, list(result.numbers), result.language) == (LINES, [1, 2, 3, 4], "yor")


@pytest.mark.parametrize("character", "\u2028\u2029\x85\f\v\x1c\r")
def test_other_breaks_do_not_end_a_line(file, character):
    assert read_lines(file("a.txt", f"one{character}two\nthree\n")).lines == ["one two", "three"]


def test_special_looking_tokens_and_long_lines_are_ordinary_text(file):
    lines = ["<s> </s> <unk> ▁a b@@ <2zul>", "A sentence. " * 50_000]
    assert read_lines(file("a.txt", "\n".join(lines))).lines == lines


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("one\rtwo\rcafé\r".encode("cp1252"), "cp1252", r"a.txt, line 3: byte 0xE9 .* --encoding cp1252"),
        ("one\ntwo\ncafé\n".encode("utf-16-le"), "utf-16-le", r"a.txt, line 3: .*--encoding utf-16-le"),
    ],
)
def test_other_encodings_must_be_named(file, content, encoding, message):
    path = file("a.txt", content)
    with pytest.raises(UlimiError, match=message):
        read_lines(path)
    assert read_lines(path, encoding=encoding).lines == ["one", "two", "café"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16"])
@pytest.mark.parametrize("line", ["Ẹ̀kọ́ dára", "plain words"])
def test_a_utf8_file_beside_a_legacy_one_is_not_garbled(file, encoding, line):
    assert read_lines(file("a.txt", f"{line}\n"), encoding=encoding).lines == [line]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16-le", "سۆز"), ("iso2022_jp", "言葉\n")])
def test_a_named_encoding_holds_where_its_bytes_only_look_like_ascii(file, encoding, line):
    assert read_lines(file("a.txt", line.encode(encoding)), encoding=encoding).lines == [line.strip()]


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13"])
def test_unknown_encoding(file, encoding):
    with pytest.raises(UlimiError, match=f"no encoding '{encoding}'"):
        read_lines(file("a.txt", "one"), encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", "\ufeff \n\n", "is empty"),
        ("a.csv", "text\n", "is empty"),
        ("a.txt", "one\n".encode("utf-16-le"), "line 1: there is a NUL.*--encoding utf-16-le"),
        ("a.txt", "\n\\data\\\nngram 1=3\n", "ARPA language model"),
        ("model.json", "{}", "is a model"),
        ("weights.safetensors", b"\x08\0", "is a model"),
        ("a.docx", b"PK", "plain text"),
        ("a.txt.gz", gzip.compress(b"one two" * 50)[:-9], "incomplete gzip"),
        ("a.txt", "one\na" + "\u0323\u0301" * 600, "line 2: more than 1,000 combining marks"),
        ("a.conllu", "1 word\n", "line 1: a CoNLL-U token"),
    ],
    ids=lambda _: "",
)
def test_what_is_not_a_corpus_is_named(file, name, content, message):
    with pytest.raises(UlimiError, match=f"{name}.*{message}"):
        read_lines(file(name, content))


def test_folders_and_missing_files(tmp_path, file):
    with pytest.raises(UlimiError, match="There is no file"):
        read_lines(tmp_path / "absent")
    with pytest.raises(UlimiError, match="is a folder"):
        read_lines(tmp_path)
    file("model.json", "{}")
    with pytest.raises(UlimiError, match="is a model"):
        read_lines(tmp_path)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.tmx", "a.xlsx", "a.conllu"])
def test_empty_files_can_be_allowed(file, name):
    assert read_lines(file(name, ""), allow_empty=True).lines == []


def test_limits(file, monkeypatch):
    with pytest.raises(UlimiError, match="unpacks to more than 100 times"):
        read_lines(file("a.gz", gzip.compress(b"a" * 2**20) * 40))
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 2_000)
    with pytest.raises(UlimiError, match="line 2: the line is longer than 2,000"):
        read_lines(file("a.txt", "one\n" + "a" * 2_001))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode()), encoding="ascii"))
    assert read_lines(None).lines == LINES


def test_conllu_gives_the_text_or_rebuilds_it(file):
    tokens = [("1-2", "Del", "_"), ("1", "De", "_"), ("2", "el", "_"), ("2.1", "x", "_")]
    tokens += [("3", "mar", "SpaceAfter=No"), ("4", ".", "_")]
    rows = "".join(f"{number}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for number, form, misc in tokens)
    result = read_lines(
        file("a.conllu", f"# text_en = No\n# text = As written.\n{rows}\n# sent_id = 2\n{rows}")
    )
    assert (result.lines, result.numbers) == (["As written.", "Del mar."], [2, 11])


@pytest.mark.parametrize(
    ("content", "options", "lines", "language"),
    [
        ("id,Title,Text\n1,a,b\n2,c,\n", {}, ["b", ""], None),
        ("id,Title,Text\n1,a,b\n", {"columns": ["title", "TEXT"]}, ["a b"], None),
        ("English,isiZulu\na,b\n", {"lang": "zu"}, ["b"], "zu"),
        ("English,isiZulu\na,b\n", {"columns": ["zul"]}, ["b"], "zul"),
        ('url,msg\nx,"a\nb"\n', {}, ["a b"], None),
        ("Is this a header?\nIt is not.\n", {}, ["Is this a header?", "It is not."], None),
    ],
)
def test_a_tables_text_column(file, content, options, lines, language):
    result = read_lines(file("a.csv", content), **options)
    assert (result.lines, result.language) == (lines, language)


def test_a_doubtful_column_is_not_guessed(file):
    with pytest.raises(UlimiError, match=r"columns 'en', 'zu'.*--text"):
        read_lines(file("a.csv", "en,zu\na,b\n"))
    with pytest.raises(UlimiError, match="no column 'xho'"):
        read_lines(file("a.csv", "zu\na\n"), lang="xho")


@pytest.mark.parametrize("name", ["new/a.txt", "a.txt.gz"])
def test_written_lines_read_back_one_for_one(tmp_path, name):
    path = tmp_path / name
    write_lines(path, [*LINES, "a\nb\rc", ""])
    assert read_lines(path).lines == [*LINES, "a b c", ""]
    assert path.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")
    assert list(path.parent.iterdir()) == [path]


def test_writing_over_a_folder_is_refused(tmp_path):
    with pytest.raises(UlimiError, match="Cannot write"):
        write_lines(tmp_path, ["a"])


def test_importing_loads_nothing_heavy():
    code = "import sys, ulimi.text; print({'numpy', 'pydantic', 'openpyxl', 'defusedxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
