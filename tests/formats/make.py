"""Writes a tiny model of each kind in the present format, with its answers, unless it is already there.

The folders stand for models that people have kept. Never remake one: a new format gets a new folder.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import ulimi
from ulimi import classify, embed, lm, mt, segment, store

sys.path.append(str(Path(__file__).parents[1] / "support"))
import made_up

QUERIES = ["Ọmọ ilé oògùn ibà.", "Ìdìbò ààrẹ ọjà 2021 <s> 你好", ""]
SOURCES = ["Water doctor house.", "Rain law book.", ""]


def answers(folder):
    """Those that must be equal, and the numbers that need only be close."""
    kind, model = store.read_manifest(folder, verify=()).kind, ulimi.load(folder)
    if kind == "segmenter":
        return {"equal": [model.segment(line) for line in QUERIES], "close": []}
    if kind == "language model":
        scores = [*model.score(QUERIES).log10.tolist(), model.evaluate(QUERIES).bpc]
        return {"equal": [model.suggest("Ọmọ oò")[0].word], "close": scores}
    if kind == "vectors":
        words, cosines = zip(*model.near("ìjọba", count=3), strict=True)
        return {"equal": list(words), "close": list(cosines)}
    if kind == "classifier":
        found = model.predict(QUERIES[:2])
        return {"equal": [one.label for one in found], "close": list(found[0].probabilities.values())}
    in_torch = ulimi.load(folder, engine="torch").translate(SOURCES)
    return {"equal": [model.translate(SOURCES), in_torch], "close": []}


def makers(work):
    source, target = (made_up.write(work / f"train.{language}", 600) for language in ("eng", "yor"))
    few, table = made_up.write(work / "few.yor"), made_up.write(work / "news.tsv")

    def mixture(out):
        lm.train(few, out=work / "counts", units="bpe", order=3, settings={"vocabulary": 330})
        network = {"arch": "qrnn", "steps": 100, "settings": made_up.TINY["lm"]}
        lm.train(few, out=work / "network", units=work / "counts", **network)
        lm.mix([work / "counts", work / "network"], out=out, weights=[1, 1])

    return {
        "bpe": lambda out: segment.train(few, out=out, size=330),
        "morfessor": lambda out: segment.train(few, out=out, method="morfessor"),
        "words": lambda out: lm.train(few, out=out, units="word", order=3),
        "mixture": mixture,
        "vectors": lambda out: embed.train(target, out=out, settings={"dimensions": 8}, threads=1),
        "linear": lambda out: classify.train(table, out=out),
        "bilstm": lambda out: classify.train(
            table, out=out, arch="bilstm", steps=60, settings=made_up.TINY["classify"] | {"stop_words": 0}
        ),
        "translator": lambda out: mt.train(
            [source, target], out=out, steps=1200, settings=made_up.TINY["mt"] | {"vocabulary": 450}
        ),
    }


if __name__ == "__main__":
    home = Path(__file__).absolute().parent / str(store.FORMAT)
    # A model's rejected.tsv names its inputs as they were given, so those are relative paths.
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        for name, make in makers(Path()).items():
            if not (home / name).exists():
                make(home / name)
                said = json.dumps(answers(home / name), ensure_ascii=False)
                (home / f"{name}.json").write_bytes(f"{said}\n".encode())
