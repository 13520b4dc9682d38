"""One person's chat, as numbered lines in the channel's own values. A line costs three writes, however long the chat.

    head/<user>              the first number, and the latest line
    line/<seq>/<user>        an earlier line
    id/<author>/<id>/<user>  its number
    staged/<id>/<user>       what the person wrote, until it has a number

One atomic change of the head adds a line, so nodes need no lock. Whoever replaces the latest line files it first.
"""

import asyncio
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from channels.base import Host
from channels.fields import to_json
from channels.messages import Button

KEPT_FOR = 30 * 86_400.0
PAGE_SIZE = 100
#: Seconds between a waiting reader's looks for another node's line.
_LOOK_EVERY = 1.0
_STAGED_FOR = 600.0
Author = Literal["user", "gateway"]


class Quote(Struct):
    id: str
    excerpt: str


class Line(Struct, kw_only=True, omit_defaults=True):
    """It is stored, and given to browsers, as it stands."""

    seq: int = 0
    id: str
    author: Author
    at: float = 0.0
    text: str
    markdown: bool = False
    reference: str = ""
    quote: Quote | None = None
    buttons: tuple[Button, ...] = ()
    #: The id of the line whose buttons this one's text replaces.
    closes: str = ""


class Page(Struct):
    messages: list[Line]
    #: The `after` that gives what follows this page.
    cursor: int
    #: The `before` that gives what precedes it, if anything does.
    earlier: int | None


class _Head(Struct):
    first: int = 0
    latest: Line | None = None

    @property
    def last(self) -> int:
        return self.latest.seq if self.latest else 0


class Transcript:
    def __init__(self, user: str, host: Host) -> None:
        self._user = user
        self._host = host
        self._grown = asyncio.Event()

    async def add(self, line: Line) -> Line:
        """Number, date and store a line, unless its id is there already."""
        while True:
            head = await self._head()
            if known := await self._find(head, line.author, line.id):
                return known
            now = self._host.clock.now()
            # Numbers start from the time, so that a cursor into an expired transcript lies before all of the next.
            line.seq = head.last + 1 if head.last else int(now * 1000)
            line.at = round(now, 3)
            if await self._append(head, line):
                grown, self._grown = self._grown, asyncio.Event()
                grown.set()
                return line

    async def stage(self, line: Line) -> None:
        """Keep a person's line unlisted, where any node can `add_staged` it."""
        await self._keep(f"staged/{line.id}", line, _STAGED_FOR)

    async def add_staged(self, line_id: str) -> None:
        if stored := await self._recall(f"staged/{line_id}"):
            await self.add(msgspec.json.decode(stored, type=Line))

    async def find(self, author: Author, line_id: str) -> Line | None:
        return await self._find(await self._head(), author, line_id)

    async def behind_since(self, cursor: int) -> float | None:
        """The moment that a reader at this cursor has caught up to. None if they have read everything."""
        if cursor >= (head := await self._head()).last:
            return None
        line = await self._line(head, cursor)
        return line.at if line else self._host.clock.now() - KEPT_FOR

    async def before(self, seq: int | None) -> Page:
        """The lines just before this one, or the latest."""
        head = await self._head()
        end = head.last if seq is None else min(seq - 1, head.last)
        return await self._page(head, end - PAGE_SIZE + 1, end)

    async def after(self, cursor: int, wait: float) -> Page:
        """The lines that follow the cursor. If there are none, wait this many seconds for one."""
        now = asyncio.get_running_loop().time
        deadline = now() + wait
        while True:
            grown, head = self._grown, await self._head()
            if cursor != head.last or now() >= deadline:
                break
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(deadline, now() + _LOOK_EVERY)):
                    await grown.wait()
        if cursor > head.last:  # the store was restored from a backup, or the whole transcript has expired
            return await self.before(None)
        start = max(cursor + 1, head.first)
        return await self._page(head, start, min(start + PAGE_SIZE - 1, head.last))

    async def erase(self, message_ids: set[str] | None) -> None:
        """Empty these messages' lines, and quotes of them. None removes the whole transcript."""

        def is_meant(line_id: str) -> bool:
            return message_ids is None or bool({line_id, line_id.rpartition("_")[0]} & message_ids)

        def left_of(line: Line) -> Line:
            if is_meant(line.id):
                return Line(seq=line.seq, id=line.id, author=line.author, at=line.at, text="…", closes=line.closes)
            return replace(line, quote=None) if line.quote and is_meant(line.quote.id) else line

        def change(stored: str | None) -> str:
            head = _Head() if message_ids is None else _head_of(stored or "{}")
            return to_json(_Head(head.first, head.latest and left_of(head.latest)))

        # The head comes last, since a second try finds the lines by it.
        head = await self._head()
        seq = head.last
        while line := await self._line(head, seq):
            if (left := left_of(line)) != line:
                await self._keep(f"line/{seq}", left, line.at + KEPT_FOR - self._host.clock.now())
                if line.author == "user":
                    await self._keep(f"staged/{line.id}", left, 0)
            seq -= 1
        if head.latest:
            await self._host.update(f"head/{self._user}", change, seconds=KEPT_FOR)

    async def _append(self, head: _Head, line: Line) -> bool:
        """False if another line came first."""
        if (latest := head.latest) and (life := latest.at + KEPT_FOR - line.at) > 0:
            await asyncio.gather(
                self._keep(f"line/{latest.seq}", latest, life),
                self._keep(f"id/{latest.author}/{latest.id}", latest.seq, life),
            )
        mine = to_json(_Head(head.first or line.seq, line))

        def change(stored: str | None) -> str:
            return stored if stored and _head_of(stored).last != head.last else mine

        return await self._host.update(f"head/{self._user}", change, seconds=KEPT_FOR) == mine

    async def _find(self, head: _Head, author: Author, line_id: str) -> Line | None:
        if head.latest and (head.latest.author, head.latest.id) == (author, line_id):
            return head.latest
        seq = await self._recall(f"id/{author}/{line_id}")
        return await self._line(head, int(seq)) if seq else None

    async def _page(self, head: _Head, start: int, end: int) -> Page:
        start = max(start, head.first, 1)
        lines = await asyncio.gather(*(self._line(head, seq) for seq in range(start, end + 1)))
        # The oldest lines expire first, so nothing precedes a missing one.
        earlier = start if lines and lines[0] and start > head.first else None
        return Page([line for line in lines if line], max(end, 0), earlier)

    async def _head(self) -> _Head:
        return _head_of(await self._recall("head") or "{}")

    async def _line(self, head: _Head, seq: int) -> Line | None:
        if seq == head.last:
            return head.latest
        stored = await self._recall(f"line/{seq}")
        return msgspec.json.decode(stored, type=Line) if stored else None

    async def _recall(self, key: str) -> str | None:
        return await self._host.recall(f"{key}/{self._user}")

    async def _keep(self, key: str, value: object, seconds: float) -> None:
        await self._host.remember(f"{key}/{self._user}", to_json(value), seconds=seconds)


def _head_of(stored: str) -> _Head:
    return msgspec.json.decode(stored, type=_Head)
