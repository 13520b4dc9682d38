"""The platform's end of its WebSockets, and the ways in which they fail."""

import asyncio
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web


@dataclass(eq=False)
class Connection:
    wire: web.WebSocketResponse
    transport: asyncio.Transport
    topics: tuple = ()
    #: "live", "retired" once told to disconnect, or "dead": open, and deaf.
    state: str = "live"
    pings: int = 0
    pongs: list = field(default_factory=list)


class Sockets:
    """A fake platform that mixes this in supplies `_acknowledged(frame)`."""

    def __init__(self):
        super().__init__()
        #: The open sockets, and ("opened" or "closed", connection) for all that there have been.
        self.connections, self.history = [], []
        #: Every frame that a client has sent.
        self.acks = []

    async def connection(self):
        """Wait for a live socket. The platform would not."""

        def live():
            return [connection for connection in self.connections if connection.state == "live"]

        await self.world.until(live)
        return live()[-1]

    async def drop(self):
        connection = await self.go_deaf()
        connection.transport.abort()
        return connection

    async def go_deaf(self):
        connection = await self.connection()
        connection.state = "dead"
        return connection

    async def _retire(self, frame):
        connection = await self.connection()
        connection.state = "retired"
        await connection.wire.send_json(frame)
        return connection

    async def _hold(self, connection):
        self.connections.append(connection)
        self.history.append(("opened", connection))
        try:
            async for frame in connection.wire:
                if connection.state != "dead":
                    await self._hear(connection, frame)
        finally:
            self.connections.remove(connection)
            self.history.append(("closed", connection))
        return connection.wire

    async def _hear(self, connection, frame):
        if frame.type is WSMsgType.PING:
            connection.pings += 1
            await connection.wire.pong(frame.data)
        elif frame.type is WSMsgType.PONG:
            connection.pongs.append(frame.data)
        elif frame.type is WSMsgType.TEXT:
            self.acks.append(ack := frame.json())
            self._acknowledged(ack)
