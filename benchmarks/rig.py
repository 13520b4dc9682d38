"""A bot in its own process, the tests' fakes around it, and a closed loop of customers. Linux only."""

import asyncio
import itertools
import os
import statistics
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.fakes.wecom_app import FakeWeComApp
from tests.world import World

BOTS = {"replyline": ("gateway", "serve"), "bare": ("benchmarks.bare_bot",)}
TURNS_IN_A_CONVERSATION = 10
_users = itertools.count()


class QuickWeCom(FakeWeComApp):
    """Keeps no history, and wakes whoever waits for an answer."""

    def __init__(self):
        super().__init__()
        self.waiting = {}
        self._nodes = None

    def spread_over(self, urls):
        self._nodes = itertools.cycle(urls)

    @property
    def webhook(self):
        return f"{next(self._nodes) if self._nodes else self.world.url}/webhooks/{self.name}"

    async def _send(self, request):
        body = await request.json()
        if answer := self.waiting.pop(body["touser"], None):
            answer.set_result(body)
        return web.json_response({"errcode": 0, "msgid": f"m{next(self._numbers)}"})

    async def turn(self, user, text):
        """Seconds to the acknowledgement and to the answer."""
        answer = self.waiting[user] = asyncio.get_running_loop().create_future()
        began = time.perf_counter()
        assert await self.deliver(user, text)
        acknowledged = time.perf_counter()
        await asyncio.wait_for(answer, 60)
        return acknowledged - began, time.perf_counter() - began


@asynccontextmanager
async def rig(model_delay=0.0):
    """A world that is configured for plain chat and not yet started."""

    async def answer(messages):
        world.model.requests.clear()
        await asyncio.sleep(model_delay)
        return f"You said: {messages[-1]['content']}"

    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world, aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
            world.http, world.model.script = http, answer
            await world.add("wecom", QuickWeCom())
            world.config["channels"]["wecom"]["rate_limit"] = False
            world.config["models"]["default"]["max_concurrency"] = 1000
            world.config["agents"]["shop"]["tools"] = []
            yield world


def cpu_seconds(world):
    fields = Path(f"/proc/{world.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib(world):
    return int(Path(f"/proc/{world.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def percentile(values, share):
    return statistics.quantiles(values, n=100, method="inclusive")[share - 1]


async def chat(world, conversations, seconds):
    """Keep so many conversations busy. Returns the figures of the run."""
    timings, began, cpu = [], time.perf_counter(), cpu_seconds(world)

    async def customers():
        while True:
            user = f"u{next(_users)}"
            for number in range(TURNS_IN_A_CONVERSATION):
                if time.perf_counter() > began + seconds:
                    return
                timings.append(await world.wecom.turn(user, f"Where is my parcel? This is question {number}."))

    await asyncio.gather(*(customers() for _ in range(conversations)))
    elapsed = time.perf_counter() - began
    await asyncio.sleep(0.2)  # work after the last answer counts too
    return {
        "turns": len(timings),
        "turns/s": len(timings) / elapsed,
        "CPU ms/turn": (cpu_seconds(world) - cpu) * 1000 / len(timings),
        "answer p50 ms": percentile([answer for _, answer in timings], 50) * 1000,
    }


def report(title, runs):
    """Print the median of each figure over the runs."""
    figures = ", ".join(f"{statistics.median(run[name] for run in runs):.2f} {name}" for name in runs[0])
    print(f"{title}: {figures}", flush=True)
