"""What every fake platform offers, so that one test can run on any of them."""

import re
from dataclasses import dataclass, field

from tests.fakes.server import FakeServer


@dataclass
class Received:
    """A message as the person sees it."""

    user: str
    text: str
    #: What the platform told the gateway, and echoes on a quote if it echoes anything.
    id: str = ""
    chat: str = ""
    raw: object = field(default=None, repr=False)

    @property
    def reference(self):
        return re.match(r"#[0-9A-Z]{4}", self.text)[0]


class FakePlatform(FakeServer):
    """`world` and `name` are set by World.add."""

    def __init__(self):
        self.received = []
        #: While set, every send is answered with the platform's own "try later".
        self.down = False
        #: Users to whom the platform refuses to send, for good.
        self.unknown_users = set()

    def config(self):
        """The channel's block in gateway.yaml."""
        raise AssertionError("a fake platform describes its channel")

    def user(self, name):
        """A user id in this platform's form."""
        return name

    async def deliver(self, user, text, *, quote=None, message_id=None):
        """Hand the gateway one message, and say whether it was acknowledged. `quote` is a Received."""
        raise AssertionError("a fake platform delivers messages")

    async def say(self, user, text, **details):
        """Deliver a message, and wait until the gateway has done all that follows from it."""
        assert await self.deliver(user, text, **details)
        await self.world.settle()

    @property
    def webhook(self):
        return f"{self.world.url}/webhooks/{self.name}"

    def to(self, user):
        return [message for message in self.received if message.user == user]

    def texts(self, user):
        return [message.text for message in self.to(user)]

    def last(self, user):
        return self.to(user)[-1]
