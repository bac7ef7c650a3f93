"""Other people's models behind Ulimi's interfaces. Its libraries are the extra `pretrained`."""

import re
from importlib.util import find_spec
from pathlib import Path

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.store.files import checksum
from ulimi.text import StrPath

FOLDER = "transformers"  # Inside a fine-tuned model, and the kind of its export.
CONFIG_FILE = "config.json"


def require_extra(model: StrPath) -> None:
    if missing := [name for name in ("transformers", "tokenizers", "peft") if not find_spec(name)]:
        cause = (
            "is a pretrained model, so"
            if Path(model).exists()
            else "is no folder here. As a name on the hub,"
        )
        raise UlimiError(
            f"{model} {cause} it needs {missing[0]}, which is not installed. "
            'In Ulimi\'s source folder, run: pip install ".[pretrained]"'
        )


def is_base(model: StrPath) -> bool:
    """Whether this is a transformers folder or a name on the hub, and not a model of Ulimi's or a slip."""
    path = Path(model)
    named = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", path.as_posix()) and not path.parent.exists()
    ours = (path / store.MANIFEST_FILE).exists() and store.read_manifest(path, verify=()).kind != FOLDER
    return bool(named) or ((path / CONFIG_FILE).is_file() and not ours)


def name(base: StrPath) -> str:
    return Path(base).as_posix()


def identity(base: StrPath) -> str:
    """A folder's contents, or a name on the hub."""
    if not Path(base).is_dir():
        return name(base)
    return store.fingerprint(checksum(path) for path in sorted(Path(base).iterdir()) if path.is_file())
