"""Counts each sender's messages on one channel, over all their threads and chats."""

from dataclasses import dataclass, field
from typing import Literal

_WINDOW = 60.0


@dataclass
class _Sender:
    #: When their latest messages were written, and when the last one was read.
    written: list[float] = field(default_factory=list)
    read_at: float = 0.0
    excused_at: float = 0.0


class Floods:
    def __init__(self) -> None:
        #: The least recently heard first.
        self._senders: dict[str, _Sender] = {}

    def count(self, user: str, written_at: float, now: float, limit: int) -> Literal["within", "just_over", "over"]:
        sender = self._senders[user] = self._senders.pop(user, _Sender())
        sender.read_at = now
        while self._senders[oldest := next(iter(self._senders))].read_at < now - _WINDOW:
            del self._senders[oldest]
        sender.written = [at for at in sender.written if abs(at - written_at) < _WINDOW]
        if len(sender.written) > limit:
            return "over"
        sender.written.append(written_at)
        return "just_over" if len(sender.written) > limit else "within"

    def excuse(self, user: str) -> bool:
        """Let the message just counted through after all, once in a window."""
        sender = self._senders[user]
        if is_due := sender.excused_at <= sender.read_at - _WINDOW:
            sender.excused_at = sender.read_at
        return is_due
