"""A conversation's state: a fold over its events. Folding calls nothing."""

from msgspec import Struct, field

from agents.events import AgentEvent, TaskEnded
from agents.state import AgentState
from agents.work import Round
from gateway.approvals.state import Approval, apply_approval
from gateway.conversation import events
from gateway.conversation.holders import Holders
from gateway.conversation.voices import TO_THE_USER
from gateway.outbox.state import Outbox
from gateway.replies.state import Desk
from gateway.store.protocol import NEVER
from gateway.tickets.state import Ticket, apply_ticket

#: Raise it with any change to the state's shape or to the fold. Other snapshots are rebuilt from the log.
SNAPSHOT_FORMAT = 2


class State(Struct, omit_defaults=True):
    sender: events.Introduced | None = None
    agent: AgentState = field(default_factory=AgentState)
    outbox: Outbox = field(default_factory=Outbox)
    desk: Desk = field(default_factory=Desk)
    #: Not yet in the other conversation's inbox, with the number of the event.
    posts: dict[str, tuple[int, events.Posted]] = {}
    #: By call.
    approvals: dict[str, Approval] = {}
    ticket: Ticket | None = None
    retries: dict[str, int] = {}
    taken_over: bool = False
    customer: str = ""
    assigned: events.Assigned | None = None
    #: The number of the last event that left the log without any words.
    emptied_at: int = 0

    @property
    def silenced(self) -> bool:
        return self.taken_over or (self.ticket is not None and self.ticket.with_staff)

    def agent_has_work(self) -> bool:
        return self.agent.has_work(silenced=self.silenced)

    def may_send(self) -> bool:
        if not self.outbox.queue or self.outbox.is_held():
            return False
        # The last send that a platform allows is kept for the outcome.
        return self.outbox.left != 1 or self.silenced or not (self.approvals or self.agent_has_work())

    def deadline(self) -> float:
        if not (self.approvals or self.ticket or self.agent.tasks):
            return NEVER
        times = [approval.deadline() for approval in self.approvals.values()]
        times += [] if self.silenced else self.agent.timers().values()
        return min(filter(None, [*times, self.ticket.due_at if self.ticket else None]), default=NEVER)

    def wake_at(self) -> float | None:
        if self.posts or self.agent_has_work():
            return 0.0
        if self.may_send():
            return min(self.outbox.postponed_until, self.deadline())
        if self.agent.timers():
            return self.deadline()
        return self.deadline() if self.approvals or self.ticket or self.desk.open or self.outbox.queue else None

    def holders(self, item: str) -> Holders | None:
        """Who was given this conversation's request or ticket, while it is open."""
        if self.ticket and self.ticket.id == item:
            return self.ticket.holders
        return next((approval.holders for approval in self.approvals.values() if approval.item == item), None)

    def apply(self, event: events.Event, seq: int, at: float) -> None:
        match event:
            case AgentEvent():
                self.agent.apply(event, seq, at)
                if isinstance(event, TaskEnded):
                    self.retries.pop(event.task, None)
            case events.OutboxEvent():
                self._apply_to_outbox(event, seq, at)
            case events.Introduced():
                self.sender = event
            case events.Assigned():
                self.assigned = event
            case events.Linked():
                self.customer = event.customer
            case events.WindowOpened():
                self.outbox.left, self.outbox.until, self.outbox.shut_at = event.sends, event.until, 0
            case events.SendingPostponed():
                self.outbox.postponed_until = event.until
            case events.WindowShut():
                self.outbox.shut_at, self.outbox.why_shut = seq, event.reason
            case events.TakenOver():
                self.taken_over = event.active
                if event.text:
                    self.agent.note("staff", event.text)
            case events.Posted():
                self.posts[event.id] = (seq, event)
            case events.PostsDelivered():
                for post in event.ids:
                    del self.posts[post]
            case events.DeskEvent():
                self.desk.apply(event, at, self.sender.context if self.sender else {})
            case events.Offered() | events.Recalled():
                if holders := self.holders(event.item):
                    holders.apply(event)
            case events.ApprovalEvent():
                apply_approval(self.approvals, event, at)
            case events.TicketEvent():
                self.ticket = apply_ticket(self.ticket, event, at)
            case events.Erased():
                self.emptied_at = seq if event.whole else self.emptied_at
                self._drop_erased(event.before)
            case events.Retrying():
                # Inputs are retried one at a time, so an earlier input's count is done with.
                kept = (event.subject, *self.agent.tasks)
                self.retries = {subject: count for subject, count in self.retries.items() if subject in kept}
                self.retries[event.subject] = self.retries.get(event.subject, 0) + 1

    def _drop_erased(self, before: float) -> None:
        """So that the model is shown no empty turns."""
        agent = self.agent
        agent.summary = [turn for turn in agent.summary if any(turn)]
        agent.moods = [mood for mood in agent.moods if mood[0] > before]
        agent.transcript = [
            entry
            for entry in agent.transcript
            if (all(call.at > before for call in entry.calls) if isinstance(entry, Round) else entry.text)
        ]

    def _apply_to_outbox(self, event: events.OutboxEvent, seq: int, at: float) -> None:
        if isinstance(event, events.Queued):
            if event.voice in TO_THE_USER and event.text:
                self.agent.note("staff" if event.voice == "staff" else "agent", event.text, event.task)
            self.desk.note_queued(event, at)
        elif not isinstance(event, events.Delivered) or event.upto is None:
            self.desk.note_gone(self.outbox.queue[event.id].message, event)
        self.outbox.apply(event, seq, at)
