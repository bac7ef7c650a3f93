"""Requests that arrive while a model is busy go through it together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

from fastapi import HTTPException

Result = TypeVar("Result")

BATCH_CHARACTERS = 20_000  # A batch takes no more requests after this, so that none waits long.
WAITING_CHARACTERS = 2_000_000


class _Request(NamedTuple):
    texts: Sequence[str]
    size: int
    answer: asyncio.Future[Any]


class Batcher(Generic[Result]):
    """`work` gives a result for each text, whatever the others are.

    A lone request never waits for company.
    """

    def __init__(
        self, work: Callable[[list[str]], Sequence[Result]], executor: Executor, at_once: int = 1
    ) -> None:
        self._work, self._executor, self._at_once = work, executor, at_once
        self._waiting: deque[_Request] = deque()
        self._waiting_size = self._running = 0
        self._tasks: set[asyncio.Task[None]] = set()

    async def __call__(self, texts: Sequence[str]) -> list[Result]:
        if self._waiting_size > WAITING_CHARACTERS:
            raise HTTPException(429, "Too much text is waiting for this model. Try again in a moment.")
        request = _Request(
            texts, sum(map(len, texts)) + len(texts), asyncio.get_running_loop().create_future()
        )
        self._waiting.append(request)
        self._waiting_size += request.size
        if self._running < self._at_once:
            self._running += 1
            task = asyncio.create_task(self._drain())
            self._tasks.add(task)  # The loop keeps only a weak reference.
            task.add_done_callback(self._tasks.discard)
        return await request.answer

    async def _drain(self) -> None:
        try:
            while self._waiting:
                batch, size = [], 0
                while self._waiting and size < BATCH_CHARACTERS:
                    batch.append(self._waiting.popleft())
                    size += batch[-1].size
                self._waiting_size -= size
                await self._answer(batch)
        finally:
            self._running -= 1

    async def _answer(self, batch: list[_Request]) -> None:
        texts = [one for request in batch for one in request.texts]
        try:
            results = iter(
                await asyncio.get_running_loop().run_in_executor(self._executor, self._work, texts)
            )
        except Exception as error:
            if len(batch) == 1 and not batch[0].answer.done():
                batch[0].answer.set_exception(error)
            for request in batch if len(batch) > 1 else ():  # One request's fault must not fail the others.
                await self._answer([request])
            return
        for request in batch:
            own = list(islice(results, len(request.texts)))
            if not request.answer.done():
                request.answer.set_result(own)
