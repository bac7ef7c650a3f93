"""What the benchmarks share. Each prints JSON Lines, and needs the machine to itself."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ulimi import corpus, text

# The shape at which the peers are compared.
REFERENCE_SHAPE = {
    "encoder_layers": 3,
    "decoder_layers": 3,
    "width": 256,
    "heads": 4,
    "encoder_hidden": 1024,
    "decoder_hidden": 1024,
    "vocabulary": 4000,
}

_MEASURING = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
seconds = time.perf_counter() - began
open(sys.argv[1], "w").write(f"{seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(bool(status))
"""


def parser(description, peer=False):
    options = argparse.ArgumentParser(description=description)
    data = os.environ.get("ULIMI_DATA")
    options.add_argument(
        "--data", type=Path, default=data, required=not data, help="as `ulimi data get` lays out"
    )
    options.add_argument(
        "--out", type=Path, default=Path(__file__).parent / "out", help="keeps trained models"
    )
    if peer:
        options.add_argument(
            "--peer", required=True, help="a Python with transformers, sentencepiece, sacrebleu"
        )
    return options


def pair(data, stem, source="eng", target="zul"):
    return [data / f"{stem}.{source}", data / f"{stem}.{target}"]


class Timed(NamedTuple):
    seconds: float
    peak_gb: float
    output: bytes
    processor_seconds: float


def timed(*command, stderr=None, cwd=None):
    """A command's wall time, peak memory, standard output and processor time."""
    # Linux counts a parent's memory at the fork in its child's peak, so a small process stands between.
    with tempfile.TemporaryDirectory() as folder, Path(folder, "output").open("w+b") as output:
        figures = Path(folder, "figures")
        between = [sys.executable, "-S", "-c", _MEASURING, figures, *command]
        if subprocess.run(list(map(str, between)), stdout=output, stderr=stderr, cwd=cwd).returncode:
            raise SystemExit(f"This failed: {command}")
        seconds, processor, peak = map(float, figures.read_text().split())
        output.seek(0)
        peak_gb = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
        return Timed(seconds, peak_gb, output.read(), processor)


def run(*command):
    """A command's JSON, with the wall time and peak memory of its process."""
    done = timed(*command)
    return json.loads(done.output) | {"wall_seconds": done.seconds, "peak_gb": done.peak_gb}


def ulimi(*arguments, settings=None):
    assignments = [f"--set={name}={value}" for name, value in (settings or {}).items()]
    return run(sys.executable, "-m", "ulimi", *arguments, *assignments, "--json")


def marian(options, *arguments):
    """The peer trains on Autshumato as Ulimi cleans and detokenises it."""
    from ulimi.mt import material

    files = pair(options.out, "cleaned")
    if not files[1].exists():
        raw = text.read_pairs(pair(options.data, "autshumato-eng-zul/train"))
        dev = text.read_pairs(pair(options.data, "flores200/dev"))
        cleaned = material.prepare([raw], [dev], [], corpus.CleanSettings(), seed=1).lesson.real[0]
        text.write_lines(files[0], cleaned.source)
        text.write_lines(files[1], cleaned.target)
    script = Path(__file__).parent / "peers/marian.py"
    return run(options.peer, script, *files, "--device", device(), "--precision", precision(), *arguments)


def device():
    """The one that Ulimi trains on. An empty CUDA_VISIBLE_DEVICES hides a GPU from both sides."""
    from ulimi.nn import machine

    return machine.choose_device(None)


def precision():
    """bf16 where the device has it. Emulated, it would slow the peer down several times."""
    from ulimi.nn import machine

    return machine.fast_precision(device())


def report(name, **figures):
    rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in figures.items()}
    print(json.dumps({"name": name, **rounded}), flush=True)
