"""Making an output folder: when a command may start, resume, replace or do nothing."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError
from ulimi.store.files import FINGERPRINT_PREFIX, checksum, flush
from ulimi.store.manifest import (
    CARD_FILE,
    MANIFEST_FILE,
    WORK_FOLDER,
    FileRecord,
    Manifest,
    parse_manifest,
    plain,
    read_manifest,
    write_manifest,
)
from ulimi.store.workspace import Workspace

# File managers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class Job:
    """One run's hold on an output folder."""

    def __init__(self, workspace: Workspace, kind: str, request: dict[str, Any]) -> None:
        self._workspace, self._kind, self._request = workspace, kind, request
        self.folder = workspace.new  # For the output's files. It starts empty, on resuming too.
        self.scratch = workspace.scratch  # For checkpoints. It survives a kill, and goes on `finish`.
        self.resumed = False
        self.finished: Manifest | None = None

    def finish(
        self,
        *,
        languages: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        scores: Mapping[str, Any] | None = None,
        details: Mapping[str, Any] | None = None,
        card: str | None = None,
    ) -> Manifest:
        """Makes the files in `folder` the output, with a manifest and the card. Close them first."""
        reserved = {MANIFEST_FILE, WORK_FOLDER, *([] if card is None else [CARD_FILE.lower()])}
        for path in self.folder.iterdir():
            if path.name.lower() in reserved:
                raise UlimiError(
                    f"Ulimi keeps the name {path.name} for itself. Rename the input of that name."
                )
        if card is not None:
            (self.folder / CARD_FILE).write_bytes(card.encode())
        files = {
            path.relative_to(self.folder).as_posix(): _record(path)
            for path in sorted(self.folder.rglob("*"))
            if path.is_file()
        }
        _protect_strangers(self._workspace, files)
        manifest = Manifest(
            self._kind, plain(languages), plain(settings), self._request, plain(scores), plain(details), files
        )
        write_manifest(self.folder, manifest)
        self._workspace.publish()
        self.finished = manifest
        return manifest


@contextmanager
def build(
    out: str | os.PathLike[str],
    *,
    kind: str,
    request: Mapping[str, Any],
    inputs: Iterable[str | os.PathLike[str]] = (),
    overwrite: bool = False,
) -> Iterator[Job]:
    """Holds `out` while the block makes it. If `job.finished` is set on entry, there is nothing to do.

    `request` is all that decides the result: the data's fingerprints under `data`, and the settings as asked.
    """
    out, request = Path(out), plain(request)
    workspace = Workspace(out)
    with _naming_failures(out):
        _check_destination(out, inputs)
    with _naming_failures(out), workspace.locked():
        job = Job(workspace, kind, request)
        asked = {"kind": kind, "request": request}
        recovered = workspace.is_whole()
        if recovered:
            workspace.publish()
        existing = _existing(out)
        earlier = (
            {"kind": existing.kind, "request": existing.request} if existing else workspace.interrupted()
        )
        if earlier and earlier != asked and not overwrite:
            raise UlimiError(
                f"{out} was {'made' if existing else 'started'} differently: {_explain(earlier, asked)}. "
                "Choose another --out, or add --overwrite to replace it."
            )
        # An --overwrite that was killed while publishing has done its work, and must not do it again.
        if existing and earlier == asked and (recovered or not overwrite):
            job.finished = read_manifest(out)
        else:
            job.resumed = workspace.start(asked)
        yield job


@contextmanager
def _naming_failures(out: Path) -> Iterator[None]:
    """A failed write seldom says which file it was."""
    try:
        yield
    except OSError as error:
        raise UlimiError(
            f"Cannot make {out}: {error}. Check that it is writable and has room, then run the command again."
        ) from error


def _existing(out: Path) -> Manifest | None:
    return parse_manifest(out / MANIFEST_FILE)[0] if (out / MANIFEST_FILE).exists() else None


def _record(path: Path) -> FileRecord:
    flush(path)
    return {"size": path.stat().st_size, "sha256": checksum(path)}


def _check_destination(out: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise UlimiError(f"{out} is a file. Give --out a new or empty folder.")
    for path in map(Path, inputs):
        # Both where the input is named and where its links lead.
        places = (
            (path.parent.resolve() / path.name, path.resolve()) if path.is_symlink() else (path.resolve(),)
        )
        if any(
            folder.exists() and folder.samefile(out) for place in places for folder in (place, *place.parents)
        ):
            raise UlimiError(f"{out} holds the input {path}, which must stay as it is. Choose another --out.")
    names = {path.name for path in out.iterdir()} - _LITTER
    if names and not _existing(out) and WORK_FOLDER not in names:
        raise UlimiError(
            f"{out} holds files that Ulimi did not write, such as {min(names)}. Choose an empty or new --out."
        )


def _protect_strangers(workspace: Workspace, new_files: Iterable[str]) -> None:
    """Refuses to publish over anything that the old output does not list."""
    out, existing = workspace.out, _existing(workspace.out)
    replaced = {out / name for name in (existing.files if existing else ()) if workspace.holds(name)}
    for name in new_files:
        parents = [out / folder for folder in Path(name).parents[:-1]]
        in_the_way = [path for path in parents if path.is_symlink() or path.is_file()]
        for path in [*in_the_way, out / name]:
            if os.path.lexists(path) and path not in replaced:
                raise UlimiError(
                    f"{path} is in the way, and Ulimi did not write it. Move it, then run the command again."
                )


def _explain(earlier: dict[str, Any], asked: dict[str, Any]) -> str:
    if earlier["kind"] != asked["kind"]:
        return f"its kind is '{earlier['kind']}', not '{asked['kind']}'"
    return "; ".join(_differences("", earlier["request"], asked["request"]))


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = key if name in ("", "settings") else f"{name}.{key}"
            yield from _differences(inner, old.get(key, ...), new.get(key, ...))
    elif FINGERPRINT_PREFIX in f"{old}{new}":
        yield f"the text has changed ({name})"
    else:
        old, new = (
            "not set" if value in (None, ...) else json.dumps(value, ensure_ascii=False)
            for value in (old, new)
        )
        yield f"{name} was {old} and is now {new}"
