"""Which item a message answers. Evidence decides, in a fixed order; where it does not, the person is asked."""

from typing import Literal, NamedTuple

from channels import Inbound
from gateway.conversation.links import Link
from gateway.conversation.voices import TO_THE_USER
from gateway.replies import references
from gateway.replies.state import Desk, Item
from gateway.replies.verdict import read_verdict
from gateway.tickets.commands import is_command

Why = Literal["which_one", "conflict", "closed", "unknown", "changed", "unproven", "loose_file"]


class Matched(NamedTuple):
    item: Item
    #: What was typed, without the reference.
    text: str


class Doubt(NamedTuple):
    why: Why
    item: Item | None = None


class Context(NamedTuple):
    written_at: float
    #: This conversation's own messages that the platform says are answered.
    links: list[Link]
    #: The platform vouches for the sender.
    verified: bool
    #: The sender is an approver or staff.
    listed: bool
    #: A task waits for the answer to its own question.
    task_asking: bool
    #: How the sender may sign a message.
    names: tuple[str, ...] = ()


def match(desk: Desk, inbound: Inbound, context: Context) -> Matched | Doubt | None:
    """None means ordinary chat."""
    typed = references.typed_in(inbound.text, desk.references)
    quoted = references.heading(inbound.quote or "")
    echoed = {link.item for link in context.links if link.item}
    named = echoed | {desk.references[ref] for ref in (*typed.known, quoted) if ref in desk.references}
    if named:
        stray = typed.unknown_first or (quoted is not None and quoted not in desk.references)
        found = _named(desk, named, typed, stray=stray, proven=context.verified or bool(echoed))
        # A customer who writes on under "are you sure?" is chatting.
        is_chat = not context.listed and not _answers(typed.rest, context, desk.item(min(named)))
        return None if is_chat else found
    if not (context.listed or desk.references or typed.unknown):
        return None
    if not context.listed and not desk.open and typed.unknown:  # to a customer, #A123 is an order
        is_yes = read_verdict(references.without_any(typed.rest)).verdict == "approve"
        return Doubt("unknown") if is_yes else None
    if typed.unknown or quoted:
        meant_for_desk = context.listed and (typed.unknown_first or quoted is not None)
        answers = _answers(references.without_any(typed.rest), context, None)
        return Doubt("unknown") if meant_for_desk or answers else None
    return _unnamed(desk, inbound, context)


def _named(desk: Desk, named: set[str], typed: references.Typed, *, stray: bool, proven: bool) -> Matched | Doubt:
    if len(named) > 1 or stray:
        return Doubt("conflict")
    (item_id,) = named
    if (item := desk.open.get(item_id)) is None:
        return Doubt("closed", desk.item(item_id))
    if typed.unknown and item.kind not in ("ticket", "answer"):
        return Doubt("conflict")
    return Matched(item, typed.rest) if proven else Doubt("unproven")


def _unnamed(desk: Desk, inbound: Inbound, context: Context) -> Matched | Doubt | None:
    only = next(iter(desk.open.values())) if len(desk.open) == 1 else None
    if not _answers(inbound.text, context, only):
        return None
    answers_chat = context.links and all(link.voice in TO_THE_USER for link in context.links)
    if answers_chat and (context.verified or not desk.open):
        return None  # it answers something else that we said
    if not context.verified:
        return Doubt("unproven") if desk.open else None
    if inbound.echoes or inbound.quote is not None:
        return Doubt("which_one" if context.links else "unknown") if desk.references else None
    if desk.changed_at > desk.wrote_at and (desk.open or context.listed):
        return Doubt("changed", desk.item(desk.changed))
    if only and not is_command(inbound.text) and _is_the_one_question(desk, only, context):
        return Matched(only, inbound.text)
    return Doubt("which_one") if desk.open or (context.listed and is_command(inbound.text)) else None


def _answers(text: str, context: Context, item: Item | None) -> bool:
    """It is a yes, a no or a command, or comes close to one."""
    reading = read_verdict(text, item.mentions if item else (), context.names)
    return reading.verdict != "unclear" or reading.hedged or is_command(text)


def _is_the_one_question(desk: Desk, item: Item, context: Context) -> bool:
    if item.kind in ("ticket", "answer") or item.delivered_at is None or desk.questions_queued:
        return False
    agent_waits = context.task_asking or desk.agent_asked or desk.agent_spoke_at > item.delivered_at
    return not agent_waits and max(item.delivered_at, desk.questioned_at) <= context.written_at
