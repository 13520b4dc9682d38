"""What the gateway writes to a conversation's log. Events are stored: a tag or a field is never renamed or reused."""

from msgspec import Struct

from agents.events import AgentEvent, File, Gate
from gateway.conversation.inputs import ItemKind, Post
from gateway.conversation.voices import Voice


class GatewayEvent(Struct, tag=True, tag_field="t", omit_defaults=True):
    pass


class Introduced(GatewayEvent):
    """How the platform names the sender, and what the channel needs to answer them."""

    user: str
    name: str = ""
    context: dict[str, str] = {}


class Assigned(GatewayEvent):
    """A canary has given the conversation to this agent."""

    agent: str
    version: str


class Linked(GatewayEvent):
    customer: str


class Ignored(GatewayEvent):
    key: str
    why: str
    text: str = ""


class TakenOver(GatewayEvent):
    """Staff hold the chat in the platform's own desk, or have let go of it."""

    active: bool
    text: str = ""


class WindowOpened(GatewayEvent):
    """The person has written, so the platform takes messages again: this many, until then."""

    sends: int | None = None
    until: float | None = None


class SendingPostponed(GatewayEvent):
    """The wait for a platform is left to the store's timer, which frees the memory."""

    until: float


class WindowShut(GatewayEvent):
    reason: str


class Retrying(GatewayEvent):
    """Committed before work that a crash left behind is tried again."""

    #: A task's id, or an input's key.
    subject: str


class SetAside(GatewayEvent):
    key: str
    body: str


class Erased(GatewayEvent):
    """Earlier events have been rewritten without people's words."""

    #: The conversation's own are gone up to this moment.
    before: float = 0.0
    #: No words at all are left.
    whole: bool = False


class OutboxEvent(GatewayEvent):
    #: The channel_message_id.
    id: str


class Queued(OutboxEvent):
    text: str
    voice: Voice
    task: str = ""
    item: str = ""
    reference: str = ""
    #: None answers the latest message.
    context: dict[str, str] | None = None
    #: Seconds of failed sends after which it is given up.
    patience: float = 86_400.0
    files: tuple[File, ...] = ()
    buttons: bool = False
    #: It is no message, and puts its text in place of this card's buttons.
    closes: str = ""
    #: If it cannot be sent, it is dropped and nobody is troubled.
    optional: bool = False
    #: For a bulletin, the conversation that it is about.
    source: str = ""


class Delivered(OutboxEvent):
    """One part has gone out."""

    #: How much of the text has been sent. None for all of it.
    upto: int | None
    #: Of the part's text.
    digest: int
    #: The earliest moment at which the person can have read it.
    readable_at: float
    platform_ids: tuple[str, ...] = ()
    card: str = ""


class Undelivered(OutboxEvent):
    reason: str


class Dropped(OutboxEvent):
    """It no longer needs saying."""


class Bounced(GatewayEvent):
    """It had counted as delivered."""

    id: str
    reason: str


class Posted(GatewayEvent):
    id: str
    to: str
    post: Post


class PostsDelivered(GatewayEvent):
    ids: list[str]


class DeskEvent(GatewayEvent):
    """About the requests and tickets that are before this conversation's person."""


class Wrote(DeskEvent):
    key: str
    written_at: float
    #: The item that the message answers, and its text, if it was not ordinary chat.
    item: str = ""
    text: str = ""
    #: Sent by staff with no word on whom they are for.
    files: tuple[File, ...] = ()


class ItemOpened(DeskEvent):
    item: str
    kind: ItemKind
    reference: str
    origin: str
    summary: str
    patience: float
    mentions: tuple[str, ...] = ()


class ItemClosed(DeskEvent):
    item: str
    by_this_person: bool = False


class Offered(GatewayEvent):
    """This conversation's request or ticket was put before someone."""

    item: str
    #: Their conversation.
    desk: str
    person: str


class Recalled(GatewayEvent):
    item: str
    desk: str
    unreachable: bool = False


class ApprovalEvent(GatewayEvent):
    call: str


class Stage(Struct, frozen=True, omit_defaults=True):
    #: Teams and people.
    names: tuple[str, ...]
    #: Every one of them has to say yes, and not just one.
    everyone: bool = False


class ApprovalRequested(ApprovalEvent):
    item: str
    task: str
    gate: Gate
    #: Empty for a confirm, or where the policy asks nobody.
    stages: tuple[Stage, ...]
    expires_at: float
    stage: int = 0
    #: The version of the policy, and the highest total that the amount has reached.
    policy: str = ""
    total: float | None = None
    remind_at: float | None = None
    deputies_at: float | None = None


class ApprovalChased(ApprovalEvent):
    remind_at: float | None
    deputies_at: float | None


class ApprovalPaused(ApprovalEvent):
    pass


class ApprovalDecided(ApprovalEvent):
    approve: bool
    person: str
    desk: str
    message: str
    reason: str = ""
    #: The approver whose deputy they are.
    stands_for: str = ""
    #: More yeses are needed.
    partial: bool = False


class ApprovalEnded(ApprovalEvent):
    pass


class TicketEvent(GatewayEvent):
    ticket: str


class TicketOpened(TicketEvent):
    team: str
    reason: str
    detail: str = ""
    task: str = ""
    priority: str = "normal"


class TicketRanked(TicketEvent):
    """A further reason has made it more pressing."""

    priority: str


class TicketTimed(TicketEvent):
    """When it is next looked at, and how often its team has been reminded of it."""

    due_at: float
    raised: int = 0


class TicketNoted(TicketEvent):
    person: str
    text: str


class TicketClaimed(TicketEvent):
    person: str


class TicketTransferred(TicketEvent):
    person: str
    team: str


class TicketWarned(TicketEvent):
    """Someone who tried to close it was shown these writes of unknown outcome."""

    calls: list[str]


class TicketClosed(TicketEvent):
    person: str
    note: str = ""


Event = AgentEvent | GatewayEvent
#: When it happened, the number of the event that caused it (0 if an input did), and the event.
Record = tuple[float, int, Event]
