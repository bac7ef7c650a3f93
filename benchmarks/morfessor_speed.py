"""Morfessor Baseline beside Morfessor 2.0.6: training time, final cost, segmenting and boundary F1."""

import re
import subprocess
import sys
from pathlib import Path

import harness

from ulimi import segment, text
from ulimi.segment.morfessor.baseline import learn_morphs

TYPES = 50_000
PEER = [sys.executable, Path(sys.executable).with_name("morfessor"), "--encoding=utf-8", "--randseed=1"]
ULIMI = [sys.executable, "-m", "ulimi", "segment"]


def train_both(name, words, out):
    listed, log, model = out / f"{name}.txt", out / f"{name}.log", out / f"{name}-peer.txt"
    text.write_lines(listed, words)
    log.unlink(missing_ok=True)
    peer = harness.timed(*PEER, "-t", listed, "-S", model, "--logfile", log, stderr=subprocess.DEVNULL)
    ours = harness.timed(*ULIMI, "train", listed, "--method=morfessor", "--out", out / name, "--overwrite")
    segment.import_morfessor(model, out=out / f"{name}-peer", overwrite=True)
    return ours.seconds, peer.seconds, float(re.findall(r"Final cost: ([\d.]+)", log.read_text())[-1])


if __name__ == "__main__":
    options = harness.parser(__doc__).parse_args()
    out, gold = options.out, options.data / "morph-zul"
    types = list(dict.fromkeys(text.read_lines(gold / "train.tsv", columns=["word"]).lines))
    train_both("gold-types", types, out)  # This also leaves the kernels compiled.
    ours, peer = (
        segment.evaluate(out / name, gold / "test.tsv") for name in ("gold-types", "gold-types-peer")
    )
    harness.report("boundaries", f1=ours.boundary_f1, peer_f1=peer.boundary_f1)

    news = text.read_lines(options.data / "isolezwe/train.zul").lines
    words = list(dict.fromkeys(word for line in news for word in line.split() if word.isalpha()))
    ours, peer, peer_cost = train_both("news-types", words[:TYPES], out)
    cost = learn_morphs(sorted(words[:TYPES]), [1] * TYPES).cost
    harness.report(
        "training", seconds=ours, peer_seconds=peer, ratio=peer / ours, cost=cost, peer_cost=peer_cost
    )

    text.write_lines(out / "unseen.txt", words[TYPES:])
    command = ["-L", out / "news-types-peer.txt", "-m", "none", "-T", out / "unseen.txt", "-v0"]
    peer = harness.timed(*PEER, *command, stderr=subprocess.DEVNULL).seconds
    ours = harness.timed(*ULIMI, "apply", out / "news-types", out / "unseen.txt").seconds
    harness.report("segmenting", words=len(words) - TYPES, seconds=ours, peer_seconds=peer, ratio=peer / ours)
