"""What every fake platform offers, so that one test can run on any of them."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gateway.testing.server import FakeServer

if TYPE_CHECKING:
    from gateway.testing.world import World


@dataclass
class Received:
    """A message as the person sees it."""

    user: str
    text: str
    #: What the platform told the gateway, and echoes on a quote if it echoes anything.
    id: str = ""
    chat: str = ""
    raw: Any = field(default=None, repr=False)
    #: The labels of its buttons, and its files as (name, bytes).
    buttons: tuple[str, ...] = ()
    files: tuple[tuple[str, bytes], ...] = ()

    @property
    def reference(self) -> str:
        found = re.match(r"#[0-9A-Z]{4}", self.text)
        assert found, f"no reference heads {self.text!r}"
        return found[0]


class FakePlatform(FakeServer):
    """`world` and `name` are set by World.add."""

    world: "World"
    name: str

    def __init__(self) -> None:
        #: What people can read, as it arrives. Cards of buttons, and files without text, are kept apart.
        self.received: list[Received] = []
        self.cards: list[Received] = []
        self.files: list[Received] = []
        #: While set, every send is answered with the platform's own "try later".
        self.down = False
        #: Users to whom the platform refuses to send, for good.
        self.unknown_users: set[str] = set()

    def config(self) -> dict[str, Any]:
        """The channel's block in gateway.yaml."""
        raise AssertionError("a fake platform describes its channel")

    def user(self, name: str) -> str:
        """A user id in this platform's form."""
        return name

    async def deliver(
        self, user: str, text: str, *, quote: Received | None = None, message_id: str | None = None
    ) -> bool:
        """Hand the gateway one message, and say whether it was acknowledged."""
        raise AssertionError("a fake platform delivers messages")

    async def say(self, user: str, text: str, **details: Any) -> None:
        """Deliver a message, and wait until the gateway has done all that follows from it."""
        assert await self.deliver(user, text, **details)
        await self.world.settle()

    @property
    def webhook(self) -> str:
        return f"{self.world.url}/webhooks/{self.name}"

    def to(self, user: str) -> list[Received]:
        return [message for message in self.received if message.user == user]

    def texts(self, user: str) -> list[str]:
        return [message.text for message in self.to(user)]

    def last(self, user: str) -> Received:
        return self.to(user)[-1]
