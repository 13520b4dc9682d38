"""A world whose gateway is a measured process, and the table that the measurements fill."""

import asyncio
import json
import random
import sys
from contextlib import asynccontextmanager

from tests.fakes.wecom_app import FakeWeComApp
from tests.world import World

PROBE = "benchmarks.wide.probe"
TOKEN = "api-token-1"
SCALES = (1, 10)
_ENGLISH = "parcel order refund courier warehouse invoice size colour the of and will arrive"
_CHINESE = "订单 快递 已经 发货 请 稍等"
_WORDS = f"{_ENGLISH} {_CHINESE}".split()


def prose(length, seed=0):
    dice = random.Random(seed)
    return " ".join(dice.choices(_WORDS, k=length // 2))[:length].strip()


def markdown(length):
    """Headings, lists, bold text, code and links, as a model writes them."""
    blocks = (
        f"## Step {n}\n\n{prose(120, n)}.\n\n- **{prose(12, n)}**: `A{n}` [more](https://shop.example/{n})\n\n"
        for n in range(length // 150 + 1)
    )
    return "".join(blocks)[:length]


class UnpacedWeCom(FakeWeComApp):
    """Without the limit of 30 messages a minute to one person."""

    async def _send(self, request):
        self._sends.clear()
        return await super()._send(request)


class Bench(World):
    def __init__(self, folder, table):
        super().__init__(folder)
        self._table = table
        self.config["server"]["api_token"] = TOKEN

    async def __aenter__(self):
        await super().__aenter__()
        await self.add("wecom", UnpacedWeCom())
        return self

    async def launch(self):
        for channel in self.config["channels"].values():
            channel["rate_limit"] = False
        await self.spawn((PROBE, "serve"))

    async def _costs(self):
        await asyncio.sleep(0.1)  # work after the last answer counts too
        async with self.http.get(f"{self.url}/costs") as response:
            return await response.json()

    @asynccontextmanager
    async def timing(self, row, size, *, each=1):
        """What the gateway spends on the block. CPU time is divided by `each`."""
        await self._costs()
        yield
        costs = await self._costs()
        self._table.setdefault(row, []).append(costs | {"cpu": costs["cpu"] / each, "size": size})

    async def command(self, row, size, *arguments, status=0):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(sys.executable, "-m", PROBE, *map(str, arguments), **pipes)
        try:
            output, errors = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
        assert process.returncode == status, (output[-1000:] + errors[-1000:]).decode(errors="replace")
        self._table.setdefault(row, []).append(json.loads(errors.splitlines()[-1]) | {"size": size})
        return output.decode()

    async def ask(self, platform, user, text, expected, **details):
        """Send a message, and wait for an answer that holds `expected`."""
        earlier = len(platform.received)

        async def answered():
            if hasattr(platform, "catch_up"):  # the web chat is fetched, not pushed
                await platform.catch_up()
                await asyncio.sleep(0.05)
            return any(each.user == user and expected in each.text for each in platform.received[earlier:])

        assert await platform.deliver(user, text, **details)
        await self.until(answered, seconds=60)
        self.model.requests.clear()

    async def fetch(self, path, status=200, **request):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with self.http.request("POST" if request else "GET", self.url + path, headers=headers, **request) as got:
            assert got.status == status, (path, got.status, await got.text())
            return await got.text()
