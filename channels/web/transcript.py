"""One person's chat, as numbered lines in the channel's own values. A line costs three writes, however long the chat.

    line/<seq>/<user>        the line
    id/<author>/<id>/<user>  its number
    span/<user>              the first and last numbers

The span is written last. A line outside it was cut off by a crash: nobody reads it, and the next one replaces it.
"""

import asyncio
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from channels.base import Host

KEPT_FOR = 30 * 86_400.0
PAGE_SIZE = 100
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


class Page(Struct):
    messages: list[Line]
    #: The `after` that gives what follows this page.
    cursor: int
    #: The `before` that gives what precedes it, if anything does.
    earlier: int | None


class Span(NamedTuple):
    first: int
    last: int


class Transcript:
    def __init__(self, user: str, host: Host) -> None:
        #: Hold it to add a line.
        self.writing = asyncio.Lock()
        self._user = user
        self._host = host
        self._grown = asyncio.Event()

    async def add(self, line: Line) -> Line:
        """Number, date and store a line, unless its id is there already."""
        if known := await self.find(line.author, line.id):
            return known
        now, span = self._host.clock.now(), await self._span()
        # Numbers start from the time, so that a cursor into a transcript that has expired lies before all of the next.
        line.seq, line.at = span.last + 1 if span.last else int(now * 1000), round(now, 3)
        await asyncio.gather(self._keep(f"line/{line.seq}", line), self._keep(f"id/{line.author}/{line.id}", line.seq))
        await self._keep("span", Span(span.first or line.seq, line.seq))
        grown, self._grown = self._grown, asyncio.Event()
        grown.set()
        return line

    async def find(self, author: Author, line_id: str) -> Line | None:
        seq = await self._recall(f"id/{author}/{line_id}")
        span = await self._span() if seq else Span(0, 0)
        if seq is None or not span.first <= int(seq) <= span.last:
            return None
        line = await self._line(int(seq))
        return line if line and (line.author, line.id) == (author, line_id) else None

    async def behind_since(self, cursor: int) -> float | None:
        """The moment that a reader at this cursor has caught up to. None if they have read everything."""
        if cursor >= (await self._span()).last:
            return None
        line = await self._line(cursor)
        return line.at if line else self._host.clock.now() - KEPT_FOR

    async def before(self, seq: int | None) -> Page:
        """The lines just before this one, or the latest."""
        span = await self._span()
        end = span.last if seq is None else min(seq - 1, span.last)
        return await self._page(span, end - PAGE_SIZE + 1, end)

    async def after(self, cursor: int, wait: float) -> Page:
        """The lines that follow the cursor. If there are none, wait this many seconds for one."""
        grown, span = self._grown, await self._span()
        if cursor > span.last:  # the store was restored from a backup, or the whole transcript has expired
            return await self.before(None)
        if cursor == span.last and wait:
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await grown.wait()
            span = await self._span()
        start = max(cursor + 1, span.first)
        return await self._page(span, start, min(start + PAGE_SIZE - 1, span.last))

    async def _page(self, span: Span, start: int, end: int) -> Page:
        start = max(start, span.first, 1)
        lines = await asyncio.gather(*map(self._line, range(start, end + 1)))
        # The oldest lines expire first, so nothing precedes a missing one.
        earlier = start if lines and lines[0] and start > span.first else None
        return Page([line for line in lines if line], max(end, 0), earlier)

    async def _span(self) -> Span:
        return msgspec.json.decode(await self._recall("span") or "[0, 0]", type=Span)

    async def _line(self, seq: int) -> Line | None:
        stored = await self._recall(f"line/{seq}")
        return msgspec.json.decode(stored, type=Line) if stored else None

    async def _recall(self, key: str) -> str | None:
        return await self._host.recall(f"{key}/{self._user}")

    async def _keep(self, key: str, value: object) -> None:
        await self._host.remember(f"{key}/{self._user}", msgspec.json.encode(value).decode(), seconds=KEPT_FOR)
