"""The simple filters against OpusFilter's, and a million pairs through all the filters.

python benchmarks/corpus_speed.py peer --data FOLDER --opusfilter PYTHON
python benchmarks/corpus_speed.py million --data FOLDER

Each run is a process of its own, from files to files. Peak memory needs Linux or macOS.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def timed(command: list[str], folder: Path) -> tuple[float, float, float]:
    """Wall seconds, processor seconds and peak gigabytes."""
    start = time.perf_counter()
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit((folder / "log").read_text(encoding="utf-8"))
    return (
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
    )


def ulimi(settings: dict[str, object]) -> list[str]:
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return [
        sys.executable,
        "-m",
        "ulimi",
        "corpus",
        "clean",
        "in.src",
        "in.tgt",
        "--out=out",
        "--overwrite",
        *options,
    ]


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
    runs = [{name: timed(command, folder) for name, command in commands.items()} for _ in range(repeats)]
    best = {name: min(run[name] for run in runs) for name in commands}
    for name, (seconds, processor, memory) in best.items():
        print(
            f"{name}: {seconds:.2f} s ({processor:.2f} CPU), {pairs / seconds:,.0f} pairs/s, {memory:.2f} GB"
        )
    ours = best.pop("Ulimi")[0]
    print(f"Ulimi is {min(best.values())[0] / ours:.2f} times as fast as OpusFilter at its best.")
    print(f"Kept: Ulimi {len(read(folder / 'out/in.src')):,}, OpusFilter {len(read(folder / 'kept.src')):,}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["peer", "million"])
    parser.add_argument(
        "--data", type=Path, default=os.getenv("ULIMI_DATA"), required="ULIMI_DATA" not in os.environ
    )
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
            seconds, processor, memory = timed(ulimi({}), folder)
            print((folder / "log").read_text(encoding="utf-8"))
            print(f"{arguments.pairs:,} pairs: {seconds:.1f} s ({processor:.1f} CPU), {memory:.2f} GB")


if __name__ == "__main__":
    main()
