"""A real gateway among fakes. It runs in this process on a clock that tests move, or as a process to be killed."""

import asyncio
import inspect
import sys
from contextlib import AsyncExitStack, suppress

import aiohttp
import yaml

from gateway.clock import ManualClock
from gateway.config import load
from gateway.runtime import running
from tests.fakes.model import FakeModel
from tests.fakes.server import free_port
from tests.fakes.shop import FakeShop
from tests.fakes.wecom_app import FakeWeComApp

REFUND_REQUEST = "订单 E123456789 坏了，我要退款 300 元"


class World:
    """Change `config`, then `start`. Channels that were added are attributes, such as `world.wecom`."""

    def __init__(self, folder):
        self.folder = folder
        self.clock = ManualClock()
        self.gateway = self.process = None
        self.platforms = []
        self._fakes = AsyncExitStack()
        self._running = AsyncExitStack()

    async def __aenter__(self):
        self.http = await self._fakes.enter_async_context(
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        )
        self.model, self.shop = await self.serve(FakeModel()), await self.serve(FakeShop())
        self.config = {
            "server": {"host": "127.0.0.1", "port": 0},
            "models": {"default": self.model.config()},
            "channels": {},
            "people": {
                "li": {"name": "李经理", "teams": ["finance"], "addresses": ["wecom:li"]},
                "wang": {"name": "小王", "teams": ["support"], "addresses": ["wecom:wang"]},
            },
            "tools": self.shop.tools(),
            "agents": {"shop": {"instructions": "You help a shop's customers.", "tools": ["order_lookup", "refund"]}},
        }
        await self.add("wecom", FakeWeComApp())
        return self

    async def __aexit__(self, *_):
        await self.kill()
        await self._fakes.aclose()

    async def serve(self, fake):
        await fake.start()
        self._fakes.push_async_callback(fake.stop)
        return fake

    async def add(self, name, platform):
        platform.world, platform.name = self, name
        setattr(self, name, await self.serve(platform))
        self.platforms.append(platform)
        self.config["channels"][name] = platform.config()
        return platform

    def add_person(self, key, team, *addresses):
        self.config["people"][key] = {"name": key, "teams": [team], "addresses": list(addresses or [f"wecom:{key}"])}

    def write_config(self):
        file = self.folder / "gateway.yaml"
        file.write_text(yaml.safe_dump(self.config, allow_unicode=True, sort_keys=False), encoding="utf-8")
        return file

    async def start(self):
        config = load(self.write_config())
        self.gateway = await self._running.enter_async_context(running(config, self.clock, drain_seconds=0))
        self.url = self.gateway.url
        await self.settle()

    async def spawn(self, module=("gateway", "serve")):
        """Run `replyline serve`, on the real clock."""
        self.config["server"]["port"] = port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        with (self.folder / "gateway.log").open("ab") as log:
            command = (sys.executable, "-m", *module, "-c", self.write_config())
            self.process = await asyncio.create_subprocess_exec(*command, stderr=log)

        async def ready():
            assert self.process.returncode is None, (self.folder / "gateway.log").read_text()
            with suppress(aiohttp.ClientError):
                async with self.http.get(f"{self.url}/readyz") as response:
                    return response.status == 200

        await self.until(ready, seconds=40)

    async def kill(self):
        """kill -9, or its like in this process: every job is cut off where it stands."""
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()
        await self._running.aclose()
        self.gateway = None

    async def restart(self):
        in_process = self.gateway is not None
        await self.kill()
        await (self.start() if in_process else self.spawn())

    async def settle(self):
        """Wait until the gateway has nothing in hand, except what a fake is holding back."""
        if self.gateway is None:
            return
        calm = 0

        def is_calm():
            nonlocal calm
            held = not self.model.may_answer.is_set() or not self.shop.may_answer.is_set() or self.model.down
            calm = calm + 1 if self.gateway.scheduler.quiet or held else 0
            return calm >= (10 if held else 2)

        await self.until(is_calm)

    async def advance(self, seconds):
        self.clock.advance(seconds)
        await self.gateway.scheduler.scan()
        await self.settle()

    async def until(self, condition, *, seconds=20, step=0):
        """Wait for a condition. With `step`, the clock moves on that far at each look."""
        async with asyncio.timeout(seconds):
            while not (await met if inspect.isawaitable(met := condition()) else met):
                self.clock.advance(step)
                await asyncio.sleep(0.005)
