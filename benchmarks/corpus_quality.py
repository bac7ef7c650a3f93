"""How well the default filters tell wrong pairs from right ones, and what `inspect` finds.

python benchmarks/corpus_quality.py --data FOLDER
"""

import argparse
import os
from pathlib import Path

import numpy as np

from ulimi import corpus
from ulimi.text import Pairs, match_key, read_pairs

# Lines of the training files, as the corpora's description gives them.
SHIFTED = {"autshumato-eng-zul": ("zul", 4_650, 4_990), "autshumato-eng-nso": ("nso", 7_300, 9_200)}
TUNED_ON = [
    ("memat-medical/train", "eng", "xho"),
    ("menyo20k/train", "eng", "yor"),
    ("mafand-eng-zul/train", "eng", "zul"),
    ("ntrex/test", "eng", "tur"),
    ("ntrex/test", "yor", "tur"),
]
CONFIRMED_ON = [
    ("menyo20k/test", "eng", "yor"),
    ("ntrex/test", "eng", "uig-Arab"),
    ("ntrex/test", "zul", "xho"),
    ("memat-bible/dev", "eng", "xho"),
    ("bible-eng-yor/dev", "eng", "yor"),
    ("flores200/dev", "eng", "nso"),
    ("mafand-eng-xho/dev", "eng", "xho"),
]
SHUFFLED_SHARES = (0.02, 0.1, 0.3)


def distinct_pairs(data: Path, stem: str, source: str, target: str) -> list[tuple[str, str]]:
    pairs = read_pairs([data / f"{stem}.{source}", data / f"{stem}.{target}"])
    keyed = {(match_key(a), match_key(b)): (a, b) for a, b in zip(pairs.source, pairs.target, strict=True)}
    return list(keyed.values())


def rejected_rows(pairs: Pairs) -> np.ndarray:
    rejected = np.zeros(len(pairs), bool)
    rejected[[rejection.line - 1 for rejection in corpus.clean_pairs(pairs).rejected]] = True
    return rejected


def shuffled_row(pairs: list[tuple[str, str]], share: float) -> str:
    """Scattered pairs exchange their targets, so no stretch gives them away."""
    moved = np.random.default_rng(1).permutation(len(pairs))[: round(share * len(pairs))]
    targets = np.arange(len(pairs))
    targets[moved] = np.roll(moved, 1)
    rejected = rejected_rows(
        Pairs.of((pair[0], pairs[row][1]) for pair, row in zip(pairs, targets, strict=True))
    )
    return f"{rejected[moved].mean():.1%} / {np.delete(rejected, moved).mean():.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=os.getenv("ULIMI_DATA"), required="ULIMI_DATA" not in os.environ
    )
    parser.add_argument(
        "--tuning", action="store_true", help="Only the corpora that the defaults were tuned on."
    )
    arguments = parser.parse_args()
    data = arguments.data

    print("| Corpus | Pairs | Rejected as it is |", *(f"{share:.0%} shuffled |" for share in SHUFFLED_SHARES))
    for stem, source, target in TUNED_ON + ([] if arguments.tuning else CONFIRMED_ON):
        pairs = distinct_pairs(data, stem, source, target)
        cells = [
            f"`{stem}` {source}-{target}",
            f"{len(pairs):,}",
            f"{rejected_rows(Pairs.of(pairs)).mean():.1%}",
        ]
        print(
            "|",
            " | ".join(cells + [shuffled_row(pairs, share) for share in SHUFFLED_SHARES]),
            "|",
            flush=True,
        )
    if arguments.tuning:
        return

    for name, (language, first, last) in SHIFTED.items():
        rejected = rejected_rows(read_pairs([data / name / "train.eng", data / name / f"train.{language}"]))
        print(f"{name}, lines {first}-{last}: {rejected[first - 1 : last].mean():.1%} rejected")

    bible = read_pairs([data / "bible-eng-yor/train.eng", data / "bible-eng-yor/train.yor"])
    cut = np.array(
        [len(b.split()) < 0.6 * len(a.split()) for a, b in zip(bible.source, bible.target, strict=True)]
    )
    print(f"bible-eng-yor, under 0.6 times the words: {rejected_rows(bible)[cut].mean():.1%} rejected")

    mafand = [
        data / f"mafand-eng-zul/{split}.{side}" for split in ("test", "train") for side in ("eng", "zul")
    ]
    for report in (
        corpus.inspect(mafand[:2], against=mafand[2:]),
        corpus.inspect(bible.parts[0].paths),
        corpus.inspect(data / "ntrex/test.yor"),
    ):
        for finding in report.findings:
            print(f"{Path(finding.file).parent.name}, {finding.kind}: {finding.message}")


if __name__ == "__main__":
    main()
