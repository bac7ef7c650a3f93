"""The hidden folder in which an output is made, and the steps that make it visible.

    OUT/.ulimi/lock           held by the one process at work
               request.json   what the scratch folder was made for; without it, scratch is rubbish
               scratch/       checkpoints
               new/           the output so far; it is whole once it has a model.json
               old.json       the manifest of the output being replaced

OUT itself is never renamed or removed: it may be a mount point or a working directory, and may hold
a person's files. Files move in one by one, the manifest last, and `publish` can restart after any step.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError
from ulimi.store.files import PARTIAL_PREFIX, atomic_write
from ulimi.store.manifest import MANIFEST_FILE, WORK_FOLDER, parse_manifest


class Workspace:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.root = out / WORK_FOLDER
        self.scratch = self.root / "scratch"
        self.new = self.root / "new"
        self._request = self.root / "request.json"
        self._old = self.root / "old.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the folder against other processes, and afterwards leaves only what a rerun can use."""
        from filelock import FileLock, Timeout  # Slow to import, and reading a model does not need it.

        missing = [folder for folder in (self.out, *self.out.parents) if not folder.exists()]
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise UlimiError(
                f"Another command is writing {self.out}. Wait for it, or choose another --out."
            ) from None
        try:
            yield
        finally:
            try:
                self._tidy()
                # Unix must unlink while it holds the lock. Windows cannot, and filelock does it on release.
                with suppress(OSError):
                    Path(lock.lock_file).unlink()
            finally:
                lock.release()
            _remove_if_empty([self.root, *missing])

    def is_whole(self) -> bool:
        """Whether a finished output is waiting to be published."""
        return (self.new / MANIFEST_FILE).exists()

    def interrupted(self) -> dict[str, Any] | None:
        """The request of an earlier run that left something to resume from."""
        saved = (path for path in self.scratch.rglob("*") if not path.name.startswith(PARTIAL_PREFIX))
        if self._request.exists() and any(path.is_file() for path in saved):
            return json.loads(self._request.read_bytes())
        return None

    def start(self, request: dict[str, Any]) -> bool:
        """Prepares for a run, and says whether it resumes an earlier one."""
        resumed = self.interrupted() == request
        if not resumed:
            self._discard_scratch()
            self.scratch.mkdir()
            with atomic_write(self._request) as file:
                file.write(json.dumps(request).encode())
        _remove(self.new)
        self.new.mkdir()
        self._remove_partial_files()
        return resumed

    def publish(self) -> None:
        """Replaces the old output's files with the new one's, and touches nothing else."""
        self._discard_scratch()
        if (self.out / MANIFEST_FILE).exists():
            (self.out / MANIFEST_FILE).replace(self._old)
        if self._old.exists():
            for name in parse_manifest(self._old)[0].files:
                if self.holds(name):
                    (self.out / name).unlink(missing_ok=True)
                    _remove_if_empty(self.out / folder for folder in Path(name).parents[:-1])
            self._old.unlink()
        for name in [*parse_manifest(self.new / MANIFEST_FILE)[0].files, MANIFEST_FILE]:
            if (self.new / name).exists():
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                (self.new / name).replace(self.out / name)

    def holds(self, name: str) -> bool:
        """Whether a listed file is still ours to delete: not now a folder, nor behind a link to elsewhere."""
        path = self.out / name
        return not path.is_dir() and path.parent.resolve().is_relative_to(self.out.resolve())

    def _tidy(self) -> None:
        self._remove_partial_files()
        if not self.is_whole():
            _remove(self.new)
        if self.interrupted() is None:
            self._discard_scratch()

    def _discard_scratch(self) -> None:
        self._request.unlink(missing_ok=True)  # First, so that half a scratch folder is never resumed.
        _remove(self.scratch)

    def _remove_partial_files(self) -> None:
        for path in list(self.root.rglob(f"{PARTIAL_PREFIX}*")):
            _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
