"""Opening a model folder of any kind."""

from importlib import import_module
from typing import Any

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.text import StrPath

_PACKAGES = {
    "translator": "mt",
    "segmenter": "segment",
    "language model": "lm",
    "vectors": "embed",
    "classifier": "classify",
}


def load(path: StrPath, **options: Any) -> Any:
    """The model in a folder, of whatever kind. `options`, such as `device`, go to that kind's own `load`."""
    kind = store.read_manifest(path, verify=()).kind
    if kind not in _PACKAGES:
        raise UlimiError(
            f"{path} is of kind '{kind}', which is not a model. Give a folder that `train` wrote."
        )
    return import_module(f"ulimi.{_PACKAGES[kind]}").load(path, **options)


def info(path: StrPath) -> dict[str, Any]:
    """What a folder holds, its settings and its scores. Every file is checked against its checksum."""
    manifest = store.read_manifest(path)
    return {
        "kind": manifest.kind,
        "format": manifest.format,
        "languages": manifest.languages,
        "scores": manifest.scores,
        "details": manifest.details,
        "settings": manifest.settings,
        "data": manifest.data,
    }
