"""The simple filters against OpusFilter's, and a million pairs through all the filters.

python benchmarks/corpus_speed.py peer --data FOLDER --opusfilter PYTHON
python benchmarks/corpus_speed.py million --data FOLDER

Each run is a process of its own, from files to files. Peak memory needs Linux or macOS.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness

from ulimi.corpus import UNFILTERED

CORPORA = {
    "autshumato-eng-zul": "zul",
    "autshumato-eng-nso": "nso",
    "bible-eng-yor": "yor",
    "mafand-eng-zul": "zul",
    "memat-bible": "xho",
    "memat-government": "xho",
    "memat-medical": "xho",
    "menyo20k": "yor",
}
SIMPLE_FILTERS = {
    **UNFILTERED,
    "max_words": 200,
    "drop_uneven_lengths": True,
    "max_length_ratio": 3,
    "drop_duplicates": True,
}


def write_pairs(data: Path, folder: Path, count: int) -> None:
    """The parallel corpora, repeated. After the first time, two words of each line change places."""
    sides = [
        [
            line
            for name, language in CORPORA.items()
            for line in read(data / name / f"train.{suffix or language}")
        ]
        for suffix in ("eng", None)
    ]
    shuffle = random.Random(0)
    for name, lines in zip(("in.src", "in.tgt"), sides, strict=True):
        with (folder / name).open("w", encoding="utf-8", newline="\n") as file:
            for row in range(count):
                words = lines[row % len(lines)].split(" ")
                if row >= len(lines):
                    a, b = shuffle.randrange(len(words)), shuffle.randrange(len(words))
                    words[a], words[b] = words[b], words[a]
                print(*words, file=file)


def read(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]


def ulimi(settings: dict[str, object]) -> list[str]:
    options = [f"--set={key}={value}" for key, value in settings.items()]
    files = ["in.src", "in.tgt", "--out=out", "--overwrite"]
    return [sys.executable, "-m", "ulimi", "corpus", "clean", *files, *options]


def opusfilter(python: Path, folder: Path, jobs: int, duplicates_first: bool) -> list[str]:
    """With its fastest test for duplicates, an exact one, and no list of what it rejects."""
    filters = [
        {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 200}},
        {"LengthRatioFilter": {"unit": "char", "threshold": 3}},
    ]
    steps = [("filter", {"filters": filters, "n_jobs": jobs}), ("remove_duplicates", {})]
    stages = [[f"{stem}.src", f"{stem}.tgt"] for stem in ("in", "between", "kept")]
    config = [
        {"type": kind, "parameters": {"inputs": stages[step], "outputs": stages[step + 1], **parameters}}
        for step, (kind, parameters) in enumerate(steps[::-1] if duplicates_first else steps)
    ]
    name = f"opusfilter-{jobs}-{duplicates_first}.yaml"
    (folder / name).write_text(json.dumps({"common": {"output_directory": "."}, "steps": config}))
    return [str(python), str(python.with_name("opusfilter")), "--overwrite", name]


def compare(python: Path, folder: Path, pairs: int, repeats: int) -> None:
    commands = {"Ulimi": ulimi(SIMPLE_FILTERS)}
    for jobs in (1, os.cpu_count() or 1):
        for first in (False, True):
            name = f"OpusFilter, {jobs} jobs, duplicates {'first' if first else 'last'}"
            commands[name] = opusfilter(python, folder, jobs, first)
    quietly = partial(harness.timed, cwd=folder, stderr=subprocess.DEVNULL)
    runs = [{name: quietly(*command) for name, command in commands.items()} for _ in range(repeats)]
    best = {name: min(run[name] for run in runs) for name in commands}
    for name, run in best.items():
        report(name, pairs, run)
    ours = best.pop("Ulimi").seconds
    kept = {"kept": len(read(folder / "out/in.src")), "peer_kept": len(read(folder / "kept.src"))}
    harness.report("against OpusFilter at its best", ratio=min(best.values()).seconds / ours, **kept)


def report(name: str, pairs: int, run: harness.Timed) -> None:
    harness.report(
        name, pairs=pairs, seconds=run.seconds, processor_seconds=run.processor_seconds, peak_gb=run.peak_gb
    )


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("what", choices=["peer", "million"])
    parser.add_argument("--opusfilter", type=Path, help="The Python of an environment that has OpusFilter.")
    parser.add_argument("--pairs", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="For `peer`. The fastest counts.")
    arguments = parser.parse_args()
    if arguments.what == "peer" and not arguments.opusfilter:
        parser.error("peer needs --opusfilter")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pairs(arguments.data, folder, arguments.pairs)
        if arguments.what == "peer":
            compare(arguments.opusfilter.absolute(), folder, arguments.pairs, arguments.repeats)
        else:
            report("all repairs and filters", arguments.pairs, harness.timed(*ulimi({}), cwd=folder))


if __name__ == "__main__":
    main()
