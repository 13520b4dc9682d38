"""Writes many operations in one transaction, with one statement per table.

The sqlite3 module gives up the GIL around every statement and has to win it back from a busy event loop,
so the number of statements, not of rows, is what a transaction costs.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from gateway.store.protocol import Commit, Entry, Input

_ROWS_PER_STATEMENT = 128


class Arrival(NamedTuple):
    conversation: str
    key: str
    body: str
    at: float
    urgent: bool


class Swap(NamedTuple):
    entry: Entry
    expected: str | None


Write = Arrival | Commit | Entry | Swap


def write_all(db: sqlite3.Connection, writes: Sequence[Write], positions: Iterator[int]) -> list[Input | bool | None]:
    """Store all of `writes` or none. An Arrival that is new gets its Input, and a Swap whether it took place."""
    db.execute("BEGIN IMMEDIATE")
    try:
        arrivals = iter(_admit(db, [write for write in writes if isinstance(write, Arrival)], positions))
        commits = [write for write in writes if isinstance(write, Commit)]
        _commit(db, commits)
        entries = chain((write for write in writes if isinstance(write, Entry)), *(c.entries for c in commits))
        latest = {entry.key: entry for entry in entries}
        results: list[Input | bool | None] = []
        for write in writes:
            if isinstance(write, Arrival):
                results.append(next(arrivals))
            else:
                results.append(_swap(db, write, latest) if isinstance(write, Swap) else None)
        kept = [entry for entry in latest.values() if entry.value is not None]
        _run(db, "INSERT OR REPLACE INTO entries VALUES {}", kept)
        _run(db, "DELETE FROM entries WHERE key IN (VALUES {})", [(k,) for k, e in latest.items() if e.value is None])
        db.execute("COMMIT")
    except BaseException:
        db.rollback()
        raise
    return results


def _swap(db: sqlite3.Connection, swap: Swap, latest: dict[str, Entry]) -> bool:
    key = swap.entry.key
    if key in latest:
        held = latest[key].value
    else:
        (held,) = db.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone() or (None,)
    if held == swap.expected:
        latest[key] = swap.entry
    return held == swap.expected


def _admit(db: sqlite3.Connection, arrivals: list[Arrival], positions: Iterator[int]) -> list[Input | None]:
    find_seen = """SELECT json_group_array(column1) FROM (VALUES {})
                   CROSS JOIN seen ON conversation = column2 AND key = column3"""
    found = _run(db, find_seen, [(number, a.conversation, a.key) for number, a in enumerate(arrivals)])
    seen = {number for cursor in found for number in msgspec.json.decode(cursor[0][0])}
    new: dict[tuple[str, str], tuple[Arrival, Input]] = {}
    results: list[Input | None] = []
    for number, arrival in enumerate(arrivals):
        identity = (arrival.conversation, arrival.key)
        if number in seen or identity in new:
            results.append(None)
        else:
            new[identity] = (arrival, Input(next(positions), arrival.key, arrival.body))
            results.append(new[identity][1])
    _run(db, "INSERT INTO seen VALUES {}", [(a.conversation, a.key, a.at) for a, _ in new.values()])
    _run(db, "INSERT INTO inbox VALUES {}", [(i.position, a.conversation, a.key, a.body) for a, i in new.values()])
    _run(db, "INSERT OR REPLACE INTO timers VALUES {}", [(a.conversation, 0) for a, _ in new.values() if a.urgent])
    return results


def _commit(db: sqlite3.Connection, commits: list[Commit]) -> None:
    events = [(c.conversation, seq, body) for c in commits for seq, body in enumerate(c.events, c.version + 1)]
    _run(db, "INSERT INTO events VALUES {}", events)
    if rewrites := [(body, c.conversation, seq) for c in commits for seq, body in c.rewrites]:
        db.executemany("UPDATE events SET body = ? WHERE conversation = ? AND seq = ?", rewrites)
    _run(db, "DELETE FROM inbox WHERE position IN (VALUES {})", [(p,) for c in commits for p in c.consumed])
    snapshots = [(c.conversation, c.version + len(c.events), c.snapshot) for c in commits if c.snapshot]
    _run(db, "INSERT OR REPLACE INTO snapshots VALUES {}", snapshots)
    timers = {c.conversation: c.wake_at for c in commits}.items()
    _run(db, "INSERT OR REPLACE INTO timers VALUES {}", [timer for timer in timers if timer[1] is not None])
    _run(db, "DELETE FROM timers WHERE conversation IN (VALUES {})", [(key,) for key, at in timers if at is None])


def _run(db: sqlite3.Connection, statement: str, rows: Sequence[tuple[Any, ...]]) -> list[list[Any]]:
    """Run `statement` with `rows` as bound parameters in place of its `{}`."""
    results = []
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        chunk = rows[start : start + _ROWS_PER_STATEMENT]
        row = f"({','.join('?' * len(chunk[0]))})"
        sql = statement.format(",".join([row] * len(chunk)))
        results.append(db.execute(sql, tuple(chain.from_iterable(chunk))).fetchall())
    return results
