"""Approvals and tickets as the API, the console and webhooks show them. They are an index: the log is the truth."""

from typing import Any, Literal, overload

import msgspec
from msgspec import Struct

from agents.events import File
from gateway.config import Config
from gateway.conversation.inputs import Bulletin
from gateway.conversation.log import Conversation
from gateway.places import Place
from gateway.store import Entry, Store
from gateway.store.protocol import LISTED

Kind = Literal["approvals", "tickets"]
ApprovalStatus = Literal["pending", "paused", "approved", "answered", "rejected", "expired", "withdrawn", "failed"]


class DecisionRecord(Struct):
    at: float
    #: Empty where the policy approved by itself.
    person: str
    stands_for: str
    approve: bool
    reason: str
    #: The conversation in which they answered, and the platform's id of their message.
    source: str
    message: str


class ApprovalRecord(Struct, kw_only=True):
    id: str
    conversation: str
    task: str
    #: What a Decision must name. It changes with each stage.
    item: str
    kind: Literal["approval", "answer"]
    created_at: float
    expires_at: float
    status: ApprovalStatus
    requester: str
    tool: str
    arguments: dict[str, Any]
    summary: str
    #: As the approver sees it.
    text: str
    attachments: tuple[File, ...] = ()
    policy_version: str
    total: float | None
    #: The people who can decide it now.
    approvers: list[str]
    decisions: list[DecisionRecord]
    #: How the call ended, once it has: done, failed, unknown or declined.
    outcome: str = ""
    result: Any = None
    problem: str = ""
    ended_at: float | None = None


class Fact(Struct):
    source: str
    as_of: float
    values: dict[str, Any]


class FactPack(Struct, kw_only=True):
    who: str
    customer: str
    verified: bool
    wants: str
    why: str
    detail: str
    #: From tools alone.
    facts: list[Fact]
    done: list[Fact]
    promised: list[str]
    open: list[str]
    frustration: list[float]
    #: Id and name.
    attachments: list[tuple[str, str]]
    notes: list[str]
    #: Speaker and text.
    turns: list[tuple[str, str]]
    trace: str
    link: str


class TicketRecord(Struct, kw_only=True):
    id: str
    conversation: str
    created_at: float
    updated_at: float
    status: Literal["open", "claimed", "closed"]
    team: str
    owner: str
    priority: str
    reason: str
    pack: FactPack


_TYPES: dict[Kind, Any] = {"approvals": ApprovalRecord, "tickets": TicketRecord}


def keep(conversation: Conversation, kind: Kind, record: ApprovalRecord | TicketRecord, *, is_open: bool) -> None:
    for entry in entries(kind, record, is_open=is_open):
        conversation.put(entry)


def entries(kind: Kind, record: ApprovalRecord | TicketRecord, *, is_open: bool) -> list[Entry]:
    place, value = f"{record.created_at:015.3f}-{record.id}", msgspec.json.encode(record).decode()
    return [
        Entry(f"record/{kind}/{record.id}", place),
        Entry(f"{LISTED}{kind}/all/{place}", value),
        Entry(f"{LISTED}{kind}/open/{place}", value if is_open else None),
    ]


def subscribers(config: Config, event: str) -> list[str]:
    """The outgoing webhooks that are told of this event. One that lists no events is told of all."""
    webhooks = {name: channel for name, channel in config.channels.items() if channel.type == "webhook"}
    return [name for name, hook in webhooks.items() if event in (getattr(hook, "events", None) or (event,))]


def emit(conversation: Conversation, event: str, subject: str, data: object) -> None:
    """Tell the outgoing webhooks. Those about one subject arrive in order."""
    for name in subscribers(conversation.services.config, event):
        body = {"type": event, "timestamp": conversation.services.local().isoformat(), "data": data}
        post = Bulletin(conversation.key, subject, msgspec.json.encode(body).decode())
        conversation.post(Place(name, subject).key, post)


@overload
async def find(store: Store, kind: Literal["approvals"], record_id: str) -> ApprovalRecord | None: ...
@overload
async def find(store: Store, kind: Literal["tickets"], record_id: str) -> TicketRecord | None: ...
async def find(store: Store, kind: Kind, record_id: str) -> Any:
    place = await store.get(f"record/{kind}/{record_id}")
    value = place and await store.get(f"{LISTED}{kind}/all/{place}")
    return msgspec.json.decode(value, type=_TYPES[kind]) if value else None


async def listed(
    store: Store, kind: Kind, *, open_only: bool, after: str = "", limit: int = 50
) -> tuple[list[Any], str | None]:
    """Open ones come oldest first, and all of them newest first. Also gives the `after` of the next page."""
    prefix = f"{LISTED}{kind}/{'open' if open_only else 'all'}/"
    rows = await store.page(prefix, after and prefix + after, limit + 1, descending=not open_only)
    found = [msgspec.json.decode(value, type=_TYPES[kind]) for _, value in rows[:limit]]
    return found, rows[limit - 1][0].removeprefix(prefix) if len(rows) > limit else None
