"""A desk: the requests and tickets that are before one person in one chat."""

import re

from msgspec import Struct

from agents.events import File
from gateway.conversation import events
from gateway.conversation.inputs import ItemKind

#: Closed items keep their references, so that a late answer is not taken for one to something new.
_KEPT_CLOSED = 2000
#: Text with one of these asks something.
ASKS = re.compile(r"[?？吗嗎]")


class Item(Struct, omit_defaults=True):
    id: str
    kind: ItemKind
    reference: str
    origin: str
    summary: str
    patience: float
    mentions: tuple[str, ...] = ()
    delivered_at: float | None = None
    #: From the person's latest message about it, so that answers stay in its thread.
    context: dict[str, str] = {}
    #: What the channel needs to close its buttons.
    card: str = ""


class Desk(Struct, omit_defaults=True):
    open: dict[str, Item] = {}
    closed: dict[str, Item] = {}
    #: The item of each reference, open or closed.
    references: dict[str, str] = {}
    wrote_at: float = 0.0
    #: When something of theirs was last decided by someone else, withdrawn or expired, and what.
    changed_at: float = 0.0
    changed: str = ""
    #: Questions back that are still in the outbox, and when the last one could be read.
    questions_queued: int = 0
    questioned_at: float = 0.0
    #: When the agent last spoke, if they have not written since, and whether it asked something.
    agent_spoke_at: float = 0.0
    agent_asked: bool = False
    #: Files that wait for staff to say whom they are for. Their next message ends the wait.
    loose_files: tuple[File, ...] = ()

    def item(self, item_id: str) -> Item | None:
        return self.open.get(item_id) or self.closed.get(item_id)

    def apply(self, event: events.DeskEvent, at: float, context: dict[str, str]) -> None:
        match event:
            case events.Wrote():
                self.wrote_at = max(self.wrote_at, event.written_at)
                self.agent_spoke_at, self.agent_asked = 0.0, False
                self.loose_files = (*self.loose_files, *event.files) if event.files else ()
                if item := self.item(event.item):
                    item.context = context
            case events.ItemOpened():
                self.closed.pop(event.item, None)
                self.references[event.reference] = event.item
                self.open[event.item] = Item(
                    event.item, event.kind, event.reference, event.origin, event.summary, event.patience, event.mentions
                )
            case events.ItemClosed():
                item = self.closed[event.item] = self.open.pop(event.item)
                if not event.by_this_person and item.kind != "ticket":
                    self.changed_at, self.changed = at, event.item
                if len(self.closed) > _KEPT_CLOSED:
                    del self.references[self.closed.pop(next(iter(self.closed))).reference]

    def note_queued(self, message: events.Queued, at: float) -> None:
        if message.voice == "question":
            self.questions_queued += 1
        elif message.voice in ("agent", "staff"):
            self.agent_spoke_at, self.agent_asked = at, bool(ASKS.search(message.text[-200:]))

    def note_gone(self, message: events.Queued, how: events.OutboxEvent) -> None:
        readable_at = how.readable_at if isinstance(how, events.Delivered) else None
        if message.voice == "question":
            self.questions_queued -= 1
            self.questioned_at = readable_at or self.questioned_at
        elif (item := self.item(message.item)) and isinstance(how, events.Delivered):
            item.delivered_at, item.card = item.delivered_at or readable_at, how.card or item.card
