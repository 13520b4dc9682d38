"""Keeps one conversation moving. Reading input, the agent's turn, sending and posting each run on their own."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Protocol

import msgspec
import structlog

from agents.events import TimerFired
from agents.thinking import Thinking
from gateway.approvals import chasing
from gateway.conversation import events, inputs, reception, recovery
from gateway.conversation.journal import ConversationJournal, Draining
from gateway.conversation.log import Conversation
from gateway.outbox.progress import Progress
from gateway.outbox.sender import Sender
from gateway.services import Services
from gateway.store import Conflict, Input, StoreUnavailable
from gateway.tickets import timers as ticket_timers

#: The jobs that count towards `limits.at_work`.
_WORK = {"load", "read", "turn"}
log = structlog.get_logger()


class Exchange(Protocol):
    at_work: set["Worker"]

    def left_work(self, worker: "Worker") -> None: ...

    async def deliver(self, conversation: str, key: str, body: str) -> None:
        """Put an input into an inbox, once for each key."""

    def forget(self, worker: "Worker") -> None:
        """Drop the worker. What it has not committed is still in the store, and is taken up from there."""


class Worker:
    _conversation: Conversation
    _sender: Sender

    def __init__(self, key: str, services: Services, exchange: Exchange) -> None:
        self.key = key
        self.active_at = services.clock.now()
        self._services = services
        self._exchange = exchange
        self._inbox: deque[Input] = deque()
        self._last_position = 0
        #: How many inputs at the front of the inbox a crash left behind, and whether it left the agent at work.
        self._left_behind = 0
        self._after_crash = False
        #: The store may hold inputs that never reached this inbox.
        self._missed_inputs = False
        #: A write was put off since the process is stopping, so no further turn starts.
        self._halted = False
        self._loaded = self._stopped = False
        self._thinking = Thinking()
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._start("load", self._load)

    @property
    def idle(self) -> bool:
        return not self._jobs

    @property
    def quiet(self) -> bool:
        """Idle, or only waiting for a platform to come back."""
        return self.idle or (self._jobs.keys() == {"send"} and self._sender.resting)

    def add(self, pending: Input) -> None:
        if not self._loaded:
            self._inbox.append(pending)
        elif self._services.store.shared and pending.position > self._last_position + 1:
            self.catch_up()  # it has overtaken another, or that one was missed
        elif pending.position > self._last_position:
            self._last_position = pending.position
            self._inbox.append(pending)
            self.poke()

    def catch_up(self) -> None:
        self._missed_inputs = True
        self.poke()

    def poke(self) -> None:
        """Start whatever has work and is not running."""
        if not self._loaded or self._stopped:
            return
        conversation, jobs = self._conversation, self._jobs
        state = conversation.state
        if self._missed_inputs:
            self._start("fetch", self._fetch)
        if self._inbox or state.deadline() <= self._services.clock.now():
            self._start("read", self._read)
        if "read" not in jobs and "turn" not in jobs and not self._halted and state.agent_has_work():
            self._start("turn", self._turn)
        # An input that has only started a turn is safe in the inbox, so its commit waits for the answer's.
        if conversation.dirty and (conversation.urgent or ("read" not in jobs and "turn" not in jobs)):
            self._start("commit", conversation.commit)
        if self._sender.has_work():
            self._start("send", self._sender.run)
        if state.posts and next(iter(state.posts.values()))[0] <= conversation.committed:
            self._start("post", self._post)

    def pack(self) -> None:
        if self._loaded and self.idle:
            self._conversation.pack()

    def stop(self) -> list[asyncio.Task[None]]:
        self._stopped = True
        if self._loaded:
            self._conversation.broken = True
        for job in self._jobs.values():
            job.cancel()
        return list(self._jobs.values())

    def _start(self, name: str, job: Callable[[], Awaitable[None]]) -> None:
        if name not in self._jobs:
            self._jobs[name] = asyncio.create_task(self._guarded(name, job))
            if name in _WORK:
                self._exchange.at_work.add(self)

    async def _guarded(self, name: str, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await job()
            del self._jobs[name]
            self.active_at = self._services.clock.now()
            self.poke()
            if name in _WORK and _WORK.isdisjoint(self._jobs):
                self._exchange.left_work(self)
        except Exception as error:
            self._jobs.pop(name, None)
            self.stop()
            self._exchange.forget(self)
            if not isinstance(error, Conflict | StoreUnavailable):  # last, since on a full disk this fails too
                log.exception("conversation.crashed", job=name, channel=self.key.partition(":")[0])

    async def _load(self) -> None:
        if not await self._services.store.claim(self.key):
            raise Conflict
        self._conversation, stored = await Conversation.load(self.key, self._services)
        self._conversation.on_change = self.poke
        self._sender = Sender(self._conversation)
        fresh = {pending.position: pending for pending in self._inbox}
        self._left_behind = max((n for n, old in enumerate(stored, 1) if old.position not in fresh), default=0)
        self._after_crash = self._left_behind > 0 or self._conversation.state.agent_has_work()
        self._inbox = deque(stored)
        self._last_position = max(self._conversation.last_position, stored[-1].position if stored else 0)
        self._loaded = True
        for pending in sorted(fresh.values()):  # those that were stored after the load
            self.add(pending)

    async def _fetch(self) -> None:
        self._missed_inputs = False
        for pending in await self._services.store.inputs(self.key):
            if pending.position > self._last_position:
                self._last_position = pending.position
                self._inbox.append(pending)

    async def _read(self) -> None:
        conversation = self._conversation
        while self._inbox:
            pending = self._inbox.popleft()
            if not self._left_behind:
                await self._take(pending)
                continue
            self._left_behind -= 1
            if recovery.keeps_crashing(conversation, pending.key):
                recovery.set_input_aside(conversation, pending)
            else:
                conversation.record(events.Retrying(pending.key))
                await conversation.commit()
                await self._take(pending)
        self._fire_timers()

    def _fire_timers(self) -> None:
        conversation = self._conversation
        chasing.chase(conversation)
        ticket_timers.look(conversation)
        for task, due_at in conversation.state.agent.timers().items():
            if due_at <= self._services.clock.now() and not conversation.state.silenced:
                conversation.record(TimerFired(task))

    async def _take(self, pending: Input) -> None:
        conversation, state = self._conversation, self._conversation.state
        body = inputs.decode(pending.body)
        if isinstance(body, inputs.Message) and (state.desk.open or body.inbound.echoes):
            await self._sender.settled()  # a reply can overtake the platform's answer to our send
        await reception.take(conversation, pending, body)
        task = self._thinking.task
        if task and (state.silenced or state.agent.is_overtaken(task)):
            self._thinking.interrupt()

    async def _turn(self) -> None:
        after_crash, self._after_crash = self._after_crash, False
        try:
            with self._services.around_turn(self._conversation), Progress(self._conversation) as progress:
                journal = ConversationJournal(self._conversation, progress, after_crash=after_crash)
                await self._services.agents[self._conversation.agent_name].run(journal, self._thinking)
        except Draining:
            self._halted = True

    async def _post(self) -> None:
        conversation = self._conversation
        ready = [posted for seq, posted in conversation.state.posts.values() if seq <= conversation.committed]

        async def deliver_in_order(to: str) -> None:
            for posted in ready:
                if posted.to == to:
                    await self._exchange.deliver(to, posted.id, msgspec.json.encode(posted.post).decode())

        targets = dict.fromkeys(posted.to for posted in ready)
        results = await asyncio.gather(*map(deliver_in_order, targets), return_exceptions=True)
        if not (error := next(filter(None, results), None)):
            conversation.record(events.PostsDelivered([posted.id for posted in ready]))
        elif isinstance(error, StoreUnavailable):
            await self._services.clock.sleep(1)
        else:
            raise error
