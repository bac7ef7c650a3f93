import gzip
import hashlib
import io
import json
import re
import threading
import zipfile
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ulimi.corpus import data
from ulimi.corpus.data import entries, readers
from ulimi.corpus.data.entries import Dataset, Source, Step, digest
from ulimi.errors import UlimiError

TEXT = "Ẹ̀kọ́ \r\nb\r\nc\u2028d\r\ne".encode()
ARTICLES = {"Feb/a": b"Two. Three.", "Jan/b": b"One.", "Mar/c": "“Four.” Five at 3.5 km.".encode()}
LINES = {"train.yor": "Ẹ̀kọ́ \nb\n".encode(), "dev.yor": "c\u2028d\n".encode(), "test.yor": b"e\n"}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"news-abc/{name}", content)
    return buffer.getvalue()


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A mirror on loopback, with two small corpora added to the catalogue."""

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            http.asked.append(self.path)
            content = http.files.get(self.path)
            self.send_response(404 if content is None else 200)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    http = HTTPServer(("127.0.0.1", 0), Mirror)
    http.asked = []
    http.files = {
        "/o/text/abc/a%20b.txt": TEXT,
        "/o/news/zip/abc": zipped(ARTICLES | {"README": b"x", "Apr/d": b""}),
    }
    threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("ULIMI_MIRROR", f"http://127.0.0.1:{http.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("ULIMI_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ULIMI_DATA", raising=False)
    sources = {
        "text": Source("o/text", "abc", {"a b.txt": hashlib.sha256(TEXT).hexdigest()}),
        "news-2016": Source("o/news", "abc", archive_pattern=r"\w{3}/\w", archive_digest=digest(ARTICLES)),
    }
    steps = {
        "text": Step("lines", ["text:*"], ["{split}.yor"], blocks=[2, 3]),
        "news": Step("isolezwe", ["news-2016:*"], ["{split}.zul", "articles.tsv"], blocks=[1, 3]),
    }
    for name, source in sources.items():
        monkeypatch.setitem(entries.sources(), name, source)
    for name, step in steps.items():
        monkeypatch.setitem(
            entries.datasets(), name, Dataset(name, "", [], "CC0", "Us", digest(LINES), [step])
        )
    yield http
    http.shutdown()
    http.server_close()


def test_download_convert_and_cache(server, tmp_path, caplog):
    caplog.set_level("INFO", "ulimi")
    for folder in (data.get("text"), data.get("text"), data.get("text", out=tmp_path / "out")):
        assert {name: (folder / name).read_bytes() for name in LINES} == LINES
    assert len(server.asked) == 1
    assert "Licence: CC0" in caplog.text and "differs" not in caplog.text
    assert "Credit: Us" in (folder / "README.md").read_text()


def test_an_archive_is_checked_by_its_files(server, caplog):
    folder = data.get("news")
    assert (folder / "test.zul").read_bytes().decode() == "“Four.”\nFive at 3.5 km.\n"
    index = (folder / "articles.tsv").read_text().splitlines()
    assert index[1:] == ["train\t1\t1\t2016/Jan/b", "dev\t1\t2\t2016/Feb/a", "test\t1\t2\t2016/Mar/c"]
    assert "differs from the copy" in caplog.text


@pytest.mark.parametrize(
    ("name", "served", "message"),
    [
        ("text", b"other", "does not match its checksum"),
        ("text", None, "Cannot download .*404.*ULIMI_DATA"),
        ("news", zipped(ARTICLES | {"Jan/b": b"Other."}), "does not match its checksum"),
        ("news", b"not an archive", "does not match its checksum"),
    ],
    ids=["altered", "missing", "altered archive", "broken archive"],
)
def test_a_bad_download_is_not_kept(server, tmp_path, name, served, message):
    good, server.files = server.files, dict.fromkeys(server.files, served)
    with pytest.raises(UlimiError, match=message):
        data.get(name)
    assert not list((tmp_path / "cache/downloads").iterdir())
    server.files = good
    assert list(data.get(name).glob("train.*"))


def test_ulimi_data_needs_no_download(server, ulimi, write, tmp_path, monkeypatch):
    folder = write("menyo20k/train.yor", ["Ẹ̀kọ́"]).parent
    monkeypatch.setenv("ULIMI_DATA", str(tmp_path))
    assert ulimi("data", "get", "menyo20k").strip() == str(folder)
    assert (data.get("menyo20k", out=tmp_path / "copy") / "train.yor").read_bytes().decode() == "Ẹ̀kọ́\n"
    assert server.asked == []


def test_list(ulimi):
    listed = {entry["name"]: entry for entry in ulimi("data", "list", "--json")["corpora"]}
    assert listed["menyo20k"]["licence"] == "CC BY-NC 4.0"
    with pytest.raises(UlimiError, match="'menyo20k'"):
        data.get("menyo")


def test_every_step_has_a_reader_and_pinned_inputs():
    for step in (step for dataset in data.catalogue() for step in dataset.steps):
        assert step.read in readers.READERS
        for name, _, pattern in (name.partition(":") for name in step.inputs):
            source = entries.sources()[name]
            checksums = [value for path, value in source.files.items() if fnmatchcase(path, pattern)]
            assert re.fullmatch("[0-9a-f]{40}", source.commit)
            assert all(re.fullmatch("[0-9a-f]{64}", value) for value in checksums or [source.archive_digest])


def chapter(number, *verses):
    return {"chapter": number, "verses": [{"verse": i, "text": text} for i, text in enumerate(verses, 1)]}


TREEBANK = "# text = ئا.\n1\tئا" + "\t_" * 7 + "\tSpaceAfter=No|Translit=a\n2\t." + "\t_" * 8 + "\n\n"
KORAN = (
    "Preface\n\nSURA I.-A\n\nMECCA.-2 Verses\n\nOne\ntwo\n\nThree\n\n\n_____"
    "\n\n1 Note\n\nSURA II.\n\nFour\n\n*** END"
)


@pytest.mark.parametrize(
    ("reader", "files", "columns"),
    [
        ("tsv_pairs", ['English\tYoruba\n"a ""b""\nc"\td\n'], [['a "b" c'], ["d"]]),
        ("json_pairs", ['{"translation": {"en": "a\\nb", "zul": "c"}}\n'], [["a b"], ["c"]]),
        (
            "news",
            ['category\theadline\ttext\nx\ty\t"a\tb"\n'],
            [["category\theadline\ttext\turl", "x\ty\ta b\t"]],
        ),
        ("conllu", [TREEBANK], [["ئا."]]),
        ("conllu_transliteration", [TREEBANK], [["a."]]),
        (
            "autshumato_references",
            ["a\nb\nc\nd\n" * 4 + "<Doc02>\n" * 16 + "e\nf\ng\nh\n" * 4],
            [*map(list, ["ae", "ae", "bf", "cg", "dh"]), ["Doc01", "Doc02"]],
        ),
        (
            "scriptures",
            [json.dumps({"books": [{"chapters": [chapter(1, "Zero")]}]}), KORAN],
            [["Zero", "One two", "Three", "Four"]],
        ),
    ],
)
def test_readers(reader, files, columns):
    read = readers.READERS[reader]({str(i): text.encode() for i, text in enumerate(files)})
    assert list(map(list, read)) == columns


def test_bible_leaves_out_chapters_that_do_not_pair_off():
    yoruba = {"books": [{"name": "1 Kings", "chapters": [["x"], ["y"]]}]}
    english = {"chapters": [chapter(1, "a", "b"), chapter(2, "c")]}
    files = {
        "y:y.gz": gzip.compress(json.dumps(yoruba).encode()),
        "k:1Kings.json": json.dumps(english).encode(),
    }
    assert readers.bible(files) == [("c",), ("y",), ("1 Kings 2:1",)]
