import random

import pytest


@pytest.fixture(scope="session")
def random_lines():
    """Seeded lines of made-up words whose frequencies fall off as real ones do."""

    def make(seed, count=200, words=60):
        draw = random.Random(seed)
        names = [f"w{index}" + "ọ̀" * (index % 7 == 0) for index in range(words)]
        weights = [1 / (rank + 1) for rank in range(words)]
        return [" ".join(draw.choices(names, weights, k=draw.randint(1, 9))) for _ in range(count)]

    return make
