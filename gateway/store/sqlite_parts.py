"""Reads a whole SQLite store as parts, and writes parts into one."""

import itertools
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from gateway.store import sqlite_file
from gateway.store.protocol import LAST, Entry, Part, StoredConversation, StoredEntry, StoredFile, StoredKey

CONVERSATIONS = """SELECT conversation FROM events WHERE seq = 1 AND conversation >= :low AND conversation < :high
    UNION SELECT conversation FROM inbox WHERE conversation >= :low AND conversation < :high"""
ENTRIES = """SELECT json_group_array(json_array(key, value, expires_at, conversation)) FROM (
    SELECT * FROM entries WHERE key >= ? AND key < ? ORDER BY key LIMIT 500)"""


def dump(path: Path) -> Generator[list[Part], None, None]:
    """In batches, from one read transaction: the store as it was at one moment."""
    with closing(sqlite_file.connect(path)) as db:
        db.execute("BEGIN")
        keys = db.execute(CONVERSATIONS, {"low": "", "high": LAST})
        while rows := keys.fetchmany(20):
            yield [_conversation(db, key) for (key,) in rows]
        seen = db.execute("SELECT conversation, key, at FROM seen")
        while rows := seen.fetchmany(500):
            yield [StoredKey(*row) for row in rows]
        entries = db.execute("SELECT key, value, expires_at, conversation FROM entries")
        while rows := entries.fetchmany(500):
            yield [StoredEntry(Entry(*row)) for row in rows]
        for row in db.execute("SELECT key, data FROM files"):
            yield [StoredFile(*row)]


def _conversation(db: sqlite3.Connection, key: str) -> StoredConversation:
    def rows(columns: str, table: str, order: str = "1") -> sqlite3.Cursor:
        return db.execute(f"SELECT {columns} FROM {table} WHERE conversation = ? ORDER BY {order}", (key,))

    return StoredConversation(
        key,
        events=[body for (body,) in rows("body", "events", "seq")],
        inputs=rows("key, body", "inbox", "position").fetchall(),
        wake_at=next((at for (at,) in rows("wake_at", "timers")), None),
    )


def adopt(db: sqlite3.Connection, parts: Sequence[Part], positions: Iterator[int]) -> None:
    db.execute("BEGIN IMMEDIATE")
    with db:
        for part in parts:
            match part:
                case StoredEntry():
                    db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", part.entry)
                case StoredFile():
                    db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (part.key, part.data))
                case StoredKey():
                    db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", (part.conversation, part.key, part.at))
                case StoredConversation(conversation=key):
                    events = zip(itertools.repeat(key), itertools.count(1), part.events)
                    db.executemany("INSERT INTO events VALUES (?, ?, ?)", events)
                    inputs = [(next(positions), key, *pending) for pending in part.inputs]
                    db.executemany("INSERT INTO inbox VALUES (?, ?, ?, ?)", inputs)
                    if part.wake_at is not None:
                        db.execute("INSERT INTO timers VALUES (?, ?)", (key, part.wake_at))
