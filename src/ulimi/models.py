"""Opening a model folder of any kind."""

from typing import Any

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.text import StrPath


def load(path: StrPath, **options: Any) -> Any:
    """The model in a folder: a `Translator` (with `device`, `engine` or `threads`) or a `Segmenter`."""
    kind = store.read_manifest(path, verify=()).kind
    if kind == "translator":
        from ulimi import mt

        return mt.load(path, **options)
    if kind == "segmenter":
        from ulimi import segment

        return segment.load(path, **options)
    raise UlimiError(f"{path} is of kind '{kind}', which is not a model. Give a folder that `train` wrote.")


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
