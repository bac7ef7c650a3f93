"""The ways in which people save text, and their mistakes, through every command that reads it."""

import shutil
import unicodedata

import made_up
import pytest

from ulimi import UlimiError, text

LINES = [*made_up.sentences("yor", 1, 40), "<s> Ẹ̀kọ́ ▁ @@ </s> <unk> ŉ š ng'ombe İ ئۆي\u200dلەر"]
CLEAN = "".join(f"{line}\n" for line in LINES)
SAVED = {
    "CRLF, a BOM and no last line end": ("\ufeff" + CLEAN.rstrip().replace("\n", "\r\n")).encode(),
    "CR in UTF-16": CLEAN.replace("\n", "\r").encode("utf-16"),
    "decomposed, with U+2028 and U+FEFF": unicodedata.normalize("NFD", CLEAN)
    .replace(" ", "\u2028", 3)
    .replace(".", ".\ufeff", 2)
    .encode(),
}
# A command that writes `out` is followed by one that shows what it wrote.
COMMANDS = [
    "corpus clean in.yor --out out; lm score words out/in.yor",
    "corpus split in.yor --out out; segment apply bpe out/test.yor",
    "segment train in.yor --out out; segment apply out clean.yor",
    "segment apply morfessor in.yor",
    "lm train in.yor --out out --units word --order 3; lm score out clean.yor",
    "lm train more.yor --exclude in.yor --out out --units char --order 2; lm score out clean.yor",
    "lm eval words in.yor",
    "lm score mixture in.yor",
    "embed train in.yor --out out --epochs 1 --threads 1; embed near out omi",
    "classify predict linear in.yor",
    "mt translate translator in.yor --beam 1",
    "mt score in.yor clean.yor",
]
MAY_BE_EMPTY = ("segment apply", "lm score", "classify predict", "mt translate")


@pytest.fixture
def run_on(tmp_path, stored_models, monkeypatch, run_command):
    shutil.copytree(stored_models, tmp_path, dirs_exist_ok=True)
    text.write_lines(tmp_path / "clean.yor", LINES)
    text.write_lines(tmp_path / "more.yor", LINES + made_up.sentences("yor", 2, 20))
    monkeypatch.chdir(tmp_path)

    def run(commands, content):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        (tmp_path / "in.yor").write_bytes(content)
        return [run_command(*command.split()) for command in commands.split(";")]

    return run


@pytest.mark.parametrize("commands", COMMANDS)
def test_the_result_is_the_same_however_the_file_was_saved(run_on, commands):
    expected = run_on(commands, CLEAN.encode())[-1]
    assert expected.strip()
    for way, content in SAVED.items():
        assert run_on(commands, content)[-1] == expected, way


@pytest.mark.parametrize("commands", [*COMMANDS, "corpus inspect in.yor"])
def test_a_file_that_is_not_text_is_named_with_the_remedy(run_on, commands, tmp_path):
    mistakes = {
        "omi\ncafé\n".encode("cp1252"): "in.yor, line 2.*--encoding",
        "omi\n".encode("utf-16-le"): "in.yor, line 1.*--encoding",
        b"\\data\\\nngram 1=3\n": "in.yor is an ARPA",
    }
    if not commands.startswith(MAY_BE_EMPTY):
        mistakes[b""] = "in.yor"
    for content, message in mistakes.items():
        with pytest.raises(UlimiError, match=message):
            run_on(commands, content)
    with pytest.raises(UlimiError, match="words is a model, not text"):
        run_on(commands.replace("in.yor", "words"), b"")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("corpus split in.yor --out out", "cut the articles into sentences"),
        ("corpus split clean.yor --out clean.yor/parts", "Cannot make clean.yor.parts"),
        ("lm export words --arpa clean.yor/words.arpa", "Cannot write clean.yor.words.arpa"),
        ("embed train clean.yor --out out --set window=10000000000", "Cannot use window"),
        ("embed train clean.yor --out out --set learning_rate=1e9", "Cannot use learning_rate"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(run_on, command, message):
    with pytest.raises(UlimiError, match=message):
        run_on(command, " ".join(LINES).encode())


def test_sizes_and_weights_beyond_reason_are_brought_within_it(run_on):
    assert "bpe pieces" in run_on("segment train clean.yor --out out --size 1000000000000", b"")[0]
    mixed = run_on("lm mix words words --out out --weight 1e308 --weight 1e308", b"")[0]
    assert mixed.count("0.500") == 2
