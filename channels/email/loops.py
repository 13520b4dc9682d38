"""Cuts the exchange with an auto-responder that does not say what it is.

It is the answer that is refused, never the incoming mail: nothing is lost, the outbox turns to a person, and a flood
under an approver's address cannot drown her own reply.
"""

from typing import NamedTuple

import msgspec

from channels.base import Host
from channels.email.reading import digest
from channels.fields import to_json
from channels.messages import Outbound, Refused


class _Cap(NamedTuple):
    #: How many different mails are answered.
    most: int
    hours: int
    scope: str


_THREAD = _Cap(20, 1, "in one thread")
_SENDER = _Cap(100, 24, "from one sender")
_ITEM = _Cap(40, 1, "about one request or ticket")


class LoopGuard:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def refusal(self, message: Outbound) -> Refused | None:
        """Count the mail that this answers, once, however often it is answered or tried."""
        if not (answered := message.context.get("mail")):
            return None
        if message.reference:
            caps = {_ITEM: f"{message.user} {message.reference}"}
        else:
            # A thread is counted over all its senders: some responders change their address each time.
            caps = {_THREAD: message.thread or message.user, _SENDER: message.user}
        for cap, subject in caps.items():
            if not await self._admits(cap, f"answered/{digest(cap.scope, subject)}", answered):
                return Refused(f"taken for a mail loop: over {cap.most} mails {cap.scope} in {cap.hours} h")
        return None

    async def _admits(self, cap: _Cap, key: str, answered: str) -> bool:
        now, seconds = self._host.clock.now(), cap.hours * 3600

        def counted(stored: str | None) -> str:
            recent = {mail: at for mail, at in _times(stored).items() if at > now - seconds}
            if len(recent) < cap.most:
                recent.setdefault(answered, now)
            return to_json(recent)

        return answered in _times(await self._host.update(key, counted, seconds=seconds))


def _times(stored: str | None) -> dict[str, float]:
    return msgspec.json.decode(stored or "{}", type=dict[str, float])
