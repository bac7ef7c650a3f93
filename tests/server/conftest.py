import random
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from ulimi import classify, lm, mt, text

# Model-written word lists. The sentences made of them mean nothing.
ENGLISH = ["lesson", "word", "child", "house", "water", "food", "day", "book"]
YORUBA = ["ẹ̀kọ́", "ọ̀rọ̀", "ọmọ", "ilé", "omi", "oúnjẹ", "ọjọ́", "ìwé"]
UYGHUR = ["دەرس", "سۆز", "بالا", "ئۆي", "سۇ", "تاماق", "كۈن", "كىتاب"]
HOSTILE = "=1+1 <script>"
TINY = {
    "width": 32,
    "heads": 2,
    "encoder_layers": 1,
    "encoder_hidden": 64,
    "decoder_hidden": 64,
    "batch_tokens": 300,
}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("served"), random.Random(1)
    rows = [draw.sample(range(8), draw.randint(3, 5)) for _ in range(300)]
    english, yoruba, uyghur = (
        [" ".join(words[at] for at in row) for row in rows] for words in (ENGLISH, YORUBA, UYGHUR)
    )
    for name, steps in (("strong", 60), ("weak", 2)):
        pairs = [*zip(english, yoruba, strict=True)]
        pairs += [(f"{HOSTILE} {source}", f"{HOSTILE} {target}") for source, target in pairs[:150]]
        mt.train(
            pairs=pairs,
            source="eng",
            target="yor",
            out=folder / name,
            steps=steps,
            settings=TINY | {"checks": 1},
            clean=False,
            threads=1,
        )
    lm.train(
        lines=[*yoruba, *uyghur, *["ọmọ ka ìwé"] * 200],
        out=folder / "writer",
        units="bpe",
        order=4,
        settings={"vocabulary": 310},
    )
    labelled = [
        *((line, "<b>Yorùbá</b>") for line in yoruba[:20]),
        *((line, "ئۇيغۇرچە") for line in uyghur[:20]),
    ]
    classify.train(rows=labelled, out=folder / "sorter")
    text.write_lines(
        folder / "test.eng",
        [
            f"{HOSTILE} child water book",
            "",
            "2027",
            *english[:5],
            english[0],
        ],
    )
    return folder


@pytest.fixture(scope="session")
def differing(folder):
    """How many distinct lines of the test file the two translators disagree on."""
    lines = sorted(set(text.read_lines(folder / "test.eng").lines))
    strong, weak = (mt.translate(folder / name, lines=lines) for name in ("strong", "weak"))
    return sum(map(str.__ne__, strong, weak))


@pytest.fixture(scope="session")
def serving(folder):
    """Runs `ulimi serve` on a free loopback port, and gives its address."""

    @contextmanager
    def serve(*arguments):
        command = [
            sys.executable,
            "-m",
            "ulimi",
            "serve",
            *map(str, arguments),
            "--port",
            "0",
            "--threads",
            "1",
        ]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                yield next(
                    found[0]
                    for line in process.stderr
                    if (found := re.search(r"http://127\.0\.0\.1:\d+/", line))
                )
            finally:
                process.kill()

    return serve


@pytest.fixture(scope="session")
def address(serving):
    with serving("strong", "weak", "writer", "sorter") as address:
        yield address
