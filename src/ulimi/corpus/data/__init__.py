"""Public corpora: `catalogue()` lists them and `get(name)` fetches one."""

import logging
import os
from pathlib import Path

from ulimi import store
from ulimi.corpus.data.convert import convert
from ulimi.corpus.data.entries import Dataset, dataset, datasets, digest
from ulimi.text import StrPath

__all__ = ["Dataset", "catalogue", "get"]

log = logging.getLogger(__name__)


def catalogue() -> list[Dataset]:
    return list(datasets().values())


def get(name: str, *, out: StrPath | None = None, overwrite: bool = False) -> Path:
    """A corpus's folder: `out` if it is given, else the one in `ULIMI_DATA`, else one in the cache."""
    wanted = dataset(name)
    log.info("%s", wanted.notice())
    local = _in_data_folder(name)
    if local and out is None:
        return local
    from ulimi.corpus.data import download  # Pooch and Requests are slow to import.

    folder = download.cache_folder() / "data" / name if out is None else Path(out)
    request = {"name": name, "digest": wanted.digest}
    inputs = [local] if local else []
    with store.build(folder, kind="data", request=request, inputs=inputs, overwrite=overwrite) as job:
        if not job.finished:
            files = _read(local) if local else convert(wanted, download.fetch)
            if digest(files) != wanted.digest:
                log.warning("%s differs from the copy that Ulimi's own figures were measured on.", name)
            for file, content in files.items():
                (job.folder / file).write_bytes(content)
            job.finish(details=wanted.as_dict(), card=wanted.notice().replace("\n", "\n\n") + "\n")
    return folder


def _in_data_folder(name: str) -> Path | None:
    root = os.getenv("ULIMI_DATA")
    if not root:
        return None
    folder = Path(root).expanduser() / name
    if folder.is_dir() and any(folder.iterdir()):
        return folder
    log.warning("ULIMI_DATA is %s, which has no folder %s.", root, name)
    return None


def _read(folder: Path) -> dict[str, bytes]:
    ours = (store.MANIFEST_FILE, store.CARD_FILE)
    return {
        path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name not in ours
    }
