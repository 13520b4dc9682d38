"""Reads a whole Redis store as parts, and writes parts into one. Each conversation is read at one moment."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator

import msgspec

from gateway.store.protocol import Entry, Input, Part, StoredConversation, StoredEntry, StoredFile, StoredKey
from gateway.store.redis_link import SHARDS, Link, shard_of


async def conversations(link: Link, prefix: str) -> AsyncIterator[list[str]]:
    for shard in SHARDS:
        known: set[str] = set()  # a scan may give one twice
        async for rows in _scan(link, "HSCAN", shard + "positions", prefix):
            yield [key for key in rows if key not in known]
            known.update(rows)


async def entries(link: Link, prefix: str) -> AsyncIterator[Entry]:
    for shard in SHARDS:
        async for rows in _scan(link, "HSCAN", shard + "entries", prefix):
            for (key, value), (at, keeper) in zip(rows.items(), await link.run(shard, "lives", *rows), strict=True):
                yield Entry(key, value, float(at) if at else None, keeper.decode() if keeper else None)


async def dump(link: Link) -> AsyncGenerator[Part, None]:
    # Dedupe keys come first: one that was newer than its conversation would keep a lost message out for good.
    for shard in SHARDS:
        async for rows in _scan(link, "ZSCAN", shard + "seen"):
            for member, at in rows.items():
                conversation, _, key = member.partition("\n")
                yield StoredKey(conversation, key, float(at))
    async for keys in conversations(link, ""):
        for part in await asyncio.gather(*(_conversation(link, key) for key in keys)):
            yield part
    async for entry in entries(link, ""):
        yield StoredEntry(entry)
    for shard in SHARDS:
        async for rows in _scan(link, "ZSCAN", shard + "files"):
            for key in rows:
                if (data := await link.send("GET", f"{shard}file:{key}")) is not None:
                    yield StoredFile(key, data)


async def adopt(link: Link, part: StoredConversation | StoredKey) -> None:
    shard = shard_of(part.conversation)
    if isinstance(part, StoredKey):
        await link.send("ZADD", shard + "seen", repr(part.at), f"{part.conversation}\n{part.key}")
    else:
        wake_at = None if part.wake_at is None else repr(part.wake_at)
        await link.run(shard, "adopt", part.conversation, part.events, part.inputs, wake_at)


async def _conversation(link: Link, key: str) -> StoredConversation:
    events, stored, wake_at = await link.run(shard_of(key), "export", key)
    inputs = [(each.key, each.body) for each in sorted(msgspec.json.decode(row, type=Input) for row in stored)]
    return StoredConversation(key, [body.decode() for body in events], inputs, float(wake_at) if wake_at else None)


async def _scan(link: Link, command: str, key: str, prefix: str = "") -> AsyncIterator[dict[str, str]]:
    pattern, cursor = re.sub(r"[\\*?\[\]]", r"\\\g<0>", prefix) + "*", None
    while cursor != b"0":
        cursor, flat = await link.send(command, key, cursor or 0, "MATCH", pattern, "COUNT", 200)
        if flat:
            yield {name.decode(): value.decode() for name, value in zip(flat[::2], flat[1::2], strict=True)}
