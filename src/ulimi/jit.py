"""Numba compilation with this project's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk where a folder is writable."""

    def compile_lazily(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # Numba's way of saying that it has nowhere to write.
            return cast(Function, numba.njit(nogil=True, **options)(function))

    return compile_lazily
