"""What a person sees while a model trains."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ulimi.nn.schedule import State


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")


def describe(state: State, spent: float) -> str:
    seconds = state.seconds - state.first_step_ended
    left = f"{clock(seconds * (1 - spent) / spent)} left" if spent else "until dev stops improving"
    return f"step {state.step:,}, epoch {state.epochs:.1f}, {state.tokens_per_second:,.0f} tokens/s, {left}"


@contextmanager
def progress_bar(visible: bool) -> Iterator[Callable[[State, float], None]]:
    console = Console(stderr=True)
    columns = BarColumn(24), TextColumn("{task.description}")
    shown = visible and (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, refresh_per_second=2, disable=not shown) as bar:
        task = bar.add_task("starting (the first run compiles its kernels)", total=1.0)
        yield lambda state, spent: bar.update(task, completed=spent, description=describe(state, spent))
