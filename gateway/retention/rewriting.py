"""Works out a log without what an order erases. It calls nothing, so it can run in a thread."""

from dataclasses import dataclass, field

import msgspec

from agents.events import Heard, TaskStarted
from gateway.conversation import events
from gateway.conversation.inputs import Erase
from gateway.conversation.state import State
from gateway.retention import words


@dataclass
class Rewritten:
    #: The new body of each event that changes, by its number, and what those events were.
    bodies: dict[int, str] = field(default_factory=dict)
    erased: list[events.Event] = field(default_factory=list)
    #: The fold of the new log.
    state: State = field(default_factory=State)
    #: The conversation's own words are gone up to this moment.
    before: float = 0.0
    #: When the oldest words that are left were stored.
    oldest: float | None = None


def rewrite(history: list[events.Record], order: Erase) -> Rewritten:
    was, result = State(), Rewritten()
    for seq, (at, _, event) in enumerate(history, 1):
        was.apply(event, seq, at)
    result.before = _cut(history, was, order.before)
    items = {e.item for _, _, e in history if isinstance(e, events.ItemOpened) and e.origin in order.sources}
    blanks = [words.without(event, words.TEXT) for _, _, event in history]
    worded = [seq for seq, (_, _, event) in enumerate(history, 1) if blanks[seq - 1] != event]

    def goes(seq: int) -> bool:
        at, _, event = history[seq - 1]
        return not _is_needed(event, was) and (at <= result.before or _is_copy(event, order.sources, items))

    going = set(filter(goes, worded))
    if left := [seq for seq in worded if seq not in going]:
        result.oldest = history[left[0] - 1][0]
        going -= _identity(history)
    for seq, (at, cause, event) in enumerate(history, 1):
        new = blanks[seq - 1] if seq in going else event
        if at <= min(order.audit_before, result.before):
            new = words.without(new, words.AUDIT)
        if new != event:
            result.bodies[seq] = msgspec.json.encode((at, cause, new)).decode()
            result.erased.append(event)
        result.state.apply(new, seq, at)
    return result


def _cut(history: list[events.Record], state: State, before: float) -> float:
    """A task that is still open keeps everything from the message that started it."""
    for at, cause, event in history:
        if isinstance(event, TaskStarted) and event.task in state.agent.tasks:
            return min(before, (history[cause - 1][0] if cause else at) - 0.001)
    return before


def _identity(history: list[events.Record]) -> set[int]:
    """The latest name and link. They are recorded only when they change, and a live conversation needs them."""
    kinds = (events.Introduced, events.Linked)
    latest = {type(event): seq for seq, (_, _, event) in enumerate(history, 1) if isinstance(event, kinds)}
    return set(latest.values())


def _is_needed(event: events.Event, state: State) -> bool:
    is_on_its_way = isinstance(event, events.Queued | events.Posted) and (
        event.id in state.outbox.queue or event.id in state.posts
    )
    return is_on_its_way or _item_of(event) in state.desk.open


def _is_copy(event: events.Event, sources: tuple[str, ...], items: set[str]) -> bool:
    match event:
        case events.Queued(voice="question", item=""):  # it lists whatever was open
            return bool(items)
        case events.Queued() if event.source:
            return event.source in sources
        case events.SetAside():
            return any(msgspec.json.encode(source).decode() in event.body for source in sources)
    return _item_of(event) in items


def _item_of(event: events.Event) -> str:
    return getattr(event.post if isinstance(event, events.Posted) else event, "item", "")


def message_ids(erased: list[events.Event]) -> set[str]:
    """As a channel knows them."""
    sent = {event.id for event in erased if isinstance(event, events.Queued)}
    return sent | {event.key for event in erased if isinstance(event, Heard | events.Wrote | events.Ignored)}
