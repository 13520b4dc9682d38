"""Carries out an order to erase, inside one conversation, as one commit."""

import asyncio
from typing import Literal

from agents.events import Heard, TaskEnded
from gateway import memories, records
from gateway.clock import DAY
from gateway.conversation import events, links
from gateway.conversation.inputs import Erase, StaffAction
from gateway.conversation.log import Conversation
from gateway.outbox import undelivered
from gateway.retention import ages, words
from gateway.retention.rewriting import Rewritten, message_ids, rewrite
from gateway.store import Entry, Input
from gateway.tracing import index

#: "open": a request or a ticket stands in the way. "busy": try again in a moment.
Outcome = Literal["erased", "open", "busy"]


def outcome_key(order_id: str) -> str:
    return f"erasure/{order_id}"


async def erase(conversation: Conversation, pending: Input, order: Erase) -> None:
    obstacle = _obstacle(conversation, order)
    prepared = None if obstacle else await _prepare(conversation, order)
    outcome: Outcome = "erased" if prepared else obstacle or "busy"
    conversation.taking(pending)
    if prepared:
        _stage(conversation, order, *prepared)
    else:
        conversation.record(events.Ignored(pending.key, outcome))
    conversation.put(Entry(outcome_key(pending.key), outcome, conversation.services.clock.now() + DAY))
    await conversation.commit()


def open_matters(conversation: Conversation) -> list[str]:
    """What keeps this conversation's person from being forgotten."""
    state = conversation.state
    return [
        *(f"{approval.gate} {approval.call}" for approval in state.approvals.values()),
        *([f"ticket {state.ticket.id}"] if state.ticket else []),
        *(f"#{item.reference} on their desk" for item in state.desk.open.values() if item.kind != "confirm"),
    ]


def _obstacle(conversation: Conversation, order: Erase) -> Outcome | None:
    state = conversation.state
    if order.sources:
        return None
    if state.approvals or state.ticket or (order.forgets and state.desk.open):
        return "open"
    return "busy" if state.posts or state.agent_has_work() else None


async def _prepare(conversation: Conversation, order: Erase) -> tuple[Rewritten, list[Entry]] | None:
    """None if the conversation has moved on meanwhile. What is outside the log goes first: a crash loses no trail."""
    _let_go(conversation, order)
    await conversation.commit()
    version, history = conversation.version, await conversation.history()
    if _obstacle(conversation, order):
        return None
    result = await asyncio.to_thread(rewrite, history, order)
    entries = await _records(conversation, order, [event for at, _, event in history if at <= result.before])
    for _, _, event in history:
        if order.forgets or (isinstance(event, events.ItemOpened) and event.origin in order.sources):
            entries += [Entry(entry.key, None) for entry in index.entries(conversation.key, event, 0)]
    if order.forgets:
        entries += await _belongings(conversation, history)
    if order.forgets or result.erased:
        await conversation.channel.erase(conversation.user, None if order.forgets else message_ids(result.erased))
    return (result, entries) if conversation.version == version == len(history) else None


def _let_go(conversation: Conversation, order: Erase) -> None:
    """Of unsent messages, and of tasks whose question nobody is going to answer."""
    state = conversation.state
    for pending in list(state.outbox.queue.values()):
        message, item = pending.message, state.desk.item(pending.message.item)
        source = item.origin if item and item.id in state.desk.closed else message.source
        is_copy = source in order.sources and not message.closes
        has_expired = not item and pending.at <= order.before
        if order.forgets or is_copy or has_expired:
            conversation.record(events.Dropped(message.id))
    tasks = list(state.agent.tasks.values())
    is_abandoned = order.before and not any(task.wake_at or (task.asked_at or 0) > order.before for task in tasks)
    if order.forgets or is_abandoned:
        for task in reversed(tasks):
            conversation.record(TaskEnded(task.id, "dropped"))


async def _records(conversation: Conversation, order: Erase, expired: list[events.Event]) -> list[Entry]:
    store, entries = conversation.services.store, []
    calls = {event.call for event in expired if isinstance(event, events.ApprovalRequested)}
    tickets = {event.ticket for event in expired if isinstance(event, events.TicketOpened)}
    found: list[records.ApprovalRecord | records.TicketRecord | None]
    found = [await records.find(store, "approvals", call) for call in calls]
    found += [await records.find(store, "tickets", ticket) for ticket in tickets]
    for record in filter(None, found):
        kind: records.Kind = "approvals" if isinstance(record, records.ApprovalRecord) else "tickets"
        left = words.without(record, words.TEXT)
        if order.forgets:
            left = words.without(left, words.PERSONAL)
            if isinstance(left, records.ApprovalRecord):
                left.arguments = words.impersonal(left.arguments)
        if record.created_at <= order.audit_before:
            entries += [entry._replace(value=None) for entry in records.entries(kind, record, is_open=False)]
        elif left != record:
            entries += records.entries(kind, left, is_open=False)
    return entries


async def _belongings(conversation: Conversation, history: list[events.Record]) -> list[Entry]:
    """Removes their files, and gives the entries that remove their memories, reply links and undelivered messages."""
    store, sent = conversation.services.store, {}
    for file in _own_files(history):
        await store.put_file(file, None)
    keys = await undelivered.keys_of(store, conversation.key)
    for _, _, event in history:
        if isinstance(event, events.Linked) and event.customer:
            keys.append(memories.key_of(event.customer))
        elif isinstance(event, events.Queued):
            sent[event.id] = event
            keys.append(links.entry(conversation.key, event, 0).key)
        elif isinstance(event, events.Delivered):
            keys += [links.entry(conversation.key, sent[event.id], 0, each).key for each in event.platform_ids]
    return [Entry(key, None) for key in keys]


def _own_files(history: list[events.Record]) -> set[str]:
    """On a desk, the files of an item belong to a customer's case, and so do those that were sent into one."""
    own: set[str] = set()
    given: set[str] = set()
    for _, _, event in history:
        is_own_message = isinstance(event, events.Queued) and event.voice != "item"
        if isinstance(event, events.Posted) and isinstance(event.post, StaffAction):
            given.update(words.files_in(event))
        elif isinstance(event, Heard | events.Wrote | events.Posted) or is_own_message:
            own.update(words.files_in(event))
    return own - given


def _stage(conversation: Conversation, order: Erase, result: Rewritten, entries: list[Entry]) -> None:
    # The other parts hold only what is still open, and jobs in flight refer to them.
    state, fresh = conversation.state, result.state
    state.desk = fresh.desk
    if not order.sources:
        state.agent, state.sender, state.customer = fresh.agent, fresh.sender, fresh.customer
    conversation.rewrite(result.bodies)
    for entry in entries:
        conversation.put(entry)
    conversation.record(events.Erased(result.before, whole=result.oldest is None))
    if result.oldest and not order.sources:
        conversation.put(ages.entry(ages.TEXT, max(result.oldest, order.before), conversation.key))
