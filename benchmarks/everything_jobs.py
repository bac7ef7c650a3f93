"""What `everything.py` runs: its inputs, and a job for each command.

No default was tuned on these corpora, but for the gold morphs.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ulimi import text

SIZES = ("small", "usual", "large")
# Lines, pairs or rows at each size.
COUNTS = {
    "train": (200, 3_000, 30_000),
    "test": (1, 1_000, 10_000),
    "few": (1, 50, 500),
    "gold": (100, 1_500, 15_000),
    "topics": (30, 140, 1_400),
    "articles": (1, 30, 300),
}
STEPS = 10

RECIPE = """\
steps.parts = { kind = "split", files = ["train.nso"] }
steps.score = { kind = "evaluate", model = "../usual/words", on = ["{parts}/dev.nso"] }
"""
SENTENCEPIECE = """
import sys, sentencepiece
sentencepiece.SentencePieceTrainer.train(
    input=sys.argv[1], model_prefix=sys.argv[2], model_type="bpe", vocab_size=2000, hard_vocab_limit=False
)"""
SENTENCEPIECE_APPLY = """
import sys, sentencepiece
model = sentencepiece.SentencePieceProcessor(sys.argv[1])
for line in open(sys.argv[2], encoding="utf-8"):
    print(*model.encode(line, out_type=str))
"""
KENLM = """
import sys, kenlm
model = kenlm.Model(sys.argv[1])
for line in open(sys.argv[2], encoding="utf-8") if sys.argv[2:] else ():
    print(model.score(line))
