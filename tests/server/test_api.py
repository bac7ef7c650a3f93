import asyncio
import socket
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi import HTTPException
from libretranslatepy import LibreTranslateAPI

import ulimi
from ulimi import UlimiError, server
from ulimi.server import batching
from ulimi.server.batching import Batcher


@pytest.fixture(scope="module")
def client(address):
    with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def test_a_libretranslate_client_translates_through_it(address, folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    libre, lines = LibreTranslateAPI(address), "child water book\n\nday house"
    assert libre.languages() == [
        {"code": "en", "name": "English", "targets": ["yo"]},
        {"code": "yo", "name": "Yoruba", "targets": []},
    ]
    assert libre.translate(lines, "en", "yo") == ulimi.load(folder / "strong").translate(lines)


def test_an_answer_has_the_shape_of_q_whatever_else_is_being_asked(client, folder):
    lines = [
        f"{first} {second} day"
        for first in ("word", "child", "food", "book")
        for second in ("house", "water", "lesson")
    ]
    expected = ulimi.load(folder / "strong").translate(lines)
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(
            lambda line: client.post("translate", json={"q": line, "source": "auto", "target": "yor"}), lines
        )
    assert [answer.json()["translatedText"] for answer in answers] == expected
    assert client.post("translate", json={"q": [lines[0], "", " "]}).json() == {
        "translatedText": [expected[0], "", ""]
    }
    assert client.post("translate", files={"q": (None, lines[1])}).json() == {"translatedText": expected[1]}
    assert client.post("translate", json={"q": lines, "model": "weak"}).json()["translatedText"] != expected


def test_the_other_routes_give_what_python_gives(client, folder):
    writer, line = ulimi.load(folder / "writer"), unicodedata.normalize("NFD", "ọmọ ka ẹ̀kọ́ سۆز")
    assert client.post("suggest", json={"text": "ọmọ k", "count": 1}).json() == {
        "suggestions": [vars(one) for one in writer.suggest("ọmọ k", 1)]
    }
    assert client.post("score", json={"text": [line, ""]}).json() == list(writer.score([line, ""]))
    answer = client.post("classify", json={"text": "سۆز بالا"}).json()
    assert (
        answer["label"] == "ئۇيغۇرچە"
        and answer["probabilities"] == ulimi.load(folder / "sorter").predict("سۆز بالا").probabilities
    )
    cut = client.post("segment", json={"text": f"{line} 字é̀", "model": "writer"}).json()
    assert ["".join(parts) for parts in cut["words"]] == ["ọmọ", "ka", "ẹ̀kọ́", "سۆز", "字é̀"]
    assert cut["words"][-1] == ["字", "é̀"] and "<0xE5>" in cut["pieces"]


@pytest.mark.parametrize(
    ("route", "options", "status", "complaint"),
    [
        ("translate", {"json": {"q": "a", "source": "en", "target": "zu"}}, 400, "translates en to yo"),
        ("translate", {"json": {"source": "en"}}, 400, "in q"),
        ("translate", {"json": {"q": "a", "format": "html"}}, 400, "in format"),
        ("translate", {"json": {"q": "a", "model": "strng"}}, 400, "Did you mean 'strong'"),
        ("translate", {"content": b"{not json"}, 400, "neither JSON"),
        ("translate", {"content": b"[" * 100_000}, 400, "neither JSON"),
        ("translate", {"content": b'{"q": "\\ud800"}'}, 400, "in q"),
        ("translate", {"json": {"q": "a" * 50_001}}, 413, "50,000 characters"),
        ("score", {"json": {"text": "a" + "\u0301\u0323" * 9000}}, 400, "combining marks"),
        ("classify", {"json": {"text": [""] * 1001}}, 413, "1,000 texts"),
        ("score", {"content": b" " * (2**20 + 1)}, 413, "larger than"),
        ("translate", {"content": iter([b" " * 2**19] * 3)}, 413, "larger than"),
        ("suggest", {"json": {"text": "a", "count": 0}}, 400, "in count"),
        ("judge/next", {"json": {}}, 404, "Not Found"),
        (
            "score",
            {"json": {"text": "a"}, "headers": {"Host": "elsewhere.example"}},
            403,
            "only at localhost",
        ),
        (
            "translate",
            {"data": {"q": "a"}, "headers": {"Origin": "https://elsewhere.example"}},
            403,
            "Another site",
        ),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(client, route, options, status, complaint):
    answer = client.post(route, **options)
    assert answer.status_code == status and complaint in answer.json()["error"]


def test_the_api_describes_itself_and_names_no_path(client, folder):
    paths = client.get("openapi.json").json()["paths"]
    assert set(paths) == {
        "/translate",
        "/languages",
        "/models",
        "/suggest",
        "/score",
        "/classify",
        "/segment",
    }
    docs = client.get("docs").text
    assert all(path in docs for path in paths) and "http" not in docs.replace("HTTP", "")
    assert str(folder) not in client.get("models").text


def test_a_port_in_use_or_a_wrong_folder_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UlimiError, match="another --port"):
        server.serve(folder / "writer", port=taken.getsockname()[1])
    with pytest.raises(UlimiError, match="not a model"):
        server.create_app(folder)


def test_waiting_requests_share_a_batch_and_not_each_others_faults(monkeypatch):
    batches, gate = [], threading.Event()

    def work(texts):
        gate.wait()
        batches.append(texts)
        return [1 / len(text) for text in texts]

    async def ask(*requests):
        batched = Batcher(work, ThreadPoolExecutor(1))
        first = asyncio.create_task(batched(["a"]))
        await asyncio.sleep(0.01)
        answers = asyncio.gather(first, *map(batched, requests), return_exceptions=True)
        await asyncio.sleep(0.01)
        gate.set()
        return await answers

    assert asyncio.run(ask(["bb"], [], ["cccc", "d"])) == [[1], [0.5], [], [0.25, 1]]
    assert batches == [["a"], ["bb", "cccc", "d"]]
    gate.clear()
    monkeypatch.setattr(batching, "WAITING_CHARACTERS", 5)
    _, faulty, sound, late = asyncio.run(ask([""], ["bbbbb"], ["c"]))
    assert isinstance(faulty, ZeroDivisionError) and sound == [0.2] and isinstance(late, HTTPException)
