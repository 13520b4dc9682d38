"""One conversation in memory: events are staged, which changes the state at once, and then committed together."""

import asyncio
import itertools
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import msgspec
import structlog

from agents.agent_settings import AgentSettings
from agents.events import File, Heard, TaskEvent, TaskStarted
from agents.journal import Sender
from gateway import ids
from gateway.backoff import backoff
from gateway.conversation import events, links
from gateway.conversation.decoding import decode
from gateway.conversation.inputs import Post
from gateway.conversation.state import SNAPSHOT_FORMAT, State
from gateway.conversation.voices import Voice
from gateway.people import Person
from gateway.phrases import Phrases, phrases_in
from gateway.places import API, Place
from gateway.retention import ages
from gateway.services import Services
from gateway.store import Commit, Conflict, Entry, Input, StoreUnavailable
from gateway.tracing import index

#: Bytes of events between snapshots, or the last snapshot's size if that is more. So storage stays linear.
_SNAPSHOT_EVERY = 32_768
_encode = msgspec.json.Encoder().encode
_decode_snapshot = msgspec.json.Decoder(tuple[int, State]).decode
log = structlog.get_logger()


class Conversation:
    def __init__(self, key: str, services: Services) -> None:
        self.key = key
        self.place = Place.of(key)
        self.services = services
        self.channel = services.channels[self.place.channel]
        self.phrases = self._phrases_of(self.person.teams) if self.person else services.phrases
        self.state = State()
        self._packed = b""
        #: How many events there are, and how many of them are on disk.
        self.version = self.committed = 0
        #: The highest position of its inputs when it was loaded, in a shared store.
        self.last_position = 0
        #: Something that others wait for is staged.
        self.urgent = False
        #: The state no longer follows from the log. Nothing more of it may be stored.
        self.broken = False
        #: Called when there may be new work.
        self.on_change: Callable[[], None] = lambda: None
        #: When the message arrived that the agent has yet to answer.
        self.unanswered_since = 0.0
        self._cause = 0
        self._events: list[str] = []
        self._consumed: list[int] = []
        self._entries: list[Entry] = []
        self._rewrites: list[tuple[int, str]] = []
        self._until_snapshot = _SNAPSHOT_EVERY
        self._committing = asyncio.Lock()

    @classmethod
    async def load(cls, key: str, services: Services) -> tuple[Self, list[Input]]:
        self = cls(key, services)
        loaded = await services.store.load(key)
        if loaded.snapshot and not self._restore(loaded.snapshot):
            loaded = await services.store.load(key, use_snapshot=False)
        for seq, body in enumerate(loaded.events, loaded.version - len(loaded.events) + 1):
            at, _, event = decode(body)
            self.state.apply(event, seq, at)
            self._until_snapshot -= len(body)
            if seq % 1000 == 0:
                await asyncio.sleep(0)
        self.version = self.committed = loaded.version
        self.last_position = loaded.last_position
        return self, loaded.inputs

    def pack(self) -> None:
        """Shrink an idle conversation's state in memory, until it is next used."""
        if "state" in self.__dict__:
            self._packed = zlib.compress(_encode((SNAPSHOT_FORMAT, self.__dict__.pop("state"))), 1)

    @cached_property
    def state(self) -> State:
        """Runs only after `pack`, which removes the attribute that hides it."""
        packed, self._packed = self._packed, b""
        return _decode_snapshot(zlib.decompress(packed))[1]

    async def history(self) -> list[events.Record]:
        """Every committed event."""
        loaded = await self.services.store.load(self.key, use_snapshot=False)
        return await asyncio.to_thread(list, map(decode, loaded.events))

    @property
    def person(self) -> Person | None:
        """The listed person whose address this is."""
        return self.services.people.at(self.place)

    @property
    def user(self) -> str:
        return self.state.sender.user if self.state.sender else self.place.user

    @property
    def reply_context(self) -> dict[str, str]:
        """What the channel needs to answer the latest message."""
        return self.state.sender.context if self.state.sender else {}

    @property
    def verified(self) -> bool:
        return self.channel.verifies_senders

    @property
    def agent_name(self) -> str:
        """The channel's own agent, or the candidate that a canary has given this conversation."""
        assigned, rollout = self.state.assigned, self.services.rollouts.get(self.own_agent)
        return assigned.agent if assigned and rollout and rollout.honours(assigned.version) else self.own_agent

    @cached_property
    def own_agent(self) -> str:
        config = self.services.config
        if self.place.channel == API:
            named = self.place.thread.rpartition("/")[0]
            return named if named in config.settings.agents else next(iter(config.settings.agents))
        return config.agent_name(self.place.channel)

    @property
    def agent(self) -> AgentSettings:
        return self.services.config.settings.agents[self.agent_name]

    @property
    def sender(self) -> Sender:
        place, config = self.place, self.services.config
        has_lookup = config.settings.customers and config.settings.customers.lookup
        customer = self.state.customer or ("" if has_lookup else place.address)
        in_group = bool(place.chat) and not (self.person and place.group in config.staff_groups)
        return Sender(self.user, place.address, customer, in_group, self.verified, place.channel)

    @property
    def acts_on_moods(self) -> bool:
        return not self.services.config.settings.frustration.shadow

    @property
    def is_upset(self) -> bool:
        moods, threshold = self.state.agent.moods, self.services.config.settings.frustration.threshold
        return bool(moods) and moods[-1][1] > threshold and self.acts_on_moods

    @property
    def staff_phrases(self) -> Phrases:
        """In the language of the team that has this conversation's ticket."""
        return self._phrases_of([self.state.ticket.team] if self.state.ticket else [])

    def _phrases_of(self, teams: list[str]) -> Phrases:
        settings = self.services.config.settings
        locales = (settings.teams[team].locale for team in teams if team in settings.teams)
        return phrases_in(next(filter(None, locales), settings.locale))

    @property
    def dirty(self) -> bool:
        return bool(self._events)

    def record(self, event: events.Event) -> None:
        at = round(self.services.clock.now(), 3)
        if self.version == self.state.emptied_at:
            self.put(ages.entry(ages.TEXT, at, self.key))
        self._events.append(_encode((at, self._cause_of(event), event)).decode())
        self.version = self._cause = self.version + 1
        self.state.apply(event, self.version, at)
        for observe in self.services.observers:
            observe(self, event)
        if type(event) in index.INDEXED:
            self._entries += index.entries(self.key, event, at)

    def rewrite(self, bodies: dict[int, str]) -> None:
        """Replace earlier events, by their number, and the snapshot with them."""
        self._rewrites += bodies.items()
        self._until_snapshot = 0

    def count(self, name: str, label: str = "", amount: float = 1) -> None:
        self.services.counts.add(self.agent_name, name, label, amount)

    def taking(self, pending: Input) -> None:
        """What is recorded next is caused by this input, and is committed with its removal from the inbox."""
        self._cause = 0
        self._consumed.append(pending.position)

    def put(self, entry: Entry) -> None:
        self._entries.append(entry)

    def send(self, text: str, voice: Voice, files: Sequence[File] = (), **details: Any) -> None:
        if not files:
            self._queue(text, voice, **details)
        elif self.channel.files == "attached":
            self._queue(text or files[0].name, voice, files=tuple(files), **details)
        elif self.channel.files == "none":
            named = (self.phrases("file_missing", name=file.name) for file in files)
            self._queue("\n".join([text, *named]).strip(), voice, **details)
        else:
            if text:
                self._queue(text, voice, **details)
            for file in files:
                self._queue("", voice, files=(file,), **details | {"optional": voice != "staff"})

    def _queue(self, text: str, voice: Voice, **details: Any) -> None:
        message = events.Queued(ids.new_id(), text, voice, **details)
        self.record(message)
        self.put(links.entry(self.key, message, self.services.clock.now()))
        self._hurry()

    def tell(self, phrase: str, task: str = "", /, **values: object) -> None:
        """Say one of the gateway's own sentences to the user."""
        self.send(self.phrases(phrase, **values), "notice", task=task)

    def post(self, to: str, post: Post) -> None:
        self.record(events.Posted(ids.new_id(), to, post))
        self._hurry()

    async def commit(self) -> None:
        """Return once all that is staged is on disk. While the store is down, that is a wait."""
        async with self._committing:
            if self.broken:
                raise Conflict
            if not self._events:
                return
            commit = self._take_staged()
            try:
                await self._store(commit)
            except BaseException:
                self.broken = True
                raise
            self.committed += len(commit.events)
        self.on_change()

    async def _store(self, commit: Commit) -> None:
        for attempt in itertools.count():
            try:
                await self.services.store.commit(commit)
                return
            except StoreUnavailable as error:
                log.warning("store.unavailable", reason=str(error))
                await self.services.clock.sleep(backoff(attempt, longest=5))

    def _take_staged(self) -> Commit:
        snapshot = None
        size = sum(map(len, self._events))
        self._until_snapshot -= size
        self.count("state_bytes", "", size)
        if self._until_snapshot <= 0:
            snapshot = _encode((SNAPSHOT_FORMAT, self.state)).decode()
            self._until_snapshot = max(_SNAPSHOT_EVERY, len(snapshot))
        commit = Commit(
            conversation=self.key,
            version=self.committed,
            events=self._events,
            consumed=self._consumed,
            wake_at=self.state.wake_at(),
            snapshot=snapshot,
            entries=self._entries,
            rewrites=self._rewrites,
        )
        self._events, self._consumed, self._entries, self._rewrites = [], [], [], []
        self.urgent = False
        return commit

    def _restore(self, snapshot: str) -> bool:
        with suppress(msgspec.ValidationError):
            stored_format, state = _decode_snapshot(snapshot)
            if stored_format == SNAPSHOT_FORMAT:
                self.state, self._until_snapshot = state, max(_SNAPSHOT_EVERY, len(snapshot))
                return True
        return False

    def _hurry(self) -> None:
        if not self.urgent:
            self.urgent = True
            asyncio.get_running_loop().call_soon(self.on_change)

    def _cause_of(self, event: events.Event) -> int:
        agent = self.state.agent
        if isinstance(event, TaskStarted):
            return agent.unread_seq
        if isinstance(event, events.OutboxEvent) and event.id in self.state.outbox.queue:
            return self.state.outbox.queue[event.id].seq
        if isinstance(event, TaskEvent | events.Queued) and event.task in agent.tasks:
            return agent.tasks[event.task].seq
        return 0 if isinstance(event, Heard) else self._cause
