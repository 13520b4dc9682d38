"""Decides which conversations are in memory. The store alone knows which have work."""

import asyncio
from contextlib import suppress

import structlog

from gateway.conversation import links
from gateway.conversation.worker import Worker
from gateway.services import Services
from gateway.store import StoreUnavailable

IDLE_SECONDS = 1800.0
_SCAN_EVERY, _TIDY_EVERY = 1.0, 300.0
log = structlog.get_logger()


class Scheduler:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._workers: dict[str, Worker] = {}
        self._orphaned: set[str] = set()

    @property
    def quiet(self) -> bool:
        return all(worker.quiet for worker in self._workers.values())

    async def deliver(self, conversation: str, key: str, body: str) -> None:
        """Put an input into an inbox, once for each key. If this is cancelled half-way, the next scan finds it."""
        pending = await self._services.store.accept(conversation, key, body, self._services.clock.now())
        if pending and (worker := self._worker(conversation)):
            worker.add(pending)

    def forget(self, worker: Worker) -> None:
        if self._workers.get(worker.key) is worker:
            del self._workers[worker.key]

    async def scan(self) -> None:
        """Take up what a restart left behind, and what a timer has made due."""
        began = self._services.clock.now()
        for key in await self._services.store.due(began):
            worker = self._workers.get(key)
            if worker and worker.idle:
                worker.poke()
                if worker.idle and worker.active_at < began:  # the store knows of work that the worker does not
                    self.forget(worker)
            self._worker(key)

    async def keep_scanning(self) -> None:
        while True:
            await self._services.clock.sleep(_SCAN_EVERY)
            with suppress(StoreUnavailable):
                await self.scan()

    async def keep_tidying(self) -> None:
        while True:
            await self._services.clock.sleep(_TIDY_EVERY)
            now = self._services.clock.now()
            for worker in list(self._workers.values()):
                if worker.idle and worker.active_at < now - IDLE_SECONDS:
                    self.forget(worker)
            with suppress(StoreUnavailable):
                await self._services.store.prune(now, now - links.KEPT_FOR)

    async def drain(self, seconds: float) -> None:
        """Give the work in hand time to finish. The rest is in the store."""
        self._services.draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.quiet:  # noqa: ASYNC110 - once in a process's life
                    await asyncio.sleep(0.02)
        jobs = [job for worker in self._workers.values() for job in worker.stop()]
        await asyncio.gather(*jobs, return_exceptions=True)

    def _worker(self, key: str) -> Worker | None:
        if worker := self._workers.get(key):
            return worker
        channel = key.partition(":")[0]
        if channel not in self._services.channels:
            if channel not in self._orphaned:
                self._orphaned.add(channel)
                log.error("channel.missing", channel=channel, effect="its work waits until it is configured again")
            return None
        worker = self._workers[key] = Worker(key, self._services, self)
        return worker
