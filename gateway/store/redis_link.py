"""The connection to one Redis server or a Cluster: what it must promise, and commands sent in batches."""

import asyncio
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
import structlog
from redis import exceptions
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from gateway.store.batching import Batcher
from gateway.store.protocol import StoreRefused, StoreUnavailable

FORMAT = 1
#: Part of the stored format: it decides where every key lives.
SHARDS = tuple(f"{{replyline{number}}}:" for number in range(16))
_SCRIPT = Path(__file__).with_name("redis.lua").read_bytes()
_DIGEST = hashlib.sha1(_SCRIPT).hexdigest()
_FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_TIMEOUT = 5.0
log = structlog.get_logger()


def shard_of(name: str) -> str:
    return SHARDS[zlib.crc32(name.encode()) % len(SHARDS)]


class Link:
    def __init__(self, client: Redis | RedisCluster, node: str) -> None:
        self.client = client
        self.node = node
        self._commands = Batcher(self._answers_to)

    @classmethod
    async def open(cls, url: str, node: str) -> Self:
        # Its own retries could repeat a swap whose answer was lost.
        options: dict[str, Any] = {"socket_timeout": _TIMEOUT, "retry": Retry(NoBackoff(), 0), "protocol": 2}
        self = cls(Redis.from_url(url, **options), node)
        try:
            if (await self.client.info("cluster")).get("cluster_enabled"):
                await self.client.aclose()
                self.client = RedisCluster.from_url(url, **options)
            await self._check_durability()
            await self._check_format()
        except (StoreRefused, *_FAILURES) as error:
            await self.client.aclose()
            if isinstance(error, exceptions.AuthenticationError):
                raise StoreRefused("Redis refuses the sign-in; check the password in `store`") from None
            raise StoreRefused(f"cannot use Redis: {error}") from None
        return self

    async def run(self, shard: str, operation: str, *arguments: Any, data: bytes | None = None) -> Any:
        """One operation of redis.lua."""
        rest = (1, shard, operation, self.node, msgspec.json.encode(arguments), *(() if data is None else (data,)))
        try:
            return await self.send("EVALSHA", _DIGEST, *rest)
        except exceptions.NoScriptError:
            return await self.send("EVAL", _SCRIPT, *rest)

    def send(self, *command: Any) -> asyncio.Future[Any]:
        """Commands that come while others are on their way share the next round trip, and so Redis's next fsync."""
        return self._commands.add(command)

    async def close(self) -> None:
        await self._commands.finish()
        await self.client.aclose()

    async def _answers_to(self, commands: list[tuple[Any, ...]]) -> list[Any]:
        return [_unavailable(each) if isinstance(each, Exception) else each for each in await self._execute(commands)]

    async def _execute(self, commands: list[tuple[Any, ...]]) -> list[Any]:
        try:
            if isinstance(self.client, RedisCluster):
                return await _execute_on_cluster(self.client, commands)
            pool: Any = self.client.connection_pool
            connection = await pool.get_connection()
            try:
                return await _exchange(connection, commands)
            finally:
                await pool.release(connection)
        except _FAILURES as error:
            return [error] * len(commands)

    async def _check_durability(self) -> None:
        client = self.client
        servers: list[dict[str, Any]] = [{}]
        if isinstance(client, RedisCluster):
            await client.initialize()
            servers = [{"target_nodes": node} for node in client.get_primaries()]
        for target in servers:
            facts = await client.execute_command("INFO", **target)
            if not facts.get("aof_enabled"):
                raise StoreRefused(
                    "Redis would lose messages in a restart; set `appendonly yes` and `appendfsync always`"
                )
            if facts.get("maxmemory_policy") != "noeviction":
                raise StoreRefused("Redis would evict messages when it is full; set `maxmemory-policy noeviction`")

        with suppress(exceptions.ResponseError):  # hosted services hide CONFIG
            if (policy := (await client.config_get("appendfsync")).get("appendfsync", "always")) != "always":
                log.warning(
                    "redis.not_synced", reason=f"appendfsync is {policy}, so a power cut loses the last moments"
                )

    async def _check_format(self) -> None:
        key = SHARDS[0] + "format"
        await self.client.set(key, FORMAT, nx=True)
        if (found := int(await self.client.get(key) or FORMAT)) > FORMAT:
            raise StoreRefused(f"this Redis has format {found}, and this Replyline knows up to {FORMAT}; upgrade it")


def _unavailable(error: Exception) -> Exception:
    if isinstance(error, exceptions.NoScriptError):  # `run` mends this one
        return error
    return StoreUnavailable(f"Redis: {type(error).__name__}: {str(error)[:80]}")


async def _exchange(connection: Any, commands: list[tuple[Any, ...]]) -> list[Any]:
    """As a pipeline does, without its rewriting of errors, which would put people's words into them."""
    results = []
    try:
        await connection.send_packed_command(connection.pack_commands(commands))
        for _ in commands:
            try:
                results.append(await connection.read_response())
            except exceptions.ResponseError as error:
                results.append(error)
    except BaseException:
        await connection.disconnect(nowait=True)
        raise
    return results


async def _execute_on_cluster(client: RedisCluster, commands: list[tuple[Any, ...]]) -> list[Any]:
    async def on_node(node: Any, indexes: list[int]) -> None:
        connection = node.acquire_connection()
        try:
            answers = await _exchange(connection, [commands[index] for index in indexes])
        except _FAILURES as error:
            answers = [error] * len(indexes)
        finally:
            node.release(connection)
        results.update(zip(indexes, answers, strict=True))

    await client.initialize()
    by_node: dict[Any, list[int]] = {}
    for index, command in enumerate(commands):
        key = command[3] if command[0].startswith("EVAL") else command[1]
        by_node.setdefault(client.get_node_from_key(key), []).append(index)
    results: dict[int, Any] = {}
    await asyncio.gather(*(on_node(node, indexes) for node, indexes in by_node.items()))
    for index, result in results.items():
        if isinstance(result, exceptions.AskError):  # the slot has moved, and the command did not run
            try:
                results[index] = await client.execute_command(*commands[index])
            except _FAILURES as error:
                results[index] = error
    if any(isinstance(result, exceptions.ConnectionError | exceptions.TimeoutError) for result in results.values()):
        with suppress(*_FAILURES):  # a replica may have taken over
            await client.nodes_manager.initialize()
    return [results[index] for index in range(len(commands))]
