"""The file of votes: a CSV file that gains a row as each is cast."""

import csv
import io
import os
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from ulimi.errors import UlimiError
from ulimi.text.table import inert


class Vote(NamedTuple):
    time: str
    judge: str
    line: str
    winner: str  # `a`, `b` or `tie`
    shown_first: str
    source: str
    model_a: str
    translation_a: str
    model_b: str
    translation_b: str
    comparison: str  # A fingerprint of the two models and the text.


class VoteFile:
    def __init__(self, path: Path, comparison: str) -> None:
        self.path = path
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise UlimiError(
                f"Another server is saving votes in {path}. Stop it, or choose another --votes."
            ) from None
        try:
            self._read(comparison)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._lock.release()

    def _read(self, comparison: str) -> None:
        path = self.path
        data = path.read_bytes() if path.exists() else b""
        # A kill can leave half a row, whose voter was never told it counted.
        whole = data[: data.rfind(b"\n") + 1]
        rows = [row for row in csv.reader(io.StringIO(whole.decode("utf-8-sig", "replace"))) if row]
        if data and (rows[:1] != [list(Vote._fields)] or any(len(row) != len(Vote._fields) for row in rows)):
            raise UlimiError(f"{path} is not a file of votes as Ulimi writes it. Choose another --votes.")
        self.votes = [Vote(*row) for row in rows[1:]]
        if any(vote.comparison != comparison for vote in self.votes):
            raise UlimiError(
                f"{path} holds votes on other models or another text, or on these models in the other order. "
                "Start the server as before, or choose another --votes."
            )
        tail = data[len(whole) :]
        self._size = len(whole)
        if not data:
            self._append("\ufeff", Vote._fields)  # Excel needs the mark to read UTF-8.
        elif tail.rstrip(b'"').endswith(comparison.encode()):  # An editor saved it without a last line end.
            self.votes.append(Vote(*next(csv.reader([tail.decode(errors="replace")]))))
            self._size = len(data)
            self._append("", ())

    def add(self, vote: Vote) -> None:
        """The vote is on the disk when this returns. Text that a spreadsheet would run is made plain text."""
        vote = Vote(*map(inert, vote))
        self._append("", vote)
        self.votes.append(vote)

    def _append(self, prefix: str, cells: tuple[str, ...]) -> None:
        row = io.StringIO()
        csv.writer(row, quoting=csv.QUOTE_ALL).writerow(cells)
        data = (prefix + row.getvalue()).encode()
        try:
            with self.path.open("ab") as file:
                file.truncate(self._size)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UlimiError(
                f"Cannot save in {self.path.name}: {error.strerror}. Check its folder and its room."
            ) from None
        self._size += len(data)
