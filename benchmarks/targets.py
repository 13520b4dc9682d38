"""The remaining speed targets, each beside its reference: python -m benchmarks.targets [NAME ...]"""

import argparse
import asyncio
import sqlite3
import time
from contextlib import closing

import uvloop

from benchmarks.rig import BOTS, chat, percentile, report, resident_mib, rig
from tests.fakes.model import call
from tests.fakes.redis import RedisServer
from tests.world import REFUND_REQUEST

MESSAGES, APPROVALS, TURNS_EACH = 1_000_000, 10_000, 10


async def at_a_steady_rate(world, rate, seconds, text="Where is my parcel?"):
    """An open loop: each turn starts on time, however the others fare."""
    began, turns = time.perf_counter(), []
    for number in range(int(rate * seconds)):
        await asyncio.sleep(max(began + number / rate - time.perf_counter(), 0))
        turns.append(asyncio.create_task(world.wecom.turn(f"steady{number}", text)))
    return await asyncio.gather(*turns)


async def acknowledgement(seconds):
    async with rig() as world:
        await world.spawn()
        peak = (await chat(world, 64, seconds))["turns/s"]
        timings = await at_a_steady_rate(world, peak / 2, seconds)
        return {"turns/s offered": peak / 2, "ack p99 ms": percentile([ack for ack, _ in timings], 99) * 1000}


async def start_up(_seconds):
    figures = {}
    for bot, module in BOTS.items():
        async with rig() as world:
            figures[f"{bot} s to first answer"] = await first_answer(world, module)
            await asyncio.sleep(2)
            figures[f"{bot} idle MiB"] = resident_mib(world)
    return figures


async def first_answer(world, module=BOTS["replyline"]):
    began = time.perf_counter()
    await world.spawn(module)
    await world.wecom.turn(f"first{began}", "hello")
    return time.perf_counter() - began


async def chain(seconds):
    """Four reads in a row. The time includes the fakes' own, so it is an upper bound on what the gateway adds."""
    figures = {}
    for kind in ("workflow", "model"):
        async with rig() as world:
            tools, agent = world.config["tools"], world.config["agents"]["shop"]
            agent["tools"] = names = [f"step{number}" for number in range(4)]
            tools |= {name: tools["order_lookup"] | {"freshness": 0} for name in names}
            if kind == "workflow":
                params, following = {"order_id": "E123456789"}, [*names[1:], "done"]
                steps = {
                    n: {"tool": n, "params": params, "on_success": to} for n, to in zip(names, following, strict=True)
                }
                world.config["workflows"] = {
                    "chain": {"triggers": ["chain"], "steps": steps | {"done": {"say": "done"}}}
                }
                agent["workflows"] = ["chain"]
            world.model.script = lambda messages, names=names: (
                call(names[made], order_id="E123456789") if (made := len(messages) // 2 - 1) < 4 else "done"
            )
            await world.spawn()
            await world.wecom.turn("warm", "chain E123456789")
            timings = await at_a_steady_rate(world, 25, seconds, "chain E123456789")
            assert len(world.shop.lookups) == 4 * (len(timings) + 1)
            figures[f"by {kind}, p95 ms"] = percentile([answer for _, answer in timings], 95) * 1000
    return figures


async def redis(seconds):
    async with rig() as world:
        await world.spawn()
        figures = {"SQLite turns/s": (await chat(world, 64, seconds))["turns/s"]}
    for count in (1, 2, 3):
        async with rig() as world:
            server, nodes = await world.serve(RedisServer(world.folder / "redis")), []
            world.config["store"] = server.url
            try:
                for _ in range(count):
                    await world.spawn()
                    nodes.append((world.process, world.url))
                world.wecom.spread_over([url for _, url in nodes])
                before, run = commands(server), await chat(world, 64, seconds)
                sent, run_inside = (after - earlier for after, earlier in zip(commands(server), before, strict=True))
                figures[f"{count} node turns/s"] = run["turns/s"]
                figures[f"{count} node commands/turn"] = sent / run["turns"]
                figures[f"{count} node inside scripts/turn"] = run_inside / run["turns"]
            finally:
                for process, _ in nodes:
                    process.kill()
                    await process.wait()
    return figures


def commands(server):
    """Those that nodes sent, and all the others."""
    with server.client() as client:
        calls = {name: stats["calls"] for name, stats in client.info("commandstats").items()}
    scripts = calls.get("cmdstat_evalsha", 0) + calls.get("cmdstat_eval", 0)
    return scripts, sum(calls.values()) - scripts


async def full_store(seconds):
    """One real conversation and one real open approval are copied in the file until it is full."""
    figures = {}
    for kind in ("empty", "full"):
        async with rig() as world:
            world.config["agents"]["shop"]["tools"] = ["refund"]
            echo = world.model.script
            world.model.script = lambda m, echo=echo: (
                call("refund", order_id="E123456789", amount=300) if m[-1]["content"] == REFUND_REQUEST else echo(m)
            )
            world.add_person("ma", "seeding")
            world.config["tools"]["refund"]["approval"] = {"by": "seeding"}
            await world.spawn()
            for number in range(TURNS_EACH):
                await world.wecom.turn("chatted", f"Where is my parcel? This is question {number}.")
            await world.wecom.turn("waiting", REFUND_REQUEST)
            await asyncio.sleep(0.5)
            await world.kill()
            if kind == "full":
                fill(world.folder / "data/replyline.db")
            world.config["tools"]["refund"]["approval"] = {"by": "finance"}
            figures[f"{kind}: start-up s"] = await first_answer(world)
            figures[f"{kind}: CPU ms/turn"] = (await chat(world, 64, seconds))["CPU ms/turn"]
            figures[f"{kind}: ok to answer ms"] = await matching(world)
    return figures


async def matching(world):
    timings = []
    for number in range(40):
        await world.wecom.turn(f"asker{number}", REFUND_REQUEST)
        await asyncio.sleep(0.05)
        answered = world.wecom.waiting[f"asker{number}"] = asyncio.get_running_loop().create_future()
        began = time.perf_counter()
        await world.wecom.deliver("li", "ok")
        await asyncio.wait_for(answered, 10)
        timings.append(time.perf_counter() - began)
    return percentile(timings, 50) * 1000


def fill(file):
    copies = "(WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ?) SELECT n FROM c)"
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("PRAGMA cache_size=-500000")
        for user, count in (("chatted", MESSAGES // TURNS_EACH), ("waiting", APPROVALS)):
            key = f"wecom:{user}"
            for table, rest in (("events", "seq, body"), ("seen", "key, at"), ("timers", "wake_at")):
                rows = f"SELECT conversation || n, {rest} FROM {copies}, {table} WHERE conversation = ?"
                db.execute(f"INSERT INTO {table} {rows}", (count, key))
            own = "(SELECT * FROM entries WHERE conversation = ?2 OR instr(value, ?2) LIMIT 100)"
            rows = f"SELECT key || n, value, expires_at, conversation || n FROM {own}, {copies.replace('?', '?1')}"
            db.execute(f"INSERT OR IGNORE INTO entries {rows}", (count, key))


TARGETS = {job.__name__: job for job in (acknowledgement, start_up, chain, redis, full_store)}


async def main(options):
    for name in options.names or TARGETS:
        report(name, [await TARGETS[name](options.seconds) for _ in range(options.runs)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--runs", type=int, default=3)
    uvloop.run(main(parser.parse_args()))
