"""Writes that are whole or absent, and digests of data."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ulimi.errors import UlimiError

PARTIAL_PREFIX = ".partial-"
FINGERPRINT_PREFIX = "sha256:"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` if the block succeeds, and is removed if not."""
    path = Path(path)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.urandom(4).hex()}-{path.name}")
    try:
        with partial.open("wb") as file:
            yield file
        flush(partial)
        partial.replace(path)
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        raise UlimiError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, is writable and "
            "has room, then run the command again."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def check_export(file: str | os.PathLike[str], model: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuses to write a single file over a person's own, or into the model that it comes from."""
    if Path(file).resolve().is_relative_to(Path(model).resolve()):
        raise UlimiError(
            f"{file} is inside the model {model}, which must stay as it is. Choose another place."
        )
    if os.path.lexists(file) and not Path(file).is_file():
        raise UlimiError(f"{file} is not a plain file. Give the name of the file to write.")
    if Path(file).exists() and not overwrite:
        raise UlimiError(f"{file} already exists. Choose another name, or add --overwrite to replace it.")


def flush(path: Path) -> None:
    """Puts a file's contents on the disk, so that a rename after it cannot outlive them in a power cut."""
    with path.open("r+b") as file:  # Windows syncs only what is open for writing.
        os.fsync(file.fileno())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*texts: Iterable[str]) -> str:
    """A short digest that changes with any line, with their order, and with the text that each is in."""
    digest = hashlib.sha256()
    for lines in texts:
        for line in lines:
            digest.update(line.encode() + b"\xff")  # Neither separator occurs in UTF-8.
        digest.update(b"\xfe")
    return FINGERPRINT_PREFIX + digest.hexdigest()[:16]
