"""Numba compilation with this project's options."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# Starting Numba takes half a second. The interpreter gets through this many items in a fraction of that.
_items_to_interpret = 30_000


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk where a folder is writable."""

    def compile_lazily(function: Function) -> Function:
        import numba

        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # Numba's way of saying that it has nowhere to write.
            return cast(Function, numba.njit(nogil=True, **options)(function))

    return compile_lazily


def lazy_kernel(items: str | None = None, **options: Any) -> Callable[[Function], Function]:
    """A `kernel` that imports Numba only when it is called. Other kernels cannot call it.

    If `items` names the argument that it loops over, a process's first few items are interpreted, so that a
    query of one line never starts Numba. Its body must then mean the same to NumPy as to Numba.
    """

    def defer(function: Function) -> Function:
        compiled = cache(lambda: kernel(**options)(function))
        place = None if items is None else function.__code__.co_varnames.index(items)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            if place is None or not _may_interpret(len(arguments[place])):
                return compiled()(*arguments)
            with np.errstate(over="ignore"):  # Hashes wrap round on purpose.
                return function(*arguments)

        return cast(Function, call)

    return defer


def _may_interpret(items: int) -> bool:
    global _items_to_interpret
    _items_to_interpret -= items
    return _items_to_interpret >= 0 and "numba" not in sys.modules


def stop_interpreting() -> None:
    """For a process that will last, and would sooner start Numba now than in the middle of a request."""
    global _items_to_interpret
    _items_to_interpret = -1


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], threads: int | None) -> list[Result]:
    """`work` on each item, by default on every core. Kernels release the interpreter's lock."""
    if len(items) < 2:
        return list(map(work, items))
    import numba

    with ThreadPoolExecutor(threads or numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        return list(pool.map(work, items))
