"""Group commit: what arrives while one batch is on its way shares the next."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Batcher(Generic[T]):
    def __init__(self, carry_out: Callable[[list[T]], Awaitable[list[Any]]]) -> None:
        """`carry_out` gives a result for each job, in order. An exception is raised to that job's caller."""
        self._carry_out = carry_out
        self._waiting: list[tuple[T, asyncio.Future[Any]]] = []
        self._flushing: asyncio.Task[None] | None = None

    def add(self, job: T) -> asyncio.Future[Any]:
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((job, done))
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return done

    async def finish(self) -> None:
        if self._flushing:
            await self._flushing

    async def _flush(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                results = await self._carry_out([job for job, _ in batch])
                for (_, done), result in zip(batch, results, strict=True):
                    if done.cancelled():
                        continue
                    if isinstance(result, Exception):
                        done.set_exception(result)
                    else:
                        done.set_result(result)
        finally:
            self._flushing = None
