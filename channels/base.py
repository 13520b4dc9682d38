"""The contract between a channel and the gateway."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Annotated, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

import aiohttp
from aiohttp import web
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr
from yarl import URL

from channels.messages import Arrival, Attachment, Inbound, Media, Outbound, SendResult


def _base_url(value: str) -> str:
    url = URL(value)
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("write a full address that starts with https://")
    return value.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base_url)]
Secret = Annotated[SecretStr, Field(min_length=1)]


class Settings(BaseModel):
    """A block of the configuration. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class ChannelSettings(Settings):
    type: str
    agent: str | None = Field(None, description="Who answers here. May be left out when there is one agent.")
    rate_limit: bool = Field(True, description="false lifts the pacing, in and out, for load tests.")
    flood_limit: int = Field(60, ge=1, description="Messages a minute from one sender that reach the agent.")
    allow: list[str] | None = Field(None, description="The only users and groups that are heard, beside `people`.")
    buttons: bool = Field(True, description="false sends requests as text alone.")
    working_notice: bool | None = Field(
        None, description='Say "working on it" in a slow turn. On by default where sends are not metered.'
    )


class Forbidden(Exception):
    """The caller is not the platform. The router answers 403."""


class Malformed(Exception):
    """The body cannot be read. The router answers 400 with this text."""


class Rate(NamedTuple):
    """A platform's limit: at most `sends` in any `seconds`, to one chat or over the whole channel."""

    sends: int
    seconds: float
    per: Literal["chat", "channel"]


class Allowance(NamedTuple):
    """A platform takes only `sends` messages after each of the person's own, and only for `seconds`."""

    sends: int
    seconds: float


class Unavailable(Exception):
    """A file cannot be had, or a credential does not work. The text says why, and holds no secret."""


class Clock(Protocol):
    def now(self) -> float: ...

    async def sleep(self, seconds: float) -> None: ...


class Host(Protocol):
    """What the gateway lends to one channel."""

    @property
    def name(self) -> str:
        """The channel's name in the configuration."""

    @property
    def clock(self) -> Clock: ...

    @property
    def http(self) -> aiohttp.ClientSession:
        """A shared session, with a 10 s timeout and no cookies."""

    async def accept(self, message: Arrival) -> None:
        """Store a message, or recognise it as stored. Acknowledge only after this returns.

        It never waits for the agent. It raises OSError when the store cannot commit, as do the others.
        """

    async def recall(self, key: str) -> str | None:
        """Read one of this channel's own values, such as a cursor or a token."""

    async def remember(self, key: str, value: str, *, seconds: float | None = None) -> None:
        """Store a value durably, for good or for so many seconds."""

    async def update(self, key: str, change: Callable[[str | None], str], *, seconds: float | None = None) -> str:
        """Replace a value atomically, among all nodes. `change` may be called several times."""

    def exclusive(self, key: str) -> AbstractAsyncContextManager[None]:
        """A block that one node at a time is in. It ends with OSError if this node loses its turn."""

    async def wants_files(self, message: Inbound) -> bool:
        """Ask before `keep`. False if the sender is not heard, or the message is stored with its files already."""

    async def keep(self, file: Media) -> Attachment:
        """Store a file that came inside a message."""

    def report(self, part: str, fault: str) -> None:
        """Say what is wrong with a part, such as "socket", or with an empty text that it works again."""


SettingsT = TypeVar("SettingsT", bound=ChannelSettings)


class Channel(ABC, Generic[SettingsT]):
    """One platform. Building one does no I/O."""

    settings_model: ClassVar[type[ChannelSettings]]
    #: The largest `size` of one message. The outbox splits longer text.
    max_size: ClassVar[int]
    #: The largest webhook body, in bytes.
    max_body: ClassVar[int] = 1 << 20
    rates: ClassVar[tuple[Rate, ...]] = ()
    #: "Li" and "li" are the same user.
    ids_ignore_case: ClassVar[bool] = False
    #: False where anyone can write any sender, as in mail. Only an echoed channel_message_id then proves who wrote.
    verifies_senders: ClassVar[bool] = True
    #: False for a group's webhook, where nobody can answer.
    receives: ClassVar[bool] = True
    #: Buttons go on the request itself, or on a card behind it that holds one line of text.
    buttons: Literal["none", "inline", "card"] = "none"
    #: Files go with a text, or each in a message of its own.
    files: Literal["none", "attached", "apart"] = "none"
    #: Whether a "working on it" notice is free, uses up a quota, or makes no sense.
    notices: ClassVar[Literal["free", "metered", "never"]] = "metered"
    allowance: ClassVar[Allowance | None] = None
    #: It implements `draft`.
    streams: bool = False
    #: "one": `listen` runs on one node at a time. "sender": likewise, and only that node can send.
    listeners: Literal["all", "one", "sender"] = "all"

    def __init__(self, settings: SettingsT, host: Host) -> None:
        self.settings = settings
        self.host = host

    def screen(self, request: web.Request) -> None:
        """Raise Forbidden if the headers alone rule a webhook call out, so that its body is never read."""
        return

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        """Answer a call to /webhooks/<name>, or to a path below it (`request.match_info["rest"]`, such as "/events").

        Verify, decode and `host.accept`. Raise Forbidden or Malformed; acknowledge and ignore unknown events.
        """
        raise web.HTTPNotFound

    async def listen(self) -> None:
        """Hold a socket or poll a mailbox until cancelled. If this raises, it is started again after a pause."""
        return

    @abstractmethod
    async def send(self, message: Outbound) -> SendResult:
        """Try once. The outbox owns retries, and may offer the same message again.

        Network errors from `host.http` and TokenUnavailable may be left to propagate: the outbox classifies them.
        """

    async def draft(self, message: Outbound) -> None:
        """Show the whole text so far of an answer in the making. The next `send` replaces it."""
        return

    async def close_buttons(self, card: str, message: Outbound) -> None:
        """Put the message's text in place of a card's buttons. It is tried once."""
        return

    async def fetch(self, source: str) -> Media:
        """Download an attachment. Raise Unavailable if trying again is of no use."""
        raise Unavailable("this channel takes no files")

    async def erase(self, user: str, message_ids: set[str] | None) -> None:
        """Erase what the channel itself keeps of these messages, sent or received. None means all of this user's."""
        return

    async def check(self) -> None:
        """Try each credential, and send nothing. Raise Unavailable with the fix."""
        return

    def size(self, text: str, style: str) -> int:
        """How much of `max_size` this text takes once rendered."""
        return len(text.encode())

    async def close(self) -> None:
        """Release connections. Called once, after the last send."""
        return
