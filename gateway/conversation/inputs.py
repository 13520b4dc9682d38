"""What can be in an inbox: a person's message, or a post from another conversation. All of it is stored."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from agents.events import File
from channels import Bounce, Inbound, Takeover

ItemKind = Literal["approval", "confirm", "answer", "ticket"]
Action = Literal["reply", "claim", "note", "transfer", "close", "send"]
#: The `source` of a post from the API or the console, which has checked who is asking.
OUTSIDE = "outside"
#: Starts the dedupe key of an input that has a platform's own id.
FROM_PLATFORM = "in/"


class _Input(Struct, tag=True, tag_field="t", omit_defaults=True):
    pass


class Message(_Input):
    inbound: Inbound
    received_at: float

    @property
    def written_at(self) -> float:
        return min(self.received_at, self.inbound.written_at or self.received_at)


class Report(_Input):
    """The platform's own news about this conversation."""

    bounce: Bounce | None = None
    takeover: Takeover | None = None


class Erase(_Input):
    """Erase this conversation's words up to a moment, or else its copies of what other conversations have posted."""

    before: float = 0.0
    audit_before: float = 0.0
    #: Its person is being forgotten, so their files, memories and unsent messages go too.
    forgets: bool = False
    sources: tuple[str, ...] = ()


class Resend(_Input):
    """An operator's order to try an undelivered message again."""

    message: str


class _Post(_Input):
    #: The conversation that sent it.
    source: str
    #: The request or ticket that it is about.
    item: str


class Offer(_Post):
    """Put a request or a ticket before this conversation's person."""

    kind: ItemKind
    text: str
    #: One line, for lists of what is open.
    summary: str
    #: Seconds of failed sends after which it comes back as Unreachable.
    patience: float
    #: The values that a plain yes may repeat, as in "同意退款 300 元".
    mentions: tuple[str, ...] = ()
    files: tuple[File, ...] = ()


class Update(_Post):
    """News about an item that was offered here."""

    text: str
    closes: bool = False
    files: tuple[File, ...] = ()


class Bulletin(_Post):
    """A text that needs no answer."""

    text: str


class Decision(_Post):
    approve: bool
    reason: str
    #: The platform's id of the message that decided.
    message: str
    #: A key of `people`. Empty for the requester of a confirm.
    person: str = ""


class StaffAction(_Post):
    action: Action
    text: str
    files: tuple[File, ...] = ()
    #: A key of `people`. Empty for an outside help desk.
    person: str = ""


class Start(_Post):
    """Run one built-in tool as a task. `item` becomes the id of its call."""

    tool: str
    arguments: dict[str, Any]


class Unreachable(_Post):
    reason: str


Post = Offer | Update | Bulletin | Decision | StaffAction | Start | Unreachable
Body = Message | Report | Resend | Erase | Post
decode = msgspec.json.Decoder(Body).decode
