"""NumPy arrays in a safetensors file, read by mapping it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

_TYPES = {"BOOL": "?", "U8": "u1", "I32": "<i4", "I64": "<i8", "U64": "<u8", "F32": "<f4"}


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    path.touch()
    mode = path.stat().st_mode
    try:
        safetensors.numpy.save_file({name: np.ascontiguousarray(one) for name, one in arrays.items()}, path)
    except safetensors.SafetensorError as error:
        raise OSError(f"{path.name}: {error}") from None
    path.chmod(mode)  # The library makes its files private, and model folders are shared.


def map_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """The library's own reader copies everything, and a query touches little of a large model."""
    # Copy-on-write, because Numba would compile every kernel again for read-only arrays.
    data = np.asarray(np.memmap(path, mode="c"))
    body = 8 + int.from_bytes(data[:8], "little")
    return {
        name: data[body:][slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(data[8:body].tobytes()).items()
    }
