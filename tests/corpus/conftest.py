"""Made-up languages, so that the tests know which pairs are right."""

import json
import random
import subprocess
import sys

import pytest

CONCEPTS = 300
ALPHABETS = {
    "plain": ("bdfghlnprstw", "aeiou", "CVC"),
    "prefixing": ("kmnzqxjy", "aiu", "CVCVCV"),
    "tonal": ("bgkjlrw", ["à", "é", "ẹ̀", "ọ́", "ì", "ú"], "VCV"),
    "ethiopic": ("ሀለመረሰቀበተነከወዘየደገጠ", "ሁሉሙሩሱቁቡቱኑኩ", "CVC"),
}


class Language:
    def __init__(self, name):
        consonants, vowels, shape = ALPHABETS[name]
        dice, self.name, self.words = random.Random(name), name, []
        while len(self.words) < CONCEPTS:
            word = "".join(
                dice.choice(consonants if kind == "C" else vowels)
                for kind in shape + "C" * dice.randint(0, 1)
            )
            self.words += [word] * (word not in self.words)

    def say(self, concepts, dice):
        words = [self.words[concept] for concept in concepts]
        if self.name == "prefixing":
            words = [dice.choice(["u", "izi", "nga", "ku"]) + word for word in words]
        if self.name == "ethiopic":
            words = words[1:] + words[:1]
        return " ".join(words).capitalize() + "."


@pytest.fixture(scope="session")
def made_up():
    """`made_up(count, "plain", "tonal")` gives a list of lines for each language, parallel."""
    languages = {name: Language(name) for name in ALPHABETS}
    weights = [1 / (rank + 10) for rank in range(CONCEPTS)]

    def make(count, *names, seed=0):
        dice = random.Random(seed)
        thoughts = [dice.choices(range(CONCEPTS), weights, k=dice.randint(7, 12)) for _ in range(count)]
        return [[languages[name].say(thought, dice) for thought in thoughts] for name in names]

    return make


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("".join(f"{line}\n" for line in lines).encode())
        return path

    return write


@pytest.fixture
def ulimi(tmp_path):
    """Runs the real command in the test's folder."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "ulimi", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run
