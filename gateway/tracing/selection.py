"""Picks one task's events out of a conversation's log. It calls nothing, so it can run in a thread."""

from collections.abc import Collection
from dataclasses import dataclass, field

from agents.events import Heard, TaskEvent, TaskJoined, TaskStarted
from agents.work import root_of
from gateway.conversation import events
from gateway.conversation.decoding import decode

#: Every body is [at, cause, {"t": tag, ...}], and a quote inside a text is escaped.
_TAKES_UNREAD = ('{"t":"TaskStarted"', '{"t":"TaskJoined"')


@dataclass
class Story:
    conversation: str
    #: Empty for a ticket that no task opened.
    task: str
    #: The task's events in order, with the messages that it took, its delegates, its requests and its ticket.
    records: list[events.Record] = field(default_factory=list)
    #: The number of each of them in the log, from 1.
    numbers: list[int] = field(default_factory=list)
    #: The ids of its requests and its ticket.
    items: set[str] = field(default_factory=set)
    #: What became of those in the conversations of approvers and staff, by conversation.
    desks: dict[str, list[events.Record]] = field(default_factory=dict)


def story_of(conversation: str, bodies: list[str], subject: str) -> Story | None:
    """`subject` is the id of a task, a call, a request or a ticket."""
    if (opening := _opening(bodies, subject)) is None:
        return None
    story = Story(conversation, root_of(opening.task))
    if isinstance(opening, events.TicketOpened):
        story.items.add(opening.ticket)
    start = _first(bodies, story.task or subject)
    while start and not _takes_unread(bodies[start - 1]):
        start -= 1
    picker, picked, unread = _Picker(story.task, story.items), {}, {}
    for number, body in enumerate(bodies[start:], start + 1):
        event = (record := decode(body))[2]
        is_ours = picker.takes(event)
        if is_ours:
            picked[number] = record
        elif isinstance(event, Heard):
            unread[number] = record
        if _reads(event):
            if is_ours:
                picked |= {n: heard for n, heard in unread.items() if not getattr(heard[2], "for_staff", False)}
            unread = {}
        elif is_ours and not story.task and isinstance(event, events.TicketOpened):
            picked |= dict(list(unread.items())[-1:])  # the message that opened it
    story.numbers = sorted(picked)
    story.records = [picked[number] for number in story.numbers]
    return story


def desk_side(bodies: list[str], items: Collection[str]) -> list[events.Record]:
    picker = _Picker("", set(items))
    start = min(_first(bodies, item) for item in items)
    return [record for record in map(decode, bodies[start:]) if picker.takes(record[2])]


def latest(bodies: list[str], most: int) -> list[str]:
    """The ids of the last tasks, and of tickets that have none. The newest comes first."""
    found: list[str] = []
    for body in reversed(bodies):
        match decode(body)[2]:
            case TaskStarted(task=subject, for_call="") | events.TicketOpened(ticket=subject, task=""):
                found.append(subject)
        if len(found) == most:
            break
    return found


def queued(bodies: list[str], message: str) -> events.Queued | None:
    mentions = (decode(body)[2] for body in bodies if message in body)
    return next((event for event in mentions if isinstance(event, events.Queued) and event.id == message), None)


def ticket_before(bodies: list[str], message: str) -> str:
    """The ticket that was open when this message was queued, or had just been closed."""
    for body in reversed(bodies[: _first(bodies, message)]):
        event = decode(body)[2]
        if isinstance(event, events.TicketEvent):
            return event.ticket
        if _reads(event):
            break
    return ""


def _opening(bodies: list[str], subject: str) -> TaskStarted | events.ApprovalRequested | events.TicketOpened | None:
    for body in bodies:
        if subject in body:
            match event := decode(body)[2]:
                case TaskStarted() if event.task == subject:
                    return event
                case events.ApprovalRequested() if subject in (event.item, event.call):
                    return event
                case events.TicketOpened() if event.ticket == subject:
                    return event
    return None


def _first(bodies: list[str], word: str) -> int:
    return next((index for index, body in enumerate(bodies) if word in body), len(bodies))


def _takes_unread(body: str) -> bool:
    return any(tag in body for tag in _TAKES_UNREAD) and _reads(decode(body)[2])


def _reads(event: events.Event) -> bool:
    return isinstance(event, TaskJoined) or (isinstance(event, TaskStarted) and not (event.direct or event.for_call))


class _Picker:
    def __init__(self, task: str, items: set[str]) -> None:
        self._task, self._items = task, items
        self._calls: set[str] = set()
        self._messages: set[str] = set()
        self._has_ticket = False

    def takes(self, event: events.Event) -> bool:
        is_ours = bool(self._task) and root_of(getattr(event, "task", "")) == self._task
        match event:
            case TaskEvent():
                return is_ours
            case Heard():
                return event.for_staff and self._has_ticket
            case events.ApprovalRequested() if is_ours:
                self._calls.add(event.call)
                self._items.add(event.item)
                return True
            case events.ApprovalEvent():
                return event.call in self._calls
            case events.TicketEvent() if is_ours or event.ticket in self._items:
                self._items.add(event.ticket)
                self._has_ticket = not isinstance(event, events.TicketClosed)
                return True
            case events.Queued():
                about_ticket = self._has_ticket and not event.task and event.voice in ("staff", "notice")
                if is_ours or about_ticket or event.item in self._items:
                    self._messages.add(event.id)
                return event.id in self._messages
            case events.OutboxEvent() | events.Bounced():
                return event.id in self._messages
            case events.Retrying():
                return event.subject == self._task
        return getattr(event, "item", "") in self._items
