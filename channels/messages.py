"""What crosses the channel boundary: a message in, a message out, and how a send ended."""

import re
from typing import Literal

from msgspec import Struct

#: A channel_message_id, and the part number of a split message.
MESSAGE_ID = re.compile(r"(?<![a-z2-7])([a-z2-7]{26})(?:_([0-9]+))?(?![a-z2-7])")
#: Stands for the id that a click should have echoed. It names nothing, so the click is never taken for a bare yes.
UNKNOWN_ECHO = "-"
#: Bytes of one file, in or out.
LARGEST_FILE = 20 << 20


class Media(Struct, frozen=True):
    """A file and its bytes."""

    name: str
    #: Its MIME type.
    type: str
    data: bytes

    @property
    def is_image(self) -> bool:
        return self.type in ("image/png", "image/jpeg", "image/gif", "image/webp")


class Attachment(Struct, frozen=True, omit_defaults=True):
    """A file that came with a message: one that `Channel.fetch` can get from `source`, or one from `Host.keep`."""

    name: str = ""
    source: str = ""
    id: str = ""
    type: str = ""
    size: int = 0


class Inbound(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One message from a platform. It is stored as it stands, so a field's name and meaning never change."""

    #: The same on every delivery of this message, and on no other message of this conversation.
    id: str
    #: The platform's user id, in the form that `send` takes.
    sender: str
    #: Only what the person newly typed: no quote, no mention of the bot.
    text: str
    sender_name: str = ""
    #: The group's id. Empty in a 1:1 chat.
    chat: str = ""
    #: Separates one sender's conversations, as mail threads do.
    thread: str = ""
    #: Which of the channel's further accounts was written to. Each has its own conversations, as `Outbound.thread`.
    account: str = ""
    #: The latest moment at which it can have been written: a stamp in whole seconds is rounded up.
    written_at: float | None = None
    #: Ids that name the very message being answered: a channel_message_id, or an id from `Sent`.
    echoes: tuple[str, ...] = ()
    #: Ids of earlier messages in the thread. They find the conversation, and never decide anything.
    ancestors: tuple[str, ...] = ()
    #: The quoted text. Empty when something was quoted but its text is missing or is not ours; None without a quote.
    quote: str | None = None
    #: An auto-reply, a bounce or another bot. It approves nothing and gets no answer.
    machine: bool = False
    #: What the channel needs to answer in the right place. It comes back as `Outbound.context`.
    context: dict[str, str] = {}
    attachments: tuple[Attachment, ...] = ()
    #: A click whose event does not say in which chat it was made. The echoed message does.
    clicked: bool = False


class Bounce(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A message that the platform took has failed after all."""

    id: str
    #: Its channel_message_id, or an id from `Sent`.
    echo: str
    reason: str
    #: It can go once the person writes again.
    held: bool = False


class Takeover(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Someone has taken this user's chat over in the platform's own desk, or has let go of it."""

    id: str
    user: str
    active: bool
    #: What they wrote to the user.
    text: str = ""
    #: As in `Inbound`.
    account: str = ""


Arrival = Inbound | Bounce | Takeover


class Button(Struct, frozen=True):
    """A click comes back as an Inbound with `answer` as its text and the message's id in `echoes`."""

    label: str
    answer: Literal["ok", "no", "/claim", "/close"]


class Outbound(Struct, frozen=True, kw_only=True):
    """One part of one message, which already fits the channel's `max_size`."""

    #: The channel_message_id, with `_<n>` on the parts of a split message. The same on every retry.
    id: str
    user: str
    #: Starts with `#<reference>` when there is one.
    text: str
    chat: str = ""
    thread: str = ""
    #: "plain" text must reach the person letter for letter. An agent writes "markdown".
    style: Literal["plain", "markdown"] = "plain"
    #: The short reference, without its `#`, of the request or ticket that this is about.
    reference: str = ""
    #: The `context` of the message that this answers. Empty when the gateway writes first.
    context: dict[str, str] = {}
    #: The same text went to this conversation within the hour, so a duplicate check by content must be off.
    repeat: bool = False
    #: Only where the channel's `buttons` allows them.
    buttons: tuple[Button, ...] = ()
    #: Only where the channel's `files` allows them.
    files: tuple[Media, ...] = ()


class Sent(Struct, frozen=True):
    """The platform took it. `platform_ids` are whatever a reply may echo."""

    platform_ids: tuple[str, ...] = ()
    #: What `Channel.close_buttons` needs.
    card: str = ""


class RetryLater(Struct, frozen=True):
    """It was not sent, and may be later: throttling, an outage or a set-up fault. `after` is in seconds."""

    reason: str
    after: float = 0.0


class Refused(Struct, frozen=True):
    """This message will never reach this recipient."""

    reason: str


class Held(Struct, frozen=True):
    """The platform takes nothing for this person until they write again."""

    reason: str


class Unknown(Struct, frozen=True):
    """It may have been sent. The outbox sends it again under the same id."""

    reason: str


#: A `reason` is for operators. It is logged, so it holds no secret and none of the message's text.
SendResult = Sent | RetryLater | Refused | Held | Unknown
