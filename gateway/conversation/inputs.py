"""What can be in an inbox: a person's message, or a post from another conversation. All of it is stored."""

from typing import Literal

import msgspec
from msgspec import Struct

from channels import Inbound

ItemKind = Literal["approval", "confirm", "ticket"]
Action = Literal["reply", "claim", "note", "transfer", "close"]


class _Input(Struct, tag=True, tag_field="t", omit_defaults=True):
    pass


class Message(_Input):
    inbound: Inbound
    received_at: float

    @property
    def written_at(self) -> float:
        return min(self.received_at, self.inbound.written_at or self.received_at)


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


class Update(_Post):
    """News about an item that was offered here."""

    text: str
    closes: bool = False


class Decision(_Post):
    approve: bool
    reason: str
    #: The platform's id of the message that decided.
    message: str


class StaffAction(_Post):
    action: Action
    text: str


class Unreachable(_Post):
    reason: str


Post = Offer | Update | Decision | StaffAction | Unreachable
decode = msgspec.json.Decoder(Message | Post).decode
