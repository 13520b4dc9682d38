"""The SQLite store. Writes that arrive while a transaction is on its way to disk share the next one."""

import asyncio
import itertools
import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from gateway.store import sqlite_file, sqlite_parts
from gateway.store.batching import Batcher
from gateway.store.protocol import (
    LAST,
    Commit,
    Conflict,
    Entry,
    Input,
    Loaded,
    Page,
    Part,
    StoreRefused,
    StoreUnavailable,
    page_bounds,
)
from gateway.store.sqlite_batch import Arrival, Swap, Write, write_all

T = TypeVar("T")

# One statement, so one consistent view and one row to fetch.
_LOAD = """
WITH snapshot AS (SELECT seq, body FROM snapshots WHERE conversation = :key AND :use_snapshot)
SELECT (SELECT body FROM snapshot),
       coalesce((SELECT seq FROM snapshot), 0),
       (SELECT json_group_array(json_array(seq, body)) FROM events
         WHERE conversation = :key AND seq > coalesce((SELECT seq FROM snapshot), 0)),
       (SELECT json_group_array(json_array(position, key, body)) FROM inbox WHERE conversation = :key)
"""
_DUE = """
SELECT json_group_array(conversation) FROM (
    SELECT * FROM (SELECT conversation FROM timers WHERE wake_at <= :now ORDER BY wake_at LIMIT :limit)
    UNION ALL
    SELECT * FROM (SELECT conversation FROM inbox GROUP BY conversation ORDER BY min(position) LIMIT :limit))
"""
_INPUTS = "SELECT json_group_array(json_array(position, key, body)) FROM inbox WHERE conversation = ?"
_NO_TIMER = "NOT EXISTS (SELECT 1 FROM timers WHERE timers.conversation = old.conversation)"
_PRUNE_SEEN = f"""DELETE FROM seen WHERE (conversation, key) IN (
    SELECT conversation, key FROM seen old WHERE at < ? AND {_NO_TIMER} LIMIT 2000)"""
_PRUNE_ENTRIES = f"""DELETE FROM entries WHERE key IN (
    SELECT key FROM entries old WHERE expires_at < ? AND {_NO_TIMER} LIMIT 2000)"""
_PAGE = """SELECT json_group_array(json_array(key, value)) FROM (
    SELECT key, value FROM entries WHERE key > ? AND key < ? ORDER BY key {} LIMIT ?)"""


