"""What a conversation costs at rest: bytes in the store, and memory while it is idle."""

import argparse
import asyncio
import gc
import sqlite3
import tracemalloc
from contextlib import closing

import msgspec
import structlog

from benchmarks.rig import rig
from gateway import scheduler as scheduling
from gateway.conversation.decoding import decode
from gateway.conversation.state import State
from tests.fakes.model import call

AT_ONCE, SECONDS_BETWEEN_TURNS = 25, 20


def message(user, turn):
    """Every fourth turn looks up a new order."""
    if turn % 4 == 0:
        return f"Could you look at this order for me: E{user:06}{turn:03}"
    return f"Thanks. Could you tell me more about option {turn} for this order?"


def model(messages):
    said = messages[-1]["content"]
    if messages[-1]["role"] == "user" and ": E" in said:
        return call("order_lookup", order_id=said[-10:])
    return f"Certainly. Here is what our records have on that, and I am happy to help further: {said[-40:]}"


async def converse(world, conversations, turns):
    for turn in range(turns):
        for first in range(0, conversations, AT_ONCE):
            users = range(first, min(first + AT_ONCE, conversations))
            await asyncio.gather(*(world.wecom.turn(f"u{user}", message(user, turn)) for user in users))
            world.model.requests.clear()
        await world.advance(SECONDS_BETWEEN_TURNS)
    assert len(world.shop.lookups) == conversations * len(range(0, turns, 4))
    world.shop.lookups.clear()
    world.shop.orders.clear()


def traced():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def idle_bytes(scheduler, conversations):
    """What each holds just after its last turn, and once it has been packed."""
    workers, before = list(scheduler._workers.values()), traced()
    assert len(workers) == conversations and all(worker.idle for worker in workers)
    [worker.pack() for worker in workers]
    packed = traced()
    while workers:
        scheduler.forget(workers.pop())
    return [(size - traced()) / conversations for size in (before, packed)]


def report_storage(database, turns):
    with closing(sqlite3.connect(database)) as db:
        count = logged = per_event = 0
        for seq, body in db.execute("SELECT seq, body FROM events ORDER BY conversation, seq"):
            if seq == 1:
                state = State()
            at, _, event = decode(body)
            state.apply(event, seq, at)
            count, logged = count + 1, logged + len(body.encode())
            per_event += len(msgspec.json.encode(state))
        (kept,) = db.execute("SELECT total(length(CAST(body AS BLOB))) FROM snapshots").fetchone()
        (file,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    stored, snapshot = logged + kept, per_event / count
    print(f"  log: {logged / count:.0f} B an event, {count / turns:.1f} events and {logged / turns:.0f} B a turn")
    print(f"  with its snapshots: {stored / turns:.0f} B a turn; the whole SQLite file: {file / turns:.0f} B a turn")
    print(f"  a full snapshot: {snapshot:.0f} B on average")
    print(f"  saved beside one an event: {1 - stored / per_event:.1%}; one a turn: {1 - stored / turns / snapshot:.1%}")


async def measure(conversations, turns):
    async with rig() as world:
        world.model.script = model
        world.config["agents"]["shop"]["tools"] = ["order_lookup"]
        world.config["store"] = "sqlite:///state.db"
        await world.start()
        tracemalloc.start()
        await converse(world, conversations, turns)
        total, (fresh, packed) = traced(), idle_bytes(world.gateway.scheduler, conversations)
        tracemalloc.stop()
        await world.kill()
        print(f"{conversations} conversations of {turns} turns")
        print(f"  idle: {packed:.0f} B each (target: under 12000); in its first two minutes: {fresh:.0f} B")
        print(f"  growth of the process, with shared caches and the fakes: {total / conversations:.0f} B each")
        report_storage(world.folder / "state.db", conversations * turns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--turns", type=int, nargs="+", default=[4, 40])
    options = parser.parse_args()
    scheduling._TIDY_EVERY = 1e9  # so that nothing is packed before it is measured
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    for length in options.turns:
        asyncio.run(measure(options.conversations, length))
