"""The Redis store, for one server or a Cluster. Each operation is one script on one shard; see redis.lua."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from itertools import chain
from typing import Any, Self

import msgspec

from gateway import ids
from gateway.store import redis_parts
from gateway.store.protocol import (
    Commit,
    Conflict,
    Entry,
    Input,
    Loaded,
    Page,
    Part,
    StoredConversation,
    StoredEntry,
    StoredFile,
    StoredKey,
    StoreUnavailable,
    page_bounds,
)
from gateway.store.redis_link import SHARDS, Link, shard_of
from gateway.store.redis_node import Node

#: What a script answers while this node's lease has run out.
_LAPSED = -1
_decode_input = msgspec.json.Decoder(Input).decode


class RedisStore:
    shared = True

    def __init__(self, link: Link) -> None:
        self.on_input: Callable[[str, Input], None] = lambda conversation, pending: None
        self._link = link
        self._node = Node(link, lambda conversation, pending: self.on_input(conversation, pending))
        #: The term of this node's lease in which each claim was last confirmed.
        self._claims: dict[str, int] = {}

    @classmethod
    async def open(cls, url: str, *, serving: bool = True) -> Self:
        self = cls(await Link.open(url, ids.short_id()))
        if serving:
            await self._node.join()
        return self

    @property
    def nodes(self) -> int:
        return self._node.count

    async def accept(self, conversation: str, key: str, body: str, now: float, *, urgent: bool = False) -> Input | None:
        position = await self._run("accept", conversation, key, body, repr(now), urgent)
        return Input(position, key, body) if position else None

    async def claim(self, conversation: str) -> bool:
        return await self._confirmed("claim", conversation)

    async def holds(self, conversation: str) -> bool:
        is_sure = self._node.is_surely_alive and self._claims.get(conversation) == self._node.term
        return is_sure or await self._confirmed("holds", conversation)

    async def release(self, conversation: str) -> None:
        self._claims.pop(conversation, None)
        await self._run("release", conversation)

    async def inputs(self, conversation: str) -> list[Input]:
        return sorted(map(_decode_input, await self._run("inputs", conversation)))

    async def backlog(self) -> int:
        return self._node.backlog

    async def load(self, conversation: str, *, use_snapshot: bool = True) -> Loaded:
        snapshot, seq, events, inputs, position = await self._run("load", conversation, use_snapshot)
        bodies = [body.decode() for body in events]
        return Loaded(
            snapshot.decode() or None, bodies, int(seq) + len(bodies), sorted(map(_decode_input, inputs)), int(position)
        )

    async def commit(self, commit: Commit) -> None:
        # Entries live on other shards, so they go first; and not at all from a node that has lost its claim.
        if not await self.holds(commit.conversation):
            raise Conflict
        await self._put_all(commit.entries)
        changes = (commit.version, commit.events, commit.consumed, _text(commit.wake_at), commit.snapshot)
        if not _unless_lapsed(await self._run("commit", commit.conversation, *changes, commit.rewrites)):
            raise Conflict

    async def due(self, now: float, limit: int = 1000) -> list[str]:
        # Room for other nodes' conversations, and for shards that hold more than their share.
        each = 2 * limit * self.nodes // len(SHARDS) + 16
        answers = await self._on_every_shard("due", repr(now), each)
        timers, waiting = (_oldest(by_shard, limit) for by_shard in zip(*answers, strict=True))
        return list(dict.fromkeys([*timers, *waiting]))

    async def get(self, key: str) -> str | None:
        value = await self._link.send("HGET", shard_of(key) + "entries", key)
        return None if value is None else str(value, "utf-8")

    async def put(self, entry: Entry) -> None:
        await self._put_all([entry])

    async def swap(self, entry: Entry, expected: str | None) -> bool:
        return bool(await self._link.run(shard_of(entry.key), "swap", _wire(entry), expected))

    async def page(self, prefix: str, after: str = "", limit: int = 100, *, descending: bool = False) -> Page:
        bounds = page_bounds(prefix, after, descending=descending)
        rows = sorted(chain(*await self._on_every_shard("page", *bounds, limit, descending)), reverse=descending)
        return [(key.decode(), value.decode()) for key, value in rows[:limit]]

    async def put_file(self, key: str, data: bytes | None) -> None:
        await self._link.run(shard_of(key), "put_file", key, data=data)

    async def get_file(self, key: str) -> bytes | None:
        data: bytes | None = await self._link.send("GET", f"{shard_of(key)}file:{key}")
        return data

    async def prune(self, now: float, seen_before: float) -> None:
        for shard in SHARDS:
            looked_at, skip = True, 0
            while looked_at:
                looked_at, kept = await self._link.run(shard, "prune_seen", repr(seen_before), skip)
                skip += kept
            await self._prune_entries(shard, now)

    async def conversations(self, prefix: str) -> AsyncIterator[str]:
        async for keys in redis_parts.conversations(self._link, prefix):
            for key in keys:
                yield key

    def entries(self, prefix: str) -> AsyncIterator[Entry]:
        return redis_parts.entries(self._link, prefix)

    def dump(self) -> AsyncGenerator[Part, None]:
        return redis_parts.dump(self._link)

    async def adopt(self, parts: Sequence[Part]) -> None:
        await asyncio.gather(
            self._put_all([part.entry for part in parts if isinstance(part, StoredEntry)]),
            *(self.put_file(part.key, part.data) for part in parts if isinstance(part, StoredFile)),
            *(redis_parts.adopt(self._link, p) for p in parts if isinstance(p, StoredConversation | StoredKey)),
        )

    async def scrub(self, *, thorough: bool = False) -> None:
        """Redis rewrites its append-only file when it sees fit."""

    async def close(self) -> None:
        await self._node.leave()
        await self._link.close()

    async def _prune_entries(self, shard: str, now: float) -> None:
        skip = 0
        while expired := await self._link.run(shard, "expired", repr(now), skip):
            rows = [(key.decode(), keeper.decode()) for key, keeper in expired]
            timers = await asyncio.gather(*(self._link.send("ZSCORE", shard_of(by) + "timers", by) for _, by in rows))
            gone = [key for (key, _), timer in zip(rows, timers, strict=True) if timer is None]
            await self._link.run(shard, "expire", repr(now), gone)
            skip += len(rows) - len(gone)

    async def _put_all(self, entries: Sequence[Entry]) -> None:
        latest = {entry.key: entry for entry in entries}
        puts = [self._link.run(shard_of(key), "put", _wire(entry)) for key, entry in latest.items()]
        if len(puts) == 1:
            await puts[0]
        elif puts:
            await asyncio.gather(*puts)

    async def _confirmed(self, operation: str, conversation: str) -> bool:
        term = self._node.term
        if (answer := await self._run(operation, conversation)) == _LAPSED:
            await self._node.beat()
            term, answer = self._node.term, await self._run(operation, conversation)
        if _unless_lapsed(answer):
            self._claims[conversation] = term
        else:
            self._claims.pop(conversation, None)
        return bool(answer)

    async def _run(self, operation: str, conversation: str, *arguments: Any) -> Any:
        return await self._link.run(shard_of(conversation), operation, conversation, *arguments)

    async def _on_every_shard(self, operation: str, *arguments: Any) -> list[Any]:
        return await asyncio.gather(*(self._link.run(shard, operation, *arguments) for shard in SHARDS))


def _oldest(by_shard: Sequence[list[tuple[bytes, bytes]]], limit: int) -> list[str]:
    rows = sorted((float(score), name) for score, name in chain(*by_shard))
    return [name.decode() for _, name in rows[:limit]]


def _unless_lapsed(answer: int) -> int:
    if answer == _LAPSED:
        raise StoreUnavailable("Redis: this node's lease has lapsed")
    return answer


def _text(number: float | None) -> str | None:
    return None if number is None else repr(number)


def _wire(entry: Entry) -> tuple[str, str | None, str | None, str | None]:
    return entry.key, entry.value, _text(entry.expires_at), entry.conversation
