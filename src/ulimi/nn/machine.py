"""Where training runs: the device, its fast number type, and the other processes under `torchrun`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numba
import torch
from torch import distributed

from ulimi.errors import UlimiError

Result = TypeVar("Result")
DTYPES = {"bf16": torch.bfloat16, "fp32": torch.float32}


def choose_device(name: str | None) -> torch.device:
    if name in (None, "auto"):
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise UlimiError(f"PyTorch cannot use the device '{name}' ({reason}). Try --device cpu.") from None


def fast_precision(device: torch.device) -> str:
    """bf16 only where the hardware multiplies it: emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # The second test also honours ONEDNN_MAX_CPU_ISA.
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        fast = native and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return "bf16" if fast else "fp32"


def nominal_flops(device: torch.device, precision: str) -> float:
    """A round figure for the useful operations a second that training gets. It only has to pick a size."""
    if device.type != "cpu":
        return 5e12 if device.type == "cuda" else 5e11
    wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    one_thread = 1.5e11 if precision == "bf16" else 8e10 if wide else 5.5e10
    return one_thread * torch.get_num_threads() ** 0.8  # Small matrices share out badly.


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """Give PyTorch and Numba the same number of threads. They take turns, so they do not compete."""
    before = torch.get_num_threads(), numba.get_num_threads()

    def use(for_torch: int, for_numba: int) -> None:
        numba.set_num_threads(min(for_numba, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
        torch.set_num_threads(for_torch)

    use(threads or before[0], threads or before[0])
    try:
        yield
    finally:
        use(*before)


@dataclass(frozen=True)
class Team:
    """The processes that train one model together. Only the leader reads the clock, checks dev and writes."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def ask_leader(self, work: Callable[[], Result]) -> Result:
        """Run `work` in the leader, and give every process its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.leads:
            try:
                outcome[0] = work()
            except (UlimiError, OSError) as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1]:
            raise outcome[1]
        return outcome[0]


@contextmanager
def joining_team(device: torch.device) -> Iterator[Team]:
    """Join the other processes if `torchrun` started any."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