"""


@dataclass(frozen=True)
class Job:
    """A command, and the Python function that takes the same arguments and options."""

    command: str
    arguments: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    function: str = ""  # Under `ulimi`, if it is not named as the command is.
    variant: str = ""
    reads: str = ""  # Which of `COUNTS` it grows with. A job with none runs at one size.
    route: str = ""  # It takes the lines of the last argument.
    peer: list[Any] = field(default_factory=list)  # A command, in which `python` is the peers' own.
    prints: Path | None = None  # Where its output is kept for a later job.

    @property
    def name(self) -> str:
        return f"{self.command} ({self.variant})" if self.variant else self.command

    @property
    def writes(self) -> Path | None:
        named = (self.options.get(name) for name in ("out", "arpa", "vec"))
        return next(filter(None, named), self.prints)


def write_inputs(data: Path, folder: Path, size: str) -> None:
    count = {name: counts[SIZES.index(size)] for name, counts in COUNTS.items()}
    for language in ("eng", "nso"):
        for name, part in (("train", "train"), ("test", "dev"), ("few", "dev")):
            lines = text.read_lines(data / f"autshumato-eng-nso/{part}.{language}").lines
            text.write_lines(folder / f"{name}.{language}", lines[-count[name] :])
    news = [data / f"masakhanews-eng/{part}.tsv" for part in ("dev", "test", "train")]
    for name, files in (("topics", news[:2]), ("articles", news[2:])):
        read = text.read_labelled(files)
        rows = random.Random(0).sample(list(zip(read.texts, read.labels, strict=True)), count[name])
        text.write_table(folder / f"{name}.tsv", ["text", "label"], rows)
    gold = text.read_table(data / "morph-zul/train.tsv")
    text.write_table(folder / "gold.tsv", gold.columns, gold.rows[: count["gold"]])
    (folder / "recipe.toml").write_text(RECIPE)


def jobs(here: Path) -> list[Job]:
    """Those of the size whose folder is `here`. Queries of every size go to the models of the usual one."""
    usual = here.with_name("usual")
    return [
        *_corpus(here),
        *_segment(here, usual),
        *_lm(here, usual),
        *_mt(here, usual),
        *_embed(here),
        *_classify(here, usual),
        *_others(here, usual),
    ]


def _corpus(here: Path) -> list[Job]:
    pair = [here / "train.eng", here / "train.nso"]
    return [
        Job("corpus inspect", [pair], reads="train"),
        Job("corpus clean", [pair], {"out": here / "cleaned"}, reads="train"),
        Job("corpus split", [pair], {"out": here / "parts"}, reads="train"),
        Job("data list", function="corpus.data.catalogue"),
        Job("data get", ["nchlt"], function="corpus.data.get", variant="already here"),
    ]


def _segment(here: Path, usual: Path) -> list[Job]:
    train, test, morphs = here / "train.nso", here / "test.nso", here / "morphs"
    return [
        Job(
            "segment train",
            [train],
            {"out": here / "bpe", "size": 2000},
            variant="bpe",
            reads="train",
            peer=["python", "-c", SENTENCEPIECE, train, here / "peer"],
        ),
        Job(
            "segment train",
            [train],
            {"out": morphs, "method": "morfessor"},
            variant="morfessor",
            reads="train",
        ),
        Job(
            "segment apply",
            [usual / "bpe", test],
            reads="test",
            route="segment",
            peer=["python", "-c", SENTENCEPIECE_APPLY, usual / "bpe/segmenter.model", test],
            prints=here / "pieces",
        ),
        Job("segment join", [usual / "bpe", here / "pieces"], reads="test"),
        Job("segment eval", [usual / "morphs", here / "gold.tsv"], function="segment.evaluate", reads="gold"),
        Job(
            "segment export",
            [morphs],
            {"morfessor": here / "morphs.txt"},
            "segment.export_morfessor",
            reads="train",
        ),
        Job(
            "segment import",
            [morphs / "morfessor.txt"],
            {"out": here / "imported-morphs"},
            "segment.import_morfessor",
            reads="train",
        ),
    ]


def _lm(here: Path, usual: Path) -> list[Job]:
    train, test, words, arpa = here / "train.nso", here / "test.nso", here / "words", here / "words.arpa"
    lmplz = ["lmplz", "-o", 5, "-S", "200M", "--discount_fallback", "-T", here, "--text", train]
    neural = {"out": here / "network", "arch": "neural", "steps": STEPS}
    return [
        Job("lm train", [train], {"out": here / "ngrams"}, variant="default", reads="train"),
        Job(
            "lm train",
            [train],
            {"out": words, "units": "word", "order": 5},
            variant="words",
            reads="train",
            peer=lmplz,
        ),
        Job("lm train", [train], neural, variant=f"neural, {STEPS} steps", reads="train"),
        Job("lm eval", [usual / "ngrams", test], function="lm.evaluate", reads="test"),
        Job("lm score", [usual / "ngrams", test], variant="default", reads="test", route="score"),
        Job("lm export", [words], {"arpa": arpa}, reads="train"),
        Job(
            "lm score",
            [usual / "words", test],
            variant="words",
            reads="test",
            peer=["python", "-c", KENLM, usual / "words.arpa", test],
        ),
        Job("lm score", [usual / "network", here / "few.nso"], variant="neural", reads="few"),
        Job("lm suggest", [here / "ngrams", "Mmušo o "], reads="train"),
        Job("lm generate", [here / "ngrams"], {"count": 5}, reads="train"),
        Job(
            "lm import",
            [arpa],
            {"out": here / "imported"},
            "lm.import_arpa",
            reads="train",
            peer=["python", "-c", KENLM, arpa],
        ),
        Job(
            "lm mix",
            [[words, here / "imported"]],
            {"out": here / "mixed", "dev": usual / "test.nso"},
            reads="train",
        ),
    ]


def _mt(here: Path, usual: Path) -> list[Job]:
    pair, model = [here / "train.eng", here / "train.nso"], usual / "translator"
    copied, reference = here / "test.eng", here / "test.nso"
    metrics = ["-m", "bleu", "chrf", "--chrf-word-order", 2, "--confidence"]
    return [
        Job(
            "mt train",
            [pair],
            {"out": here / "translator", "steps": STEPS},
            variant=f"{STEPS} steps",
            reads="train",
        ),
        Job(
            "mt train",
            [pair],
            {"out": here / "back", "steps": STEPS, "mono": here / "few.nso"},
            variant="with --mono",
            reads="train",
        ),
        Job(
            "mt train",
            [pair],
            {"out": here / "rnn", "steps": STEPS, "arch": "rnn"},
            variant="RNN",
            reads="train",
        ),
        Job("mt translate", [usual / "rnn", here / "few.eng"], variant="RNN", reads="few"),
        Job("mt translate", [model, here / "few.eng"], reads="few", route="translate"),
        Job("mt eval", [model, here / "few.eng", here / "few.nso"], function="mt.evaluate", reads="few"),
        Job(
            "mt score",
            [copied, reference],
            reads="test",
            peer=["python", "-m", "sacrebleu", reference, "-i", copied, *metrics],
        ),
        Job("mt export", [model], {"out": here / "exported"}),
    ]


def _embed(here: Path) -> list[Job]:
    pair, vectors = [here / "train.nso", here / "train.eng"], [here / "vectors-nso", here / "vectors-eng"]
    return [
        *(
            Job("embed train", [file], {"out": out, "epochs": 3}, variant=file.suffix[1:], reads="train")
            for file, out in zip(pair, vectors, strict=True)
        ),
        Job("embed align", vectors, {"out": here / "aligned", "parallel": pair}, reads="train"),
        Job("embed near", [here / "aligned", "go"], {"lang": "nso", "to": "eng"}, reads="train"),
        Job("embed export", [vectors[0]], {"vec": here / "nso.vec"}, reads="train"),
    ]


def _classify(here: Path, usual: Path) -> list[Job]:
    query = [usual / "classifier", here / "articles.tsv"]
    return [
        Job("classify train", [here / "topics.tsv"], {"out": here / "classifier"}, reads="topics"),
        Job("classify predict", query, reads="articles", route="classify"),
        Job("classify eval", query, function="classify.evaluate", reads="articles"),
    ]


def _others(here: Path, usual: Path) -> list[Job]:
    compared = {"on": here / "test.nso", "out": here / "comparison"}
    return [
        Job("info", [here / "ngrams"], reads="train"),
        Job("compare", [[usual / "ngrams", usual / "words"]], compared, "experiments.compare", reads="test"),
        Job("run", [here / "recipe.toml"], {"out": here / "run"}, "experiments.run", reads="train"),
    ]
