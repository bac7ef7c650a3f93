"""Paths to text and back: gzip, encodings, line ends and whole-or-nothing writes."""

import codecs
import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

import webencodings

from ulimi.errors import UlimiError
from ulimi.text import limits

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]

STANDARD_INPUT = Path("standard input")

log = logging.getLogger(__name__)

_GZIP_SIGNATURE = b"\x1f\x8b"
_CHUNK_BYTES = 2**22
_ARPA_START = re.compile(r"^\\data\\\s+ngram \d", re.MULTILINE)
_MODEL = "is a model, not text. Give a text file or a table here"
_NOT_TEXT = {
    suffix: complaint
    for suffixes, complaint in {
        ".safetensors .pt .pth .ckpt .bin .model .npy .npz .pkl": _MODEL,
        ".xls .xlsb .ods .numbers .parquet": "is a table in an unsupported format. Save it as xlsx or CSV",
        ".doc .docx .odt .pdf .rtf": "is a formatted document. Save it as plain text in UTF-8",
        ".zip .tar .tgz .bz2 .xz .zst .7z .rar": "is an archive. Unpack it and give the files inside",
    }.items()
    for suffix in suffixes.split()
}


def path_list(paths: Paths) -> list[Path]:
    """One path or several. A lone string is a path, not a sequence of one-letter names."""
    if isinstance(paths, str | os.PathLike):
        return [Path(paths)]
    if not paths:
        raise UlimiError("No file was given. Name at least one.")
    return [Path(path) for path in paths]


def optional_paths(paths: Paths) -> list[Path]:
    """The same where there may be none."""
    return path_list(paths) if paths else []


def format_suffix(path: StrPath) -> str:
    """The suffix that names the format: `.csv` for `Data.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    """The whole file, unpacked if it is gzip. It is opened once, so a pipe will do."""
    try:
        _refuse_other_kinds(path)
        with nullcontext(sys.stdin.buffer) if path is STANDARD_INPUT else path.open("rb") as file:
            sized = path is not STANDARD_INPUT and path.is_file()
            data = file.read() if sized else b"".join(_chunks(file, path))
    except FileNotFoundError:
        raise UlimiError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise UlimiError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from None
    if not data.startswith(_GZIP_SIGNATURE):
        return data
    try:
        return b"".join(_chunks(gzip.GzipFile(fileobj=io.BytesIO(data)), path, packed=len(data)))
    except (OSError, EOFError, zlib.error):
        raise UlimiError(f"{path} is a damaged or incomplete gzip file. Copy or download it again.") from None


def _refuse_other_kinds(path: Path) -> None:
    if path is STANDARD_INPUT:
        return
    if (path / "model.json").exists() or path.name == "model.json":
        raise UlimiError(f"{path} {_MODEL}.")
    if path.is_dir():
        raise UlimiError(f"{path} is a folder. Name the files in it, for example {path / '*.txt'}.")
    limits.check_size(path, path.stat().st_size)
    if complaint := _NOT_TEXT.get(format_suffix(path)):
        raise UlimiError(f"{path} {complaint}.")


def _chunks(file: BinaryIO | gzip.GzipFile, path: Path, packed: int | None = None) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK_BYTES):
        size += len(chunk)
        limits.check_expansion(path, packed or size, size)
        yield chunk


def read_text(path: Path, encoding: str | None) -> str:
    """The whole file, with LF for its line ends and without U+FEFF."""
    return read_decoded(path, encoding).replace("\ufeff", "")


def read_decoded(path: Path, encoding: str | None) -> str:
    """The same with any U+FEFF in mid-file, which is far quicker to remove from lines."""
    text = _with_lf_ends(_decode(read_bytes(path), path, encoding), path)
    if "\0" in text:
        raise UlimiError(
            f"{path}, line {line_at(text, text.index(chr(0)))}: there is a NUL character, so this is UTF-16 "
            "without a byte-order mark, or not text at all. Try --encoding utf-16-le or --encoding utf-16-be."
        )
    if _ARPA_START.search(text, 0, 2000):
        raise UlimiError(f"{path} is an ARPA language model, not text. Give a text file or a table here.")
    return text


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _decode(data: bytes, path: Path, encoding: str | None) -> str:
    name = encoding or "UTF-8"
    try:
        "".encode(name)  # Unlike codecs.lookup, this refuses codecs that are not for text, such as zlib.
        codec = webencodings.Encoding(name, codecs.lookup(name))
        if codec.codec_info.name not in ("utf-8", "utf-8-sig") and _is_surely_utf8(data, name):
            log.warning("%s is UTF-8, so --encoding %s was not applied to it.", path, name)
            codec = webencodings.UTF8
        return "".join(webencodings.iter_decode([data], codec, errors="strict")[0])
    except LookupError:
        raise UlimiError(
            f"There is no encoding '{name}'. Give --encoding a Python codec name, such as cp1252."
        ) from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = max(before.count("\n"), before.count("\r")) + 1
        raise UlimiError(
            f"{path}, line {line}: byte 0x{error.object[error.start]:02X} is not valid "
            f"{encoding or error.encoding.upper()}. Save the file as UTF-8, or name its encoding, "
            "for example --encoding cp1252 or --encoding utf-16-le."
        ) from None
    except UnicodeError as error:
        raise UlimiError(
            f"{path} is not {name}: {error}. Try another --encoding, such as utf-16-le."
        ) from None


def _is_surely_utf8(data: bytes, encoding: str) -> bool:
    """`--encoding` covers all of a command's files, and would garble one that is already UTF-8.

    Text in a legacy encoding is all but never valid UTF-8, and lines of UTF-16 hold NUL bytes.
    """
    if b"\0" in data:
        return False
    if data.isascii():
        return b"\n" in data and b"\0" in "\n".encode(encoding)
    return data.decode(errors="ignore").encode() == data


def _with_lf_ends(text: str, path: Path) -> str:
    if "\r" not in text:
        return text
    # CR CR LF is what converting a file to Windows line ends twice leaves.
    text = text.replace("\r\n", "\n").replace("\r\n", "\n")
    strays = text.count("\r")
    if strays > text.count("\n") or text.endswith("\r"):
        return text.replace("\r", "\n")
    if strays:
        log.warning(
            "%s, line %d: a carriage return inside the line was read as a space (%d in the file).",
            *(path, line_at(text, text.index("\r")), strays),
        )
    return text.replace("\r", " ")


def write_bytes(path: Path, data: bytes) -> None:
    """Write all of the file or none of it, as gzip if its name ends in `.gz`."""
    if path.suffix.lower() == ".gz":
        data = gzip.compress(data, compresslevel=6, mtime=0)
    unfinished = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(data)
        unfinished.replace(path)
    except OSError as error:
        raise UlimiError(
            f"Cannot write {path}: {error.strerror}. Check the folder and its free space."
        ) from None
    finally:
        with suppress(OSError):
            unfinished.unlink()
