"""The outbox: messages that one event has queued and no other has finished."""

from msgspec import Struct

from gateway.conversation import events

#: Seconds for which sends are remembered: the longest rate window, and WeCom's check for duplicates.
REMEMBERED_FOR = 3600.0
_MOST_TIMES, _MOST_RATIONED = 1000, 50


class Pending(Struct, omit_defaults=True):
    message: events.Queued
    seq: int
    at: float
    #: How much of the text has been sent, and in how many parts.
    offset: int = 0
    parts: int = 0


class Outbox(Struct, omit_defaults=True):
    queue: dict[str, Pending] = {}
    #: When each recent text was last sent, by its digest, oldest first.
    recent: dict[int, float] = {}
    times: list[float] = []
    #: Where the platform rations sends: how many are left, and until when.
    left: int | None = None
    until: float | None = None
    #: The message of each of the latest rationed sends.
    rationed: list[str] = []
    #: The number of the event that last shut the window, and why. Nothing is sent until the person writes again.
    shut_at: int = 0
    why_shut: str = ""
    postponed_until: float = 0.0

    def is_held(self) -> bool:
        """Staff have been told of all that waits."""
        return bool(self.shut_at) and all(pending.seq < self.shut_at for pending in self.queue.values())

    def has_sends_to_spare(self) -> bool:
        """Where sends are rationed, a courtesy must leave one for the answer and one for the outcome."""
        return self.left is None or self.left > 2

    def has_reopened_since(self, message_id: str, allowed: int) -> bool:
        """None of the message went out in the present window, which began with `allowed` sends."""
        if self.left is None or message_id in self.queue:
            return False
        return message_id not in self.rationed[::-1][: allowed - self.left]

    def apply(self, event: events.OutboxEvent, seq: int, at: float) -> None:
        if isinstance(event, events.Queued):
            self.queue[event.id] = Pending(event, seq, at)
            return
        if isinstance(event, events.Delivered):
            self._remember(event.digest, at)
            if self.left:
                self.left -= 1
                self.rationed = [*self.rationed, event.id][-_MOST_RATIONED:]
            if event.upto is not None:
                self.queue[event.id].offset = event.upto
                self.queue[event.id].parts += 1
                return
        del self.queue[event.id]

    def _remember(self, digest: int, at: float) -> None:
        self.recent.pop(digest, None)
        self.recent[digest] = at
        while self.recent[oldest := next(iter(self.recent))] < at - REMEMBERED_FOR:
            del self.recent[oldest]
        self.times.append(at)
        while len(self.times) > _MOST_TIMES or self.times[0] < at - REMEMBERED_FOR:
            del self.times[0]
