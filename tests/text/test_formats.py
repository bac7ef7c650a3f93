import datetime
import random
import zipfile

import pytest
from openpyxl import Workbook, load_workbook

from ulimi.errors import UlimiError
from ulimi.text import normalise, read_table, write_table

ROWS = [["Yes, please", "Yebo"], ['Say "no"', "Cha; hhayi"]]
CSV = 'en,zu\n"Yes, please",Yebo\n"Say ""no""",Cha; hhayi\n'
TSV = 'en\tzu\nYes, please\tYebo\nSay "no"\tCha; hhayi\n'
JSON = ['{"en": "Yes, please", "zu": "Yebo"}', '{"zu": "Cha; hhayi", "en": "Say \\"no\\""}']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", CSV.replace("\n", ",,\n")),
        ("a.csv", CSV.replace("\n", "\n\n,\n")),
        ("a.csv", "Phrases, first batch\n\n" + CSV),
        ("a.csv", "Phrases,\nLanguage:,isiZulu\n" + CSV),
        ("a.csv", CSV.replace("Yebo\n", "Yebo\nen,zu\n")),
        ("a.csv", 'en, zu\n"Yes, please", Yebo\n"Say ""no""", "Cha; hhayi"\n'),
        ("a.csv", 'sep=;\nen;zu\nYes, please;Yebo\n"Say ""no""";"Cha; hhayi"\n'),
        ("a.csv", TSV.encode("utf-16")),
        ("a.tsv", TSV),
        ("a.tsv", "Phrases\n" + TSV),
        ("a.tsv", TSV.replace('Say "no"', '"Say ""no"""')),
        ("a.tsv", CSV),
        ("a.json", "\n\n".join(JSON)),
        ("a.json", "[\n" + ",\n".join(JSON) + "\n]"),
        ("a.json", '{"data": [' + ",".join(JSON) + "]}"),
        ("a.jsonl", "".join(f'{{"translation": {row}}}\n' for row in JSON)),
    ],
    ids=lambda _: "",
)
def test_every_way_of_saving_reads_as_the_clean_table(file, name, content):
    table = read_table(file(name, content))
    assert (table.columns, table.rows) == (["en", "zu"], ROWS)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_quoted_cells_span_lines(file, name):
    content = 'text,label\n"one\r\n\r\ntwo",a\nthree,b\n'.replace(",", "\t" if "tsv" in name else ",")
    table = read_table(file(name, content))
    assert (table.rows, table.numbers) == ([["one\n\ntwo", "a"], ["three", "b"]], [2, 5])


def test_literal_quotes_in_tsv_never_merge_rows(file):
    rows = [['"It began', "a"], ["and went on", "b"], ['and ended."', "c"], ['"Whole"', "d"]]
    assert read_table(file("a.tsv", "text\tlabel\n" + "\n".join(map("\t".join, rows)))).rows == rows


@pytest.mark.parametrize("top", ["", "My phrases\n\n", "# Source: a, b\n"])
def test_one_column_keeps_its_commas(file, top):
    table = read_table(file("a.csv", top + 'Text\nYes, please\n"No, thanks"\nWell, then\n'))
    assert table.column("text") == ["Yes, please", "No, thanks", "Well, then"]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Title\nen,zu\na,b\n", "title above the header on line 2"),
        ("en,zu\na,b\nen,zu\n", "line 3: skipped a repeat of the header"),
        ("en,zu\na,b\nc\n", "line 3: the row is short"),
        ('en,zu\n"a,b\nc,d\ne",f\n', "lines 2 to 4: these look like rows"),
        ('en,zu\n"a,b\nc,d\n', "quotation marks do not pair up"),
    ],
)
def test_nothing_is_dropped_or_merged_in_silence(file, caplog, content, warning):
    read_table(file("a.csv", content))
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "en,zu\na,b\nc, d,e\nf,g\n", "line 3: the row has 3 cells, not 2"),
        ("a.csv", 'en,zu\na,b\n"c, d,e\nf,g\n', "line 3: a cell opens with a quotation mark"),
        ("a.csv", 'en,zu\n"a,b\nc,d"\ne,f\n', "line 2: the row has 1 cells"),
        ("a.csv", "a," * 1_001 + "a\n", "more than 1,000 columns"),
        ("a.jsonl", '{"a": "b"}\n{"a": \n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"a": "b"}\n[1]\n', "line 2: this is not an object"),
        ("a.jsonl", '{"a": "\\ud83d"}', "line 1: .* half of a character"),
        ("a.jsonl", '{"a":' * 100_000, "Nested too deeply"),
        ("a.tmx", "<tmx>\n<body>\n</tmx>", "line 3: this is not valid XML"),
        ("a.tmx", '<!DOCTYPE tmx [<!ENTITY a "b">]><tmx>&a;</tmx>', "XML entities"),
        ("a.xlsx", "en,zu\n", "not an xlsx workbook"),
        ("a.txt", "en,zu\n", "not named as a table"),
    ],
    ids=lambda _: "",
)
def test_broken_tables(file, name, content, message):
    with pytest.raises(UlimiError, match=f"{name}.*{message}"):
        read_table(file(name, content))


