"""Sixteen clients translating at once, beside `mt translate` on a file; and how soon `suggest` answers."""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import harness

from ulimi import text

CLIENTS = 16


async def connect(port):
    """A bare HTTP client, because a full one would take much of the two cores that the server needs."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(route, **fields):
        body = json.dumps(fields).encode()
        head = f"POST /{route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        return head.startswith(b"HTTP/1.1 200")

    return post, writer


async def load(port, pid, lines, seconds, each):
    supply, answers, memory, began = cycle(lines), [], [], time.perf_counter()

    async def client():
        post, writer = await connect(port)
        while time.perf_counter() - began < seconds:
            answers.append(await post("translate", q=list(islice(supply, each))))
        writer.close()

    async def watch():
        for _ in range(4):
            await asyncio.sleep(seconds / 4)
            memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) // 1000)

    await asyncio.gather(watch(), *(client() for _ in range(CLIENTS)))
    return sum(answers) * each / (time.perf_counter() - began), answers.count(False), memory


async def typing(port, model, lines):
    """Milliseconds for each keystroke of some lines."""
    (post, writer), times = await connect(port), []
    for typed in (line[:end] for line in lines for end in range(0, len(line), 3)):
        began = time.perf_counter()
        assert await post("suggest", text=typed, model=model)
        times.append(1000 * (time.perf_counter() - began))
    writer.close()
    return times


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("translator", type=Path, help="from English")
    parser.add_argument("language_models", type=Path, nargs="*", help="of isiZulu")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    source, ulimi = options.data / "ntrex/test.eng", [sys.executable, "-m", "ulimi"]
    lines = text.read_lines(source).lines
    on_a_file = len(lines) / harness.timed(*ulimi, "mt", "translate", options.translator, source).seconds

    command = [*ulimi, "serve", options.translator, *options.language_models, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r":(\d+)/", line)))
            rate, errors, memory = asyncio.run(load(port, server.pid, lines, options.seconds, each=1))
            harness.report(
                "translate",
                a_second=rate,
                on_a_file=on_a_file,
                share=rate / on_a_file,
                errors=errors,
                megabytes=memory,
            )
            for model in options.language_models:
                times = asyncio.run(
                    typing(port, model.name, text.read_lines(options.data / "ntrex/test.zul").lines[:10])
                )
                cuts = statistics.quantiles(times, n=100)
                harness.report(
                    f"suggest: {model.name}", requests=len(times), median_ms=cuts[49], p99_ms=cuts[98]
                )
        finally:
            server.terminate()
