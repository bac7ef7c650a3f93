"""Pinned files from GitHub or a mirror, checked and cached."""

import logging
import os
import re
import zipfile
import zlib
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

import pooch

from ulimi.corpus.data.entries import Source, digest
from ulimi.errors import UlimiError
from ulimi.text import limits

log = logging.getLogger(__name__)

FILES = "https://raw.githubusercontent.com"
ARCHIVES = "https://codeload.github.com"
TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    return Path(os.getenv("ULIMI_CACHE") or pooch.os_cache("ulimi")).expanduser()


def fetch(source: Source, pattern: str) -> dict[str, bytes]:
    """The source's files whose paths match, in the catalogue's order."""
    if source.archive_pattern:
        contents = _archived(source, source.archive_pattern)
        return {path: content for path, content in contents.items() if fnmatchcase(path, pattern)}
    return {
        path: _download(
            FILES, f"{source.repository}/{source.commit}/{quote(path)}", checksum, checksum
        ).read_bytes()
        for path, checksum in source.files.items()
        if fnmatchcase(path, pattern)
    }


def _download(host: str, address: str, name: str, checksum: str | None) -> Path:
    url = f"{(os.getenv('ULIMI_MIRROR') or host).rstrip('/')}/{address}"
    folder = cache_folder() / "downloads"
    if not (folder / name).exists():
        log.info("Downloading %s", url)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        return Path(
            pooch.retrieve(url, checksum and f"sha256:{checksum}", name, folder, downloader=downloader)
        )
    except OSError as error:
        raise UlimiError(
            f"Cannot download {url}: {error}. Check the connection and run the command again, "
            "or set ULIMI_DATA to a folder that already holds the corpus."
        ) from None
    except ValueError:
        raise _altered(url) from None


def _archived(source: Source, pattern: str) -> dict[str, bytes]:
    """GitHub does not promise the same archive twice, so the files are checked and not the archive."""
    path = _download(ARCHIVES, f"{source.repository}/zip/{source.commit}", f"{source.commit}.zip", None)
    try:
        with zipfile.ZipFile(path) as archive:
            inside = {
                member.filename.partition("/")[2]: member for member in archive.infolist() if member.file_size
            }
            wanted = {name: member for name, member in inside.items() if re.fullmatch(pattern, name)}
            limits.check_expansion(
                path, path.stat().st_size, sum(member.file_size for member in wanted.values())
            )
            contents = {name: archive.read(member) for name, member in wanted.items()}
        if digest(contents) == source.archive_digest:
            return contents
    except (zipfile.BadZipFile, zlib.error, UlimiError):
        pass
    path.unlink()
    raise _altered(f"The archive of {source.repository}")


def _altered(what: str) -> UlimiError:
    return UlimiError(
        f"{what} does not match its checksum, so it was discarded. Run the command again; "
        "if that fails too, something between you and the publisher is changing it."
    )