def test_a_misspelt_column_gets_a_suggestion(file):
    with pytest.raises(UlimiError, match=r"a\.csv: .*Did you mean 'headline'"):
        read_table(file("a.csv", "headline,label\na,b\n")).column("hedline")


def test_json_values_become_text(file):
    table = read_table(file("a.jsonl", '{"b": 1.0}\n\n{"a": "e\\u0301", "b": null, "c": {"d": true}}\n'))
    assert table.columns == ["a", "b", "c.d"]
    assert (table.rows, table.numbers) == ([["", "1.0", ""], ["é", "", "true"]], [1, 3])


def test_tmx(file):
    document = """<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE tmx SYSTEM "tmx14.dtd">
        <tmx><header srclang="EN-US"/><body>
        <tu><note>Not text</note><tuv xml:lang="zu-ZA"><seg>Ikhefi</seg></tuv>
        <tuv xml:lang="en-US"><seg>A <bpt>{b}</bpt><hi>café</hi><ept>{/b}</ept> &amp; co</seg></tuv></tu>
        <tu><tuv lang="EN-us"><seg>Alone</seg></tuv></tu>
        </body></tmx>"""
    table = read_table(file("a.tmx", document.encode("latin-1")))
    assert (table.columns, table.numbers) == (["en-US", "zu-ZA"], [4, 6])
    assert table.rows == [["A café & co", "Ikhefi"], ["Alone", ""]]


def test_xlsx(tmp_path, caplog):
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Data")
    for row in (
        ["Title"],
        [],
        ["Text", "Label"],
        [7, 0.1 + 0.2],
        [],
        ["=)", datetime.date(2020, 1, 2)],
        ["a"],
    ):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx")
    assert (table.rows, table.numbers) == ([["7", "0.3"], ["=)", "2020-01-02"], ["a", ""]], [4, 6, 7])
    assert "read the sheet 'Data' but not 'Sheet'" in caplog.text


def test_xlsx_expansion_is_limited(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(33 * 2**20))
    with pytest.raises(UlimiError, match="unpacks to more than"):
        read_table(tmp_path / "a.xlsx")


def test_formatting_in_a_sheets_last_column_is_passed_over_within_the_limit(tmp_path, monkeypatch):
    book = Workbook()
    for row, cell in enumerate(["text", "Sawubona", "Yebo"], 1):
        book.active.cell(row, 1, cell)
        book.active.cell(row, 16_384).number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").rows == [["Sawubona"], ["Yebo"]]
    monkeypatch.setattr("ulimi.text.limits.CELLS", 40_000)
    with pytest.raises(UlimiError, match=r"line 3: the table has more than .* cells"):
        read_table(tmp_path / "a.xlsx")


def test_xlsx_is_written_as_text(tmp_path):
    write_table(tmp_path / "a.xlsx", ["text", "n"], [["=1+1", "007"], ["a\x1bb\rc", "_x000D_"]])
    cell = load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert read_table(tmp_path / "a.xlsx").rows == [["=1+1", "007"], ["a\x1bb\rc", "_x000D_"]]


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [("a.xlsx", "a" * 40_000, "32,767"), ("a.tmx", "\x1b", "U.001B")],
    ids=lambda _: "",
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, cell, message):
    with pytest.raises(UlimiError, match=message):
        write_table(tmp_path / name, ["en"], [[cell]])
    assert not list(tmp_path.iterdir())


def test_tsv_is_written_without_quoting_where_it_can_be(tmp_path):
    write_table(tmp_path / "a.tsv", ["en", "zu"], ROWS)
    assert (tmp_path / "a.tsv").read_bytes() == TSV.encode()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "tsv.gz", "jsonl", "tmx", "xlsx"])
def test_any_cells_are_read_back(tmp_path, suffix):
    generator = random.Random(0)
    pieces = ['"', '"', ",", ";", "|", "\t", "\n", " ", "\u2028", "a", "ẹ́", "=", "<&", "\\", "1"]
    for _ in range(15 if suffix == "xlsx" else 300):
        columns = generator.choice([["en", "zu", "xh"], ["first", "second one", "third"]])[
            : generator.randint(1, 3)
        ]
        rows = [
            ["".join(generator.choices(pieces, k=generator.randint(0, 4))) for _ in columns]
            for _ in range(generator.randint(1, 4))
        ]
        rows = [row for row in rows if normalise("".join(row))] or [["a"] * len(columns)]
        write_table(tmp_path / f"a.{suffix}", columns, rows)
        table = read_table(tmp_path / f"a.{suffix}")
        assert (table.columns, table.rows) == (columns, rows)


def test_csv_is_marked_as_utf8_for_excel_and_tsv_is_not(tmp_path):
    for name in ("a.csv", "a.tsv"):
        write_table(tmp_path / name, ["text", "label"], [["ọ̀rọ̀", "a"]])
    assert (tmp_path / "a.csv").read_bytes() == "\ufefftext,label\nọ̀rọ̀,a\n".encode()
    assert (tmp_path / "a.tsv").read_bytes() == "text\tlabel\nọ̀rọ̀\ta\n".encode()
