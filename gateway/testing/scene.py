"""The small project that the contract runs: three workflows and one tool, with no model."""

import asyncio
import re
from collections.abc import Coroutine
from typing import Any, TypeVar

from channels.registry import channel_class
from gateway.store import Store
from gateway.testing.platform import FakePlatform, Received
from gateway.testing.world import World

T = TypeVar("T")
#: Seconds that the clock moves at each look, so that retries and pings come soon.
_STEP = 0.1
_TOOL = """
from pathlib import Path

def pay(order):
    with Path(__file__).with_name("paid").open("a") as paid:
        print(order, file=paid)
    return {}
"""


class Scene:
    """`user` and `approver` are on the channel under test. Requests for approval come from web visitors."""

    def __init__(self, world: World, platform: FakePlatform) -> None:
        self.world = world
        #: Untyped, since what a fake offers beyond FakePlatform depends on its platform.
        self.platform: Any = platform
        self.user, self.approver = platform.user("ann"), platform.user("li")

    async def start(self) -> None:
        world = self.world
        await world.add("tested", self.platform)
        self.max_size = channel_class(world.config["channels"]["tested"]["type"]).max_size
        # Over one message by a half, in characters of three bytes; none repeats soon, so a swap shows.
        self.long_text = "".join(chr(0x4E00 + n % 20_000) for n in range(self.max_size // 2))
        (world.folder / "tools.py").write_text(_TOOL)
        (world.folder / "paid").touch()
        order = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
        pay = {"description": "Pay an order.", "python": "tools.py:pay", "input": order}
        steps = {
            "echo": {"answer": {"say": "heard {{ user_input }}"}},
            "recite": {"answer": {"say": self.long_text}},
            "pay": {"call": {"tool": "pay", "params": {"order": "$user_input"}}},
        }
        world.config["channels"]["visitors"] = {"type": "web"}
        world.config |= {
            "people": {"li": {"name": "Li", "teams": ["finance"], "addresses": [f"tested:{self.approver}"]}},
            "tools": {"pay": pay | {"access": "approve", "approval": {"by": "finance"}}},
            "workflows": {name: {"triggers": [name], "steps": steps[name]} for name in steps},
            "agents": {"agent": {"tools": ["pay"], "workflows": list(steps), "fallback": "not understood"}},
        }
        await world.start()

    @property
    def store(self) -> Store:
        assert self.world.gateway
        return self.world.gateway.services.store

    def answers(self, user: str = "") -> list[str]:
        """The number in each answer to an "echo <number>", in the order of arrival."""
        return re.findall(r"(?s)heard .*?echo (\d+)", "\n".join(self.platform.texts(user or self.user)))

    def paid(self) -> list[str]:
        return re.findall(r"order\d+", (self.world.folder / "paid").read_text())

    async def until_answered(self, number: str, user: str = "") -> None:
        await self.world.until(lambda: number in self.answers(user), step=_STEP)
        await self.world.settle()

    async def echo(self, number: str, user: str = "", **details: Any) -> None:
        assert await self.platform.deliver(user or self.user, f"echo {number}", **details)
        await self.until_answered(number, user)

    async def request(self, order: str) -> Received:
        """Have a new visitor ask for a payment, and return the request as the approver sees it."""
        # Some platforms let a bot only answer, and only a few times.
        await self.echo(str(len(self.platform.to(self.approver))), self.approver)
        http, url = self.world.http, f"{self.world.url}/webhooks/visitors"
        async with http.post(f"{url}/visitors") as response:
            headers = {"Authorization": f"Bearer {(await response.json())['token']}"}
        async with http.post(f"{url}/messages", json={"id": "1", "text": f"pay {order}"}, headers=headers) as response:
            assert response.status == 200

        def requests() -> list[Received]:
            return [message for message in self.platform.to(self.approver) if order in message.text]

        await self.world.until(requests, step=_STEP)
        await self.world.settle()
        return requests()[0]

    async def card(self, order: str) -> Received:
        """Make a request, and return what holds its buttons: the request itself, or a card behind it."""
        earlier = len(self.platform.cards)
        request = await self.request(order)
        await self.world.until(lambda: request.buttons or self.platform.cards[earlier:], step=_STEP)
        return request if request.buttons else self.platform.cards[earlier]

    async def until_paid(self) -> None:
        await self.world.until(self.paid, step=_STEP)
        await self.world.settle()

    async def while_time_passes(self, job: Coroutine[Any, Any, T]) -> T:
        task = asyncio.create_task(job)
        try:
            await self.world.until(task.done, step=_STEP * 3)
        finally:
            task.cancel()
        return task.result()
