"""Keeps a WebSocket to a platform open. What is sent while there is none is lost, so every gap is kept short."""

import asyncio
import itertools
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from weakref import WeakValueDictionary

import aiohttp
import structlog
from yarl import URL

from channels.base import Host, Unavailable

MAX_FRAME = 1 << 20
#: With this many frames in hand, reading waits.
MOST_IN_HAND = 1000
PING_EVERY, PONG_WITHIN = 10.0, 5.0
#: Seconds before each further try. A socket that lasts for _STABLE_AFTER seconds starts the list afresh.
_PAUSES = (0.0, 0.0, 0.25, 0.5, 1.0, 1.0, 2.0, 2.0, 5.0)
_STABLE_AFTER = 10.0
_WRITE_TIMEOUT = 5.0
#: Seconds left to the frames in hand, and to a closing handshake. A shutdown allows one second for all of it.
_FINISH_WITHIN, _CLOSE_WITHIN = 0.25, 0.2
_NETWORK = (aiohttp.ClientError, OSError)
log = structlog.get_logger()


class CannotConnect(Unavailable):
    """The platform refuses a socket. The text is logged, and the next try is `retry_after` seconds away at least."""

    def __init__(self, reason: str, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Socket:
    """One connection."""

    def __init__(self, wire: aiohttp.ClientWebSocketResponse) -> None:
        self.wire = wire
        self.heard = False
        self.retired = asyncio.Event()
        self.why_retired = ""

    async def send(self, text: str) -> bool:
        """False if the socket is gone."""
        return await self.write(self.wire.send_str(text))

    async def write(self, writing: Awaitable[None]) -> bool:
        try:
            async with asyncio.timeout(_WRITE_TIMEOUT):
                await writing
        except _NETWORK:
            self.retire("a write failed")
            return False
        return True

    def retire(self, why: str) -> None:
        """Have it replaced. It is still read, and is closed only when its replacement is open."""
        self.why_retired = self.why_retired or why
        self.retired.set()


class SocketKeeper(ABC):
    """A platform supplies `address` and `handle`, and its channel's `listen` awaits `run`."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._room = asyncio.Event()
        self._in_hand: set[asyncio.Task[None]] = set()
        self._readers: dict[Socket, asyncio.Task[None]] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @abstractmethod
    async def address(self) -> URL:
        """Where to connect this time. It may hold a ticket, so it is never logged. May raise CannotConnect."""

    @abstractmethod
    async def handle(self, socket: Socket, frame: str | bytes) -> None:
        """Deal with one frame. Calls start in the order of arrival, run concurrently and outlive their socket."""

    async def greet(self, socket: Socket) -> None:
        """Sign in on a new socket, which is already being read. May raise CannotConnect."""
        return

    async def ping(self, socket: Socket) -> None:
        """Provoke an answer. Any frame will do."""
        await socket.write(socket.wire.ping())

    async def store(self, sender: str, accept: Callable[[], Awaitable[None]]) -> None:
        """Return once a message is stored. Await nothing before this in `handle`, and each sender's order is kept.

        The platform may never send it again, so while the store is down it waits here.
        """
        async with self._turns.setdefault(sender, asyncio.Lock()):
            for attempt in itertools.count(_PAUSES.count(0.0)):  # never without a pause
                try:
                    await accept()
                    return
                except OSError as error:
                    log.error("store.unavailable", channel=self.host.name, reason=str(error))
                await self.host.clock.sleep(_pause(attempt))

    async def run(self) -> None:
        """Until cancelled."""
        clock, tries = self.host.clock, 0
        try:
            while True:
                at_least = 0.0
                try:
                    if await self._serve() >= _STABLE_AFTER:
                        tries = 0
                except CannotConnect as error:
                    log.error("socket.refused", channel=self.host.name, reason=str(error))
                    self.host.report("socket", str(error))
                    at_least = error.retry_after
                except _NETWORK as error:
                    # The error's own text can hold the URL, and so the ticket.
                    log.warning("socket.unreachable", channel=self.host.name, reason=type(error).__name__)
                    self.host.report("socket", f"cannot connect ({type(error).__name__})")
                await clock.sleep(max(_pause(tries), at_least))
                tries += 1
        finally:
            await self._close(list(self._readers))
            await self._let_finish()  # what arrived while they were closing
            if self._in_hand:
                log.error("socket.frames_dropped", channel=self.host.name, count=len(self._in_hand))
            await _cancel(self._in_hand)

    async def check(self) -> None:
        """Connect and sign in once."""
        await self._close([await self._open()])

    async def _open(self) -> Socket:
        wire = await self.host.http.ws_connect(
            await self.address(),
            autoping=False,  # which would hide the pongs
            max_msg_size=MAX_FRAME,
            timeout=aiohttp.ClientWSTimeout(ws_close=_CLOSE_WITHIN),
        )
        socket = Socket(wire)
        self._readers[socket] = asyncio.create_task(self._read(socket))
        try:
            await self.greet(socket)
        except (CannotConnect, *_NETWORK):
            await self._close([socket])
            raise
        return socket

    async def _serve(self) -> float:
        """Open a socket, close those before it, and return its age when it has to be replaced."""
        earlier = list(self._readers)
        socket = await self._open()
        opened_at = self.host.clock.now()
        log.info("socket.opened", channel=self.host.name)
        self.host.report("socket", "")
        watchdog = asyncio.create_task(self._watch(socket))
        try:
            await self._close(earlier)
            await socket.retired.wait()
        finally:
            await _cancel([watchdog])
        log.info("socket.retired", channel=self.host.name, reason=socket.why_retired)
        return self.host.clock.now() - opened_at

    async def _read(self, socket: Socket) -> None:
        try:
            async for frame in socket.wire:
                socket.heard = True
                if frame.type is aiohttp.WSMsgType.PING:
                    await socket.write(socket.wire.pong(frame.data))
                elif frame.type is aiohttp.WSMsgType.ERROR:
                    socket.retire(f"a frame is broken or too large ({type(frame.data).__name__})")
                elif frame.type is not aiohttp.WSMsgType.PONG:
                    task = asyncio.create_task(self._handle(socket, frame.data))
                    self._in_hand.add(task)
                    task.add_done_callback(self._finished)
                while len(self._in_hand) >= MOST_IN_HAND:
                    self._room.clear()
                    await self._room.wait()
        finally:
            socket.retire("the connection ended")

    async def _handle(self, socket: Socket, frame: str | bytes) -> None:
        try:
            await self.handle(socket, frame)
        except Exception:
            log.exception("channel.crashed", channel=self.host.name)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._in_hand.discard(task)
        self._room.set()

    async def _watch(self, socket: Socket) -> None:
        """A dead socket can look open for hours."""
        while True:
            await self.host.clock.sleep(PING_EVERY)
            socket.heard = False
            await self.ping(socket)
            await self.host.clock.sleep(PONG_WITHIN)
            if not socket.heard and len(self._in_hand) < MOST_IN_HAND:  # else the pong may be waiting to be read
                socket.retire("no answer to a ping")
                return

    async def _let_finish(self) -> None:
        if self._in_hand:
            await asyncio.wait(self._in_hand, timeout=_FINISH_WITHIN)

    async def _close(self, sockets: list[Socket]) -> None:
        if sockets:
            await self._let_finish()
        for socket in sockets:
            await _cancel([self._readers[socket]])
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSE_WITHIN):
                    await socket.wire.close()
            del self._readers[socket]


def _pause(tries: int) -> float:
    return _PAUSES[min(tries, len(_PAUSES) - 1)]


async def _cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
