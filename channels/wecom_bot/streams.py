"""URL mode's streams. WeCom polls for their text, and a poll can reach any node, so they live in the store.

open -> ready    the answer is complete, and waits for a poll
ready -> shown   a poll has fetched it
-> abandoned     no poll came in time, or the answer went to the sender's later message
"""

from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from channels.base import Host
from channels.fields import Fields, to_json
from channels.wecom_bot import answers

#: Seconds for which WeCom polls a stream, less a margin.
POLLED_FOR = 330.0
#: Seconds that a complete answer waits for the next poll, and between its looks for one.
_POLLED_WITHIN, _LOOK_EVERY = 4.0, 0.05
_KEPT_FOR = 3500.0
_State = Literal["unknown", "open", "ready", "shown", "abandoned"]


class _Stream(Struct, frozen=True):
    state: _State = "unknown"
    content: str = ""
    #: The chat and user whose message it answers, and which of their messages that is.
    sender: str = ""
    turn: int = 0
    #: The channel_message_id of the complete answer.
    message_id: str = ""


class Streams:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def open(self, stream_id: str, sender: str) -> None:
        """A repeated callback leaves its stream as it is."""
        turn = await self._host.update(f"turn/{sender}", lambda last: str(int(last or 0) + 1), seconds=2 * _KEPT_FOR)
        await self._move(stream_id, "unknown", "open", sender=sender, turn=int(turn))

    async def draft(self, stream_id: str, content: str) -> None:
        await self._move(stream_id, "open", "open", content=content)

    async def finish(self, stream_id: str, content: str, message_id: str) -> bool:
        """True once a poll has fetched this message."""
        clock = self._host.clock
        stream = await self._move(stream_id, "open", "ready", content=content, message_id=message_id)
        until = clock.now() + _POLLED_WITHIN
        while stream.state == "ready" and clock.now() < until:
            await clock.sleep(_LOOK_EVERY)
            stream = await self._read(stream_id)
        stream = await self._move(stream_id, "ready", "abandoned", content="")
        return stream.state == "shown" and stream.message_id == message_id

    async def poll(self, stream_id: str) -> Fields:
        """The answer to WeCom's poll."""
        stream = await self._read(stream_id)
        if stream.state == "ready":
            stream = await self._move(stream_id, "ready", "shown")
            await self._host.remember(f"answered/{stream.sender}", stream_id, seconds=POLLED_FOR)
        elif stream.state == "open" and await self._is_superseded(stream):
            in_place_of_draft = answers.SUPERSEDED if stream.content else ""
            stream = await self._move(stream_id, "open", "abandoned", content=in_place_of_draft)
        return answers.stream(stream_id, stream.content, finish=stream.state != "open")

    async def _is_superseded(self, stream: _Stream) -> bool:
        """A burst gets one answer, in the stream of its last message."""
        answered = await self._host.recall(f"answered/{stream.sender}")
        return answered is not None and (await self._read(answered)).turn > stream.turn

    async def _read(self, stream_id: str) -> _Stream:
        return _decoded(await self._host.recall(f"stream/{stream_id}"))

    async def _move(self, stream_id: str, only_from: _State, to: _State, **changes: str | int) -> _Stream:
        """Return the stream as it then is, moved or not."""

        def change(stored: str | None) -> str:
            stream = _decoded(stored)
            return to_json(replace(stream, state=to, **changes) if stream.state == only_from else stream)

        return _decoded(await self._host.update(f"stream/{stream_id}", change, seconds=_KEPT_FOR))


def _decoded(stored: str | None) -> _Stream:
    return msgspec.json.decode(stored or "{}", type=_Stream)
