"""Every command, its Python call and its HTTP route, on a small input, a usual one and ten times that.

A command is a whole process. Its Python call runs in this one, with libraries and kernels already loaded, so
it shows how the work itself grows. Peers run if --peer is given and lmplz is on the PATH. The demo is left
out, since --minutes sets its time.
"""

import json
import logging
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path

import harness
from everything_jobs import COUNTS, SIZES, Job, jobs, write_inputs

from ulimi import text

ULIMI = [sys.executable, "-m", "ulimi"]
SERVED = ("translator", "ngrams", "classifier", "bpe")
CHARACTERS_IN_A_REQUEST = 20_000
KEYSTROKES = 100


class Bench(ExitStack):
    def __init__(self, options):
        super().__init__()
        self.folder, self.peer = options.out.absolute() / "everything", options.peer
        self.jobs = {size: jobs(self.folder / size) for size in SIZES}
        self.makers = {job.writes: job for listed in self.jobs.values() for job in listed if job.writes}
        for size in SIZES:
            write_inputs(options.data, self.folder / size, size)

    def measure(self, job, size):
        self.prepare([*job.arguments, *job.options.values(), *job.peer], job)
        if job.command == "run":  # Only its recipe names the model.
            self.prepare([self.folder / "usual/words"])
        if size == SIZES[0]:  # This also leaves Numba's kernels compiled for the command.
            self.call(job)
        done = self.command(job)
        row = {"seconds": done.seconds, "processor_seconds": done.processor_seconds, "peak_gb": done.peak_gb}
        row["python_seconds"] = self.call(job)
        if job.route:
            row["http_seconds"] = self.request(job)
        if program := job.peer and (self.peer if job.peer[0] == "python" else shutil.which(job.peer[0])):
            row["peer_seconds"] = harness.timed(program, *job.peer[1:], stderr=subprocess.DEVNULL).seconds
        return row

    def prepare(self, values, user=None):
        """Makes what a job reads, in case the jobs that write it were left out."""
        for path in (value for value in flat(values) if isinstance(value, Path) and not value.exists()):
            maker = self.makers.get(path) or self.makers.get(path.parent)
            if maker and maker is not user:
                self.prepare([*maker.arguments, *maker.options.values()], maker)
                self.command(maker)

    def command(self, job):
        clear(job)
        options = [f"--{name}={one}" for name, value in job.options.items() for one in flat([value])]
        words = [*ULIMI, *job.command.split(), *flat(job.arguments), *options]
        done = harness.timed(*words, stderr=subprocess.DEVNULL)
        if job.prints:
            job.prints.write_bytes(done.output)
        return done

    def call(self, job):
        clear(job)
        function = pkgutil.resolve_name(f"ulimi.{job.function or job.command.replace(' ', '.')}")
        options = {{"morfessor": "file"}.get(name, name): value for name, value in job.options.items()}
        began = time.perf_counter()
        function(*job.arguments, **options)
        return time.perf_counter() - began

    def request(self, job):
        """As few requests as the server's limits allow, one after another."""
        batches, room = [], 0
        for line in text.read_lines(job.arguments[-1]).lines:
            if (room := room - len(line) - 20) < 0:
                batches, room = [*batches, []], CHARACTERS_IN_A_REQUEST
            batches[-1].append(line)
        key, model = "q" if job.route == "translate" else "text", job.arguments[0].name
        return self.post(job.route, [{key: batch, "model": model} for batch in batches])

    def post(self, route, bodies):
        with closing(HTTPConnection("127.0.0.1", self.server["port"])) as connection:
            began = time.perf_counter()
            for body in bodies:
                connection.request(
                    "POST", f"/{route}", json.dumps(body), {"Content-Type": "application/json"}
                )
                response = connection.getresponse()
                if (answer := response.read()) and response.status != 200:
                    raise SystemExit(f"/{route} failed: {answer}")
            return time.perf_counter() - began

    @cached_property
    def server(self):
        models = [self.folder / "usual" / name for name in SERVED]
        self.prepare(models)
        began, command = time.perf_counter(), [*ULIMI, "serve", *models, "--port=0"]
        process = self.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.callback(process.terminate)
        port = next(int(found[1]) for line in process.stderr if (found := re.search(r":(\d+)/", line)))
        return {"port": port, "pid": process.pid, "seconds": time.perf_counter() - began}

    def serving(self):
        """How soon it listens, its memory by now, and a keystroke's suggestions."""
        typed = " ".join(text.read_lines(self.folder / "usual/few.nso").lines)
        typing = self.post("suggest", [{"text": typed[:end]} for end in range(KEYSTROKES)])
        kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.server["pid"])]))
        memory = {"peak_gb": kilobytes * 1024 / 1e9}
        return {"seconds": self.server["seconds"], **memory, "http_seconds": typing / KEYSTROKES}

    def rows(self, only):
        if re.search(only, "--help"):
            done = min(harness.timed(*ULIMI, "--help") for _ in range(3))
            yield "--help", {"seconds": done.seconds, "peak_gb": done.peak_gb}
        for alike in zip(*self.jobs.values(), strict=True):
            if re.search(only, alike[0].name):
                counts = COUNTS.get(alike[0].reads, [None])
                for job, size, count in zip(alike, SIZES, counts, strict=False):
                    yield job.name, {"size": size, "count": count, **self.measure(job, size)}
        if re.search(only, "serve"):
            yield "serve; /suggest", self.serving()


def flat(values):
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def clear(job: Job):
    """Or a command would find its work done."""
    for path in (job.options[name] for name in ("out", "arpa", "vec", "morfessor") if name in job.options):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def table(rows):
    """A row for each job, with its sizes side by side."""
    columns = {
        "count": "Lines",
        "seconds": "Command, s",
        "peak_gb": "GB",
        "python_seconds": "Python, s",
        "http_seconds": "HTTP, s",
        "peer_seconds": "Peer, s",
    }

    def shown(key, value):
        return f"{value:,}" if key == "count" else f"{value:.{3 if value < 0.01 else 2 if value < 1 else 1}f}"

    lines = [["Job", *columns.values()], ["---"] * (1 + len(columns))]
    for name in dict.fromkeys(row["name"] for row in rows):
        own = [row for row in rows if row["name"] == name]
        cells = ([shown(key, row[key]) for row in own if row.get(key) is not None] for key in columns)
        lines.append([f"`{name}`", *map(" / ".join, cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the jobs' names, such as ^lm")
    parser.add_argument("--peer", help="a Python with kenlm, sacrebleu and sentencepiece")
    parser.add_argument("--table", action="store_true", help="end with a Markdown table")
    options = parser.parse_args()
    os.environ["ULIMI_DATA"] = str(options.data)
    logging.disable(logging.WARNING)
    measured = []
    with Bench(options) as bench:
        for name, row in bench.rows(options.only):
            harness.report(name, **row)
            measured.append({"name": name, **row})
    if options.table:
        print(table(measured))
