"""A real gateway among fakes. It runs in this process on a clock that tests move, or as a process to be killed."""

import asyncio
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import aiohttp
import yaml

from gateway.clock import ManualClock
from gateway.config import load
from gateway.runtime import Gateway, running
from gateway.testing.platform import FakePlatform
from gateway.testing.server import FakeServer, free_port

ServerT = TypeVar("ServerT", bound=FakeServer)
PlatformT = TypeVar("PlatformT", bound=FakePlatform)


class World:
    """Change `config`, then `start`. Channels that were added are attributes, such as `world.wecom`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.clock = ManualClock()
        self.config: dict[str, Any] = {"server": {"host": "127.0.0.1", "port": 0}, "channels": {}, "people": {}}
        self.gateway: Gateway | None = None
        self.process: asyncio.subprocess.Process | None = None
        self.platforms: list[FakePlatform] = []
        self._fakes = AsyncExitStack()
        self._running = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self.http = await self._fakes.enter_async_context(
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()
        await self._fakes.aclose()

    async def serve(self, fake: ServerT) -> ServerT:
        await fake.start()
        self._fakes.push_async_callback(fake.stop)
        return fake

    async def add(self, name: str, platform: PlatformT) -> PlatformT:
        platform.world, platform.name = self, name
        setattr(self, name, await self.serve(platform))
        self.platforms.append(platform)
        self.config["channels"][name] = platform.config()
        return platform

    def write_config(self) -> Path:
        file = self.folder / "gateway.yaml"
        file.write_text(yaml.safe_dump(self.config, allow_unicode=True, sort_keys=False), encoding="utf-8")
        return file

    async def start(self) -> None:
        config = load(self.write_config())
        self.gateway = await self._running.enter_async_context(running(config, self.clock, drain_seconds=0))
        self.url = self.gateway.url
        await self.settle()

    async def spawn(self, module: Sequence[str] = ("gateway", "serve")) -> None:
        """Run `replyline serve`, on the real clock."""
        self.config["server"]["port"] = port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        with (self.folder / "gateway.log").open("ab") as log:
            command = (sys.executable, "-m", *module, "-c", str(self.write_config()))
            self.process = process = await asyncio.create_subprocess_exec(*command, stderr=log)

        async def ready() -> bool:
            assert process.returncode is None, (self.folder / "gateway.log").read_text()
            with suppress(aiohttp.ClientError):
                async with self.http.get(f"{self.url}/readyz") as response:
                    return response.status == 200
            return False

        await self.until(ready, seconds=40)

    async def kill(self) -> None:
        """kill -9, or its like in this process: every job is cut off where it stands."""
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()
        await self._running.aclose()
        self.gateway = None

    async def restart(self) -> None:
        in_process = self.gateway is not None
        await self.kill()
        await (self.start() if in_process else self.spawn())

    async def settle(self) -> None:
        """Wait until the gateway has nothing in hand, except what a fake is holding back."""
        if (gateway := self.gateway) is None:
            return
        calm = 0

        def is_calm() -> bool:
            nonlocal calm
            held = self.holding_back()
            calm = calm + 1 if gateway.scheduler.quiet or held else 0
            return calm >= (10 if held else 2)

        await self.until(is_calm)

    def holding_back(self) -> bool:
        """Whether a fake is keeping the gateway waiting on purpose."""
        return False

    async def advance(self, seconds: float) -> None:
        assert self.gateway, "only a gateway in this process runs on the movable clock"
        self.clock.advance(seconds)
        await self.gateway.scheduler.scan()
        await self.settle()

    async def until(self, condition: Callable[[], object], *, seconds: float = 20, step: float = 0) -> None:
        """Wait for a condition. With `step`, the clock moves on that far at each look."""
        async with asyncio.timeout(seconds):
            while not (await met if inspect.isawaitable(met := condition()) else met):
                self.clock.advance(step)
                await asyncio.sleep(0.005)
