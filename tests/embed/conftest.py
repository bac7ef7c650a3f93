"""Two made-up languages whose words keep the same company, so that their vectors can be aligned."""

import random

import pytest
from typer.testing import CliRunner

from ulimi import embed, text
from ulimi.cli import app

GROUPS, WORDS_IN_A_GROUP = 12, 5


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A line has words of one group: `w3x1 w3x0` in English is `ọ̀rọ̀3x1 ọ̀rọ̀3x0` in Yoruba."""
    folder, chance = tmp_path_factory.mktemp("corpus"), random.Random(0)
    groups = [chance.randrange(GROUPS) for _ in range(1500)]
    lines = [[f"{group}x{word}" for word in chance.sample(range(WORDS_IN_A_GROUP), 3)] for group in groups]
    for language, stem in (("eng", "W"), ("yor", "Ọ̀rọ̀")):
        text.write_lines(
            folder / f"train.{language}", [" ".join(stem + word for word in line) for line in lines]
        )
        embed.train(
            folder / f"train.{language}", out=folder / language, settings={"dimensions": 16}, threads=1
        )
    return folder


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        return CliRunner().invoke(app, ["embed", *map(str, arguments)], catch_exceptions=False).stdout

    return run
