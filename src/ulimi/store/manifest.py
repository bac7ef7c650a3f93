"""`model.json`: what a folder holds, and the proof that it is whole."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PureWindowsPath
from typing import Any, TypedDict

from ulimi.errors import UlimiError
from ulimi.store.files import atomic_write, checksum, fingerprint

FORMAT = 1
MANIFEST_FILE = "model.json"
LOG_FILE = "log.jsonl"
CARD_FILE = "README.md"
WORK_FOLDER = ".ulimi"

_REPAIR = "Copy the folder again, or make it again with --overwrite."


class FileRecord(TypedDict):
    size: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    kind: str
    languages: dict[str, Any]
    settings: dict[str, Any]  # As used, with the automatic choices.
    request: dict[str, Any]  # The data's fingerprints, and the settings as asked.
    scores: dict[str, Any]
    details: dict[str, Any]
    files: dict[str, FileRecord]
    format: int = FORMAT

    @property
    def identity(self) -> str:
        """Changes if anything in the folder does, and not if the folder is moved."""
        return _seal(self)

    @property
    def data(self) -> Any:
        """The fingerprints of the data, which a request keeps under `data`."""
        return self.request.get("data", {})


def plain(values: Mapping[str, Any] | None) -> dict[str, Any]:
    """The values as they will read back from JSON: tuples as lists, paths as text, NaN as None."""

    def convert(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else os.fspath(value)

    return json.loads(json.dumps(dict(values or {}), default=convert), parse_constant=lambda _: None)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    content = {"ulimi_format": manifest.format, **asdict(manifest), "checksum": _seal(manifest)}
    del content["format"]
    with atomic_write(folder / MANIFEST_FILE) as file:
        file.write(json.dumps(content, ensure_ascii=False, indent=2).encode() + b"\n")


def read_manifest(
    folder: str | os.PathLike[str], kind: str | None = None, *, verify: Iterable[str] | None = None
) -> Manifest:
    """The manifest of a finished, undamaged folder.

    `verify` names the files or subfolders to check. The default is all but the card, which people edit.
    """
    folder = Path(folder)
    if not (folder / MANIFEST_FILE).is_file():
        raise UlimiError(_why_no_manifest(folder))
    manifest, intact = parse_manifest(folder / MANIFEST_FILE)
    if not intact:
        raise UlimiError(f"{folder / MANIFEST_FILE} has been edited. {_REPAIR}")
    if kind is not None and manifest.kind != kind:
        raise UlimiError(f"{folder} is of kind '{manifest.kind}'. Give a folder of kind '{kind}'.")
    wanted = tuple(f"{name}/" for name in (manifest.files.keys() - {CARD_FILE} if verify is None else verify))
    for name, record in manifest.files.items():
        if f"{name}/".startswith(wanted) and (fault := _fault(folder / name, record)):
            raise UlimiError(f"{folder / name} {fault}. {_REPAIR}")
    return manifest


def parse_manifest(path: Path) -> tuple[Manifest, bool]:
    """The manifest in a file, and whether it is still as it was written."""
    try:
        content = json.loads(path.read_bytes())
        version = content["ulimi_format"]
        if version > FORMAT:
            raise UlimiError(
                f"{path.parent} is in format {version}, and this Ulimi reads up to format {FORMAT}. "
                "Upgrade Ulimi to open it."
            )
        content["format"] = version
        manifest = Manifest(**{field.name: content[field.name] for field in fields(Manifest)})
        # --overwrite deletes the files listed here, and folders come from other people.
        if all(map(_stays_inside, manifest.files)):
            return manifest, content["checksum"] == _seal(manifest)
    except (ValueError, KeyError, TypeError):
        pass
    raise UlimiError(f"{path} is damaged, or Ulimi did not write it. Copy it again, or give another folder.")


def _seal(manifest: Manifest) -> str:
    return fingerprint([json.dumps(asdict(manifest), sort_keys=True)])


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both systems' separators and roots.
    return bool(path.parts) and not path.root and ".." not in path.parts and not Path(name).drive


def _fault(path: Path, record: FileRecord) -> str | None:
    if not path.is_file():
        return "is missing"
    if (size := path.stat().st_size) != record["size"]:
        return f"has been cut short or edited: it has {size:,} bytes and should have {record['size']:,}"
    return None if checksum(path) == record["sha256"] else "has been edited or damaged"


def _why_no_manifest(folder: Path) -> str:
    if (folder / WORK_FOLDER).is_dir():
        return f"{folder} is unfinished. If the command that makes it has stopped, run it again to resume."
    if folder.is_dir():
        return f"{folder} is not a model: it has no {MANIFEST_FILE}. Give a folder that Ulimi wrote."
    if folder.exists():
        return f"{folder} is a file, not a model. Give the model's folder."
    return f"There is no model at {folder}. Check the path."
