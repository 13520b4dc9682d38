"""Decides which conversations are in memory and at work. The store alone knows which have work, and holds the rest."""

import asyncio
from contextlib import suppress

import structlog

from gateway.conversation import links
from gateway.conversation.inputs import FROM_PLATFORM
from gateway.conversation.worker import Worker
from gateway.places import Place
from gateway.services import Services
from gateway.store import Input, StoreUnavailable

IDLE_SECONDS = 1800.0
_SCAN_EVERY, _TIDY_EVERY = 1.0, 60.0
log = structlog.get_logger()


class Overloaded(StoreUnavailable):
    """The message was not stored, so that the platform sends it again."""


class Scheduler:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._limits = services.config.settings.limits
        #: The least recently used first.
        self._workers: dict[str, Worker] = {}
        #: Those that are loading, reading or in a turn.
        self.at_work: set[Worker] = set()
        #: Channels on which this node cannot send, since another holds their socket.
        self.elsewhere: set[str] = set()
        self.backlog = 0
        #: Channels that have work in the store and are no longer configured.
        self._orphaned: set[str] = set()
        #: Some conversation was left waiting in the store for lack of room.
        self._passed_over = False
        self._scan_wanted = asyncio.Event()
        self._to_release: set[str] = set()
        services.store.on_input = self._take_up

    @property
    def quiet(self) -> bool:
        return (self._services.draining or not self._passed_over) and all(w.quiet for w in self._workers.values())

    async def deliver(self, conversation: str, key: str, body: str, *, urgent: bool = True) -> None:
        """Put an input into an inbox, once for each key. If this is cancelled half-way, the next scan finds it.

        Only a customer's message is not `urgent`. It waits for a place, and past the backlog's limit it is refused.
        """
        if not urgent and self.backlog >= self._limits.backlog:
            raise Overloaded(f"{self._limits.backlog} messages are waiting already")
        jumps_queue = urgent and (self._passed_over or self._is_full())
        now = self._services.clock.now()
        if pending := await self._services.store.accept(conversation, key, body, now, urgent=jumps_queue):
            self._take_up(conversation, pending, urgent=urgent)

    def forget(self, worker: Worker) -> None:
        self.at_work.discard(worker)
        if self._workers.get(worker.key) is worker:
            del self._workers[worker.key]
            if self._services.store.shared:
                self._to_release.add(worker.key)

    def left_work(self, worker: Worker) -> None:
        self.at_work.discard(worker)
        has_room_for_many = len(self.at_work) <= self._limits.at_work * 3 // 4
        if self._passed_over and has_room_for_many:
            self._scan_wanted.set()

    async def scan(self) -> None:
        """Take up what a restart or a dead node left behind, what had to wait, and what a timer has made due."""
        store, began = self._services.store, self._services.clock.now()
        await self._release()
        busy = sum(not worker.idle for worker in self._workers.values())
        self.backlog, due = await store.backlog(), await store.due(began, busy + self._limits.at_work + 1)
        self._passed_over = False
        for key in due:
            if (worker := self._workers.get(key)) and worker.idle:
                worker.poke()
                if worker.idle and worker.active_at < began:  # the store knows of work that the worker does not
                    self.forget(worker)
            elif worker and worker.quiet and store.shared:
                worker.catch_up()
            if key not in self._workers:
                is_urgent = self._is_full() and self._services.people.at(Place.of(key)) is not None
                self._start(key, may_wait=not is_urgent, is_full=self._is_full())

    async def keep_scanning(self) -> None:
        while True:
            tick = asyncio.create_task(self._services.clock.sleep(_SCAN_EVERY))
            waits = [tick, asyncio.create_task(self._scan_wanted.wait())]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()
            self._scan_wanted.clear()
            with suppress(StoreUnavailable):
                await self.scan()

    async def keep_tidying(self) -> None:
        while True:
            await self._services.clock.sleep(_TIDY_EVERY)
            now = self._services.clock.now()
            for number, worker in enumerate(list(self._workers.values())):
                if worker.idle and worker.active_at < now - IDLE_SECONDS:
                    self.forget(worker)
                elif worker.active_at < now - _TIDY_EVERY:
                    worker.pack()
                if number % 50 == 0:
                    await asyncio.sleep(0)
            with suppress(StoreUnavailable):
                await self._services.store.prune(now, now - links.KEPT_FOR)

    def give_up_channel(self, channel: str) -> None:
        self.elsewhere.add(channel)
        for worker in [worker for key, worker in self._workers.items() if key.startswith(f"{channel}:")]:
            worker.stop()
            self.forget(worker)

    async def drain(self, seconds: float) -> None:
        """Give the work in hand time to finish. The rest is in the store."""
        self._services.draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.quiet:  # noqa: ASYNC110 - once in a process's life
                    await asyncio.sleep(0.02)
        jobs = [job for worker in self._workers.values() for job in worker.stop()]
        await asyncio.gather(*jobs, return_exceptions=True)

    async def _release(self) -> None:
        """A claim that was kept by mistake would bar every other node for as long as this one lives."""
        keys, self._to_release = self._to_release - self._workers.keys(), set()

        async def release(key: str) -> None:
            try:
                if key not in self._workers:
                    await self._services.store.release(key)
            except StoreUnavailable:
                self._to_release.add(key)

        await asyncio.gather(*map(release, keys))

    def _take_up(self, key: str, pending: Input, *, urgent: bool | None = None) -> None:
        may_wait = pending.key.startswith(FROM_PLATFORM) if urgent is None else not urgent
        # While others wait, a newcomer goes behind them.
        is_full = self._passed_over or self._is_full()
        if worker := self._workers.pop(key, None):
            self._workers[key] = worker
            if may_wait and is_full and worker.idle:
                self.forget(worker)
                self._passed_over = True
            else:
                worker.add(pending)
        elif worker := self._start(key, may_wait=may_wait, is_full=is_full):
            worker.add(pending)

    def _is_full(self) -> bool:
        return len(self.at_work) >= self._limits.at_work

    def _start(self, key: str, *, may_wait: bool, is_full: bool) -> Worker | None:
        channel = key.partition(":")[0]
        if channel not in self._services.channels:
            if channel not in self._orphaned:
                self._orphaned.add(channel)
                log.error("channel.missing", channel=channel, effect="its work waits until it is configured again")
            return None
        if channel in self.elsewhere:
            return None
        if may_wait and (is_full or not self._make_room()):
            self._passed_over = True
            return None
        worker = self._workers[key] = Worker(key, self._services, self)
        return worker

    def _make_room(self) -> bool:
        """False if memory is full of conversations that wait to send. Those then leave their wait to the store."""
        if len(self._workers) >= self._limits.in_memory:
            idle = [worker for worker in self._workers.values() if worker.idle]
            a_tenth = self._limits.in_memory // 10 + 1
            for worker in idle[:a_tenth]:
                self.forget(worker)
        self._services.crowded = len(self._workers) >= self._limits.in_memory
        return not self._services.crowded
