"""Text to a word model ready for queries, and scoring a file, beside KenLM. Each is a whole process.

Needs lmplz and build_binary on the PATH, and the kenlm module.
"""

import shlex
import sys

import harness
import kenlm
import numpy as np

from ulimi import lm, text

ORDER = 5
PEER_SCORING = """
import sys, kenlm
model = kenlm.Model(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as lines:
    sys.stdout.writelines(f"{model.score(line):.6f}\\n" for line in lines)
"""


def corpus_lines(data):
    """Every plain text file of the corpora, and the articles of the news tables by sentence."""
    for path in sorted(data.glob("*/*")):
        if path.parent.name.startswith("masakhanews"):
            articles = text.read_lines(path, columns=["text"]).lines
            yield from (one for article in articles for one in text.split_sentences(article, None))
        elif path.parent.name != "raw" and path.suffix not in (".tsv", ".doc", ".verse"):
            yield from text.read_lines(path).lines


def best_of(runs, *command):
    return min((harness.timed(*command) for _ in range(runs)), key=lambda run: run.seconds)


def compare(name, train, test, out, runs):
    files = {part: out / f"{name}-{part}.txt" for part in ("train", "test")}
    text.write_lines(files["train"], train)
    text.write_lines(files["test"], test)
    model, arpa, binary = out / f"{name}-model", out / f"{name}.arpa", out / f"{name}.binary"
    ulimi, words = [sys.executable, "-m", "ulimi", "lm"], sum(line.count(" ") + 1 for line in train)

    estimate = [
        "lmplz",
        "-o",
        ORDER,
        "-S",
        "1G",
        "--discount_fallback",
        "-T",
        out,
        "--text",
        files["train"],
        "--arpa",
        arpa,
    ]
    both = f"{shlex.join(map(str, estimate))} && {shlex.join(map(str, ['build_binary', arpa, binary]))}"
    peer = best_of(runs, "sh", "-c", f"({both}) 2>/dev/null")
    ours = best_of(
        runs,
        *ulimi,
        "train",
        files["train"],
        "--units=word",
        f"--order={ORDER}",
        "--out",
        model,
        "--overwrite",
    )
    report(f"{name}: training", words, ours, peer)
    arpa.unlink()

    peer = best_of(3, sys.executable, "-c", PEER_SCORING, binary, files["test"])
    ours = best_of(3, *ulimi, "score", model, files["test"])
    report(f"{name}: scoring", sum(line.count(" ") + 1 for line in test), ours, peer)

    sample, oracle = test[:: 1 + len(test) // 20_000], kenlm.Model(str(binary))
    theirs = np.array([score for line in sample for score, _, _ in oracle.full_scores(line)])
    gap = np.abs(lm.score(model, lines=sample).unit_log10 - theirs).max()
    harness.report(f"{name}: agreement", tokens=len(theirs), largest_log10_gap=f"{gap:.1e}")


def report(name, words, ours, peer):
    seconds = {"seconds": ours.seconds, "peer_seconds": peer.seconds, "ratio": peer.seconds / ours.seconds}
    harness.report(name, words=words, **seconds, peak_gb=ours.peak_gb, peer_peak_gb=peer.peak_gb)


if __name__ == "__main__":
    options = harness.parser(__doc__).parse_args()
    # KenLM refuses these in a text, and does not normalise.
    lines = [
        line
        for line in map(text.normalise, corpus_lines(options.data))
        if line and "<s>" not in line and "<unk>" not in line
    ]
    news = [text.normalise(line) for line in text.read_lines(options.data / "isolezwe/train.zul").lines][
        :73_500
    ]
    compare("small", news, lines, options.out, runs=3)
    # Each line is scored by a model that has seen it, or backwards, so that long and short matches both
    # count.
    compare(
        "large",
        lines,
        [" ".join(line.split()[:: 1 if at % 2 else -1]) for at, line in enumerate(lines)],
        options.out,
        runs=1,
    )
