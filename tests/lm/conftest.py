import random

import pytest

from ulimi import lm, text

# Model-written syllables. The language made of them means nothing, but has words, endings and word order.
SYLLABLES = ["cha", "shi", "ba", "lo", "mu", "ke", "ta", "qu", "ghi", "no", "we", "ẹ̀", "rọ́", "ching"]
TINY = {
    "width": 32,
    "hidden": 32,
    "feed_forward": 32,
    "layers": 2,
    "lanes": 8,
    "bptt": 16,
    "checks": 2,
    "precision": "fp32",
}


@pytest.fixture(scope="session")
def sentences():
    draw = random.Random(0)
    stems = ["".join(draw.choices(SYLLABLES, k=draw.randint(2, 3))) for _ in range(400)]
    weights = [1 / (rank + 3) for rank in range(len(stems))]

    def make(seed, count):
        draw = random.Random(seed)

        def word():
            return draw.choices(stems, weights)[0] + draw.choice(["", "lar", "ning"])

        return [f"{draw.choice(['men bugün', 'sen ete'])} {word()} {word()} {word()}." for _ in range(count)]

    return make


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def folder(tmp_path_factory, sentences):
    """Text, and a model of each kind."""
    folder = tmp_path_factory.mktemp("lm")
    for seed, (name, count) in enumerate({"train": 400, "other": 200, "dev": 60, "test": 60}.items()):
        text.write_lines(folder / f"{name}.uig", sentences(seed, count))
    train, dev = folder / "train.uig", folder / "dev.uig"
    lm.train(train, out=folder / "bpe", units="bpe", order=4, settings={"vocabulary": 330})
    lm.train(train, out=folder / "char", units="char", order=6)
    lm.train(train, out=folder / "morfessor", units="morfessor", order=3)
    lm.train(train, out=folder / "word", units="word", order=3)
    lm.train(folder / "other.uig", out=folder / "other-word", units="word", order=2)
    lm.mix([folder / "word", folder / "other-word"], out=folder / "word-mix", dev=dev)
    for arch in ("qrnn", "awd-lstm", "transformer"):
        settings = TINY | ({"phrases": 500} if arch == "qrnn" else {})
        lm.train(
            train,
            out=folder / arch,
            arch=arch,
            units=folder / "bpe",
            dev=dev,
            steps=120,
            settings=settings,
            threads=1,
        )
    lm.mix([folder / "bpe", folder / "qrnn"], out=folder / "mix", dev=dev)
    return folder


@pytest.fixture(
    params=["bpe", "char", "morfessor", "word", "word-mix", "qrnn", "awd-lstm", "transformer", "mix"]
)
def any_model(request, folder):
    return lm.load(folder / request.param, threads=1)
