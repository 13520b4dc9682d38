"""This process among the nodes: its lease, and the inputs that others pass on to it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from redis import exceptions
from redis.asyncio import ConnectionPool, Redis, RedisCluster

from gateway.store.protocol import Input, StoreUnavailable
from gateway.store.redis_link import SHARDS, Link

#: Seconds. A dead node's conversations are free after this long.
LEASE, _BEAT_EVERY = 6.0, 1.5
_decode = msgspec.json.Decoder(tuple[str, Input]).decode


class Node:
    def __init__(self, link: Link, on_input: Callable[[str, Input], None]) -> None:
        self.count, self.backlog = 1, 0
        #: Rises whenever the lease has lapsed, after which any claim may have gone to another node.
        self.term = 0
        self._link = link
        self._on_input = on_input
        self._sure_until = 0.0
        self._jobs: list[asyncio.Task[None]] = []

    @property
    def is_surely_alive(self) -> bool:
        return time.monotonic() < self._sure_until

    async def join(self) -> None:
        await self.beat()
        self._jobs = [asyncio.create_task(self._keep_beating()), asyncio.create_task(self._keep_listening())]

    async def leave(self) -> None:
        """Others take over at once."""
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        with suppress(StoreUnavailable, TimeoutError):
            leaving = (self._link.send("HDEL", shard + "nodes", self._link.node) for shard in SHARDS)
            await asyncio.wait_for(asyncio.gather(*leaving), 1)

    async def beat(self) -> None:
        began = time.monotonic()
        beats = (self._link.run(shard, "beat", LEASE * 1000) for shard in SHARDS)
        answers = await asyncio.gather(*beats, return_exceptions=True)
        if any(isinstance(answer, BaseException) or answer[0] for answer in answers):
            self.term += 1
        if error := next((answer for answer in answers if isinstance(answer, BaseException)), None):
            raise error
        _, counts, backlogs = zip(*answers, strict=True)
        self.count, self.backlog, self._sure_until = max(counts), sum(backlogs), began + LEASE - _BEAT_EVERY

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_EVERY if self.is_surely_alive else 0.25)
            with suppress(StoreUnavailable):
                await self.beat()

    async def _keep_listening(self) -> None:
        """What is missed here is found by the next scan."""
        while True:
            with suppress(exceptions.RedisError, exceptions.RedisClusterException, OSError):
                async with self._subscriber() as client, client.pubsub(ignore_subscribe_messages=True) as messages:
                    await messages.subscribe(f"replyline:{self._link.node}")
                    while True:
                        if message := await messages.get_message(timeout=3):
                            self._on_input(*_decode(message["data"]))
            await asyncio.sleep(0.5)

    def _subscriber(self) -> Redis:
        """A Cluster passes what is published on to all its servers."""
        client = self._link.client
        if isinstance(client, RedisCluster):
            server = client.get_random_node()
            return Redis.from_pool(ConnectionPool(connection_class=server.connection_class, **server.connection_kwargs))
        return Redis(connection_pool=client.connection_pool)