class SqliteStore:
    """One process serves from one file, so every claim is its own."""

    shared = False
    nodes = 1
    on_input: Callable[[str, Input], None]

    def __init__(self, path: Path, serving: bool) -> None:
        try:
            with ExitStack() as stack:
                if serving:
                    stack.enter_context(closing(sqlite_file.lock(path)))
                self._writer = stack.enter_context(closing(sqlite_file.prepare(path)))
                self._reader = stack.enter_context(closing(sqlite_file.connect(path)))
                (last,) = self._writer.execute("SELECT coalesce(max(position), 0) FROM inbox").fetchone()
                self._connections = stack.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise StoreRefused(f"cannot open {path}: {error}") from error
        self._path = path
        self._positions = itertools.count(last + 1)
        self._write_thread = ThreadPoolExecutor(1, "sqlite-write")
        self._read_thread = ThreadPoolExecutor(1, "sqlite-read")
        self._writes = Batcher(self._store_in_thread)

    @classmethod
    async def open(cls, path: Path, *, serving: bool = True) -> Self:
        return await asyncio.to_thread(cls, path, serving)

    async def accept(self, conversation: str, key: str, body: str, now: float, *, urgent: bool = False) -> Input | None:
        accepted: Input | None = await self._writes.add(Arrival(conversation, key, body, now, urgent))
        return accepted

    async def claim(self, conversation: str) -> bool:
        return True

    async def holds(self, conversation: str) -> bool:
        return True

    async def release(self, conversation: str) -> None:
        return

    async def inputs(self, conversation: str) -> list[Input]:
        (rows,) = await self._read(_INPUTS, (conversation,))
        return sorted(msgspec.json.decode(rows, type=list[Input]))

    async def backlog(self) -> int:
        return int((await self._read("SELECT count(*) FROM inbox", ()))[0])

    async def commit(self, commit: Commit) -> None:
        await self._writes.add(commit)

    async def put(self, entry: Entry) -> None:
        await self._writes.add(entry)

    async def swap(self, entry: Entry, expected: str | None) -> bool:
        return bool(await self._writes.add(Swap(entry, expected)))

    async def page(self, prefix: str, after: str = "", limit: int = 100, *, descending: bool = False) -> Page:
        bounds = page_bounds(prefix, after, descending=descending)
        (rows,) = await self._read(_PAGE.format("DESC" if descending else ""), (*bounds, limit))
        return sorted(msgspec.json.decode(rows, type=Page), reverse=descending)

    async def put_file(self, key: str, data: bytes | None) -> None:
        if data is None:
            await self._execute("DELETE FROM files WHERE key = ?", key)
        else:
            await self._execute("INSERT OR REPLACE INTO files VALUES (?, ?)", key, data)

    async def get_file(self, key: str) -> bytes | None:
        row = await self._read("SELECT data FROM files WHERE key = ?", (key,))
        return row[0] if row else None

    async def load(self, conversation: str, *, use_snapshot: bool = True) -> Loaded:
        snapshot, seq, events, inputs = await self._read(_LOAD, {"key": conversation, "use_snapshot": use_snapshot})
        bodies = [body for _, body in sorted(msgspec.json.decode(events))]
        return Loaded(snapshot, bodies, seq + len(bodies), sorted(msgspec.json.decode(inputs, type=list[Input])))

    async def due(self, now: float, limit: int = 1000) -> list[str]:
        (keys,) = await self._read(_DUE, {"now": now, "limit": limit})
        return list(dict.fromkeys(msgspec.json.decode(keys)))

    async def get(self, key: str) -> str | None:
        row = await self._read("SELECT value FROM entries WHERE key = ?", (key,))
        return row[0] if row else None

    async def prune(self, now: float, seen_before: float) -> None:
        # In slices, so that messages are stored in between.
        for job in ((_PRUNE_SEEN, seen_before), (_PRUNE_ENTRIES, now)):
            while await self._execute(*job):
                pass

    async def conversations(self, prefix: str) -> AsyncIterator[str]:
        statement = f"SELECT json_group_array(conversation) FROM ({sqlite_parts.CONVERSATIONS})"
        (keys,) = await self._read(statement, {"low": prefix, "high": prefix + LAST})
        for key in msgspec.json.decode(keys):
            yield key

    async def entries(self, prefix: str) -> AsyncIterator[Entry]:
        low: str | None = prefix
        while low is not None:
            (rows,) = await self._read(sqlite_parts.ENTRIES, (low, prefix + LAST))
            low = None
            for entry in sorted(msgspec.json.decode(rows, type=list[Entry])):
                low = entry.key + "\0"
                yield entry

    async def dump(self) -> AsyncGenerator[Part, None]:
        batches = sqlite_parts.dump(self._path)
        try:
            while batch := await _in_thread(self._read_thread, next, batches, None):
                for part in batch:
                    yield part
        finally:
            await _in_thread(self._read_thread, batches.close)

    async def adopt(self, parts: Sequence[Part]) -> None:
        await _in_thread(self._write_thread, sqlite_parts.adopt, self._writer, parts, self._positions)

    async def scrub(self, *, thorough: bool = False) -> None:
        if thorough:
            await _in_thread(self._write_thread, sqlite_file.rebuild, self._writer)
        while not await _in_thread(self._write_thread, sqlite_file.empty_log, self._writer):  # noqa: ASYNC110
            await asyncio.sleep(0.2)  # a backup may be reading

    async def close(self) -> None:
        await self._writes.finish()
        for thread in (self._read_thread, self._write_thread):
            await asyncio.to_thread(thread.shutdown)
        await asyncio.to_thread(self._connections.close)

    async def _read(self, statement: str, parameters: Any) -> Any:
        return await _in_thread(self._read_thread, lambda: self._reader.execute(statement, parameters).fetchone())

    async def _execute(self, statement: str, *parameters: Any) -> int:
        return await _in_thread(self._write_thread, lambda: self._writer.execute(statement, parameters).rowcount)

    def _store_in_thread(self, writes: list[Write]) -> asyncio.Future[list[Any]]:
        return asyncio.get_running_loop().run_in_executor(self._write_thread, self._store, writes)

    def _store(self, writes: list[Write]) -> list[Any]:
        try:
            return write_all(self._writer, writes, self._positions)
        except sqlite3.OperationalError as error:
            return [StoreUnavailable(f"SQLite: {error}") for _ in writes]
        except (sqlite3.Error, ValueError, OverflowError, MemoryError) as error:
            if len(writes) > 1:  # one of them is at fault, and must not fail the others
                return [self._store([write])[0] for write in writes]
            return [Conflict() if isinstance(error, sqlite3.IntegrityError) else StoreUnavailable(f"SQLite: {error}")]


async def _in_thread(thread: ThreadPoolExecutor, job: Callable[..., T], *arguments: Any) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(thread, job, *arguments)
    except sqlite3.Error as error:
        raise StoreUnavailable(f"SQLite: {error}") from error
