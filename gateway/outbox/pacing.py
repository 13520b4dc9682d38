"""Keeps one channel's sends under its platform's rate limits."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Sequence

from channels import Clock, Rate
from gateway.outbox.floods import Floods

#: Sends do not arrive with the spacing that they left with.
_MARGIN = 1.05


class Pacer:
    def __init__(self, rates: Sequence[Rate], clock: Clock, nodes: Callable[[], int] = lambda: 1) -> None:
        """Each of the `nodes` keeps to its share of what they all send to."""
        self._nodes = nodes
        #: The pacing of what comes in.
        self.floods = Floods()
        self._clock = clock
        self._per_chat = [rate for rate in rates if rate.per == "chat"]
        self._overall = [rate for rate in rates if rate.per == "channel"]
        self._window = max((rate.seconds for rate in rates), default=0.0) * _MARGIN
        #: Send times by chat, the least recently used first.
        self._chats: dict[str, list[float]] = {}
        self._all: list[float] = []
        self._turn = asyncio.Lock()

    async def wait(self, chat: str, earlier: Sequence[float], *, in_group: bool = False) -> None:
        """Return when one send may go. `earlier` are the chat's stored send times, which outlast a restart."""
        while self._window:
            sharing = self._nodes() if in_group else 1
            times = self._chats.get(chat) or list(earlier)
            if (delay := self._delay(self._per_chat, times, sharing)) > 0:
                await self._clock.sleep(delay)
                continue
            async with self._turn:
                while (delay := self._delay(self._overall, self._all, self._nodes())) > 0:
                    await self._clock.sleep(delay)
                times = self._chats.get(chat) or times
                if self._delay(self._per_chat, times, sharing) <= 0:  # others in a group may have sent meanwhile
                    self._count(chat, times)
                    return

    def _delay(self, rates: list[Rate], times: list[float], nodes: int) -> float:
        shares = [(max(rate.sends // nodes, 1), rate.seconds) for rate in rates]
        free_at = [times[-sends] + seconds * _MARGIN for sends, seconds in shares if len(times) >= sends]
        return max(free_at, default=0.0) - self._clock.now()

    def _count(self, chat: str, times: list[float]) -> None:
        now = self._clock.now()
        self._chats.pop(chat, None)
        self._chats[chat] = times
        for history in (times, self._all):
            del history[: bisect_right(history, now - self._window)]
            history.append(now)
        while self._chats[oldest := next(iter(self._chats))][-1] < now - self._window:
            del self._chats[oldest]
