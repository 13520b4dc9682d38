"""Works through one conversation's outbox."""

import asyncio
import zlib
from contextlib import suppress
from typing import Literal

import aiohttp
import msgspec
import structlog
from msgspec.structs import replace

from channels import Button, Held, Outbound, Refused, RetryLater, SendResult, Sent, Unavailable, Unknown
from channels.splitting import first_part
from channels.tokens import TokenUnavailable
from gateway import files, ids
from gateway.backoff import backoff
from gateway.conversation import events, links
from gateway.conversation.log import Conversation
from gateway.outbox.giving_up import give_up, hold
from gateway.outbox.state import Outbox, Pending
from gateway.replies.references import defused
from gateway.store import Conflict

#: Seconds between attempts at most. After an unknown outcome, each attempt may be a duplicate.
_LONGEST_WAIT, _LONGEST_WAIT_IF_UNKNOWN = 60.0, 600.0
#: A platform shows a message a moment before it answers the call that sent it.
_ANSWER_LAG = 0.5
_SEND_TIMEOUT, _POSTPONED_FOR = 90.0, 120.0
_MAX_CRASHES = 3
#: After so many in a row the channel shows as unhealthy, and what is optional no longer holds up the rest.
_SOME_FAILURES = 4
log = structlog.get_logger()


class Sender:
    def __init__(self, conversation: Conversation) -> None:
        #: Waiting out a failure or a rate limit.
        self.resting = False
        self._conversation = conversation
        self._clock = conversation.services.clock
        self._channel = conversation.channel
        self._pacer = conversation.services.pacers[conversation.place.channel]
        self._in_flight: asyncio.Event | None = None
        self._failures = self._crashes = 0

    @property
    def _outbox(self) -> Outbox:
        return self._conversation.state.outbox

    def has_work(self) -> bool:
        """Only what is on disk is sent."""
        is_ready = self._conversation.state.may_send() and self._next().seq <= self._conversation.committed
        return is_ready and self._outbox.postponed_until <= self._clock.now()

    async def settled(self) -> None:
        """Wait a little for the send in flight, and until its links are stored."""
        if self._in_flight:
            with suppress(TimeoutError):
                async with asyncio.timeout(5):
                    await self._in_flight.wait()

    async def run(self) -> None:
        place, services = self._conversation.place, self._conversation.services
        while self.has_work():
            self.resting = True
            await self._pacer.wait(place.chat or place.user, self._outbox.times, in_group=bool(place.chat))
            self.resting = False
            if not await services.store.holds(self._conversation.key):  # another node may have sent it meanwhile
                raise Conflict
            if not self.has_work():
                return
            self._in_flight = done = asyncio.Event()
            try:
                pause = await self._send_part(self._next())
                await self._conversation.commit()
            finally:
                self._in_flight = None
                done.set()
            if pause and services.crowded:
                self._conversation.record(events.SendingPostponed(round(self._clock.now() + _POSTPONED_FOR, 3)))
            elif pause:
                self.resting = True
                await self._clock.sleep(pause)

    def _next(self) -> Pending:
        """The oldest. Only the last send that a platform allows goes to the newest, which holds the outcome."""
        queue = self._outbox.queue.values()
        if self._outbox.left == 1:
            return next((p for p in reversed(queue) if not p.message.optional), next(iter(queue)))
        return next(iter(queue))

    def _why_shut(self) -> str:
        outbox = self._outbox
        if outbox.shut_at:
            return outbox.why_shut
        if outbox.until and self._clock.now() >= outbox.until:
            return "the platform's time for answering is over"
        return "the platform's allowance of messages is used up" if outbox.left == 0 else ""

    async def _send_part(self, pending: Pending) -> float:
        """Returns how long to wait before the next attempt."""
        conversation, message = self._conversation, pending.message
        if why := self._why_shut():
            hold(conversation, why)
            return 0.0
        part, upto, digest = self._next_part(pending)
        if message.files and upto is None:
            part = replace(part, files=await files.load(conversation.services, message.files))
        started = self._clock.now()
        has_content = part.files or (message.text and part.text.strip())
        result = await self._attempt(part, message.closes) if has_content else Sent()
        if not isinstance(result, Sent):
            return self._after_failure(message, result)
        now = self._clock.now()
        self._failures = self._crashes = 0
        conversation.services.health.report(conversation.place.channel, "sending", "")
        for platform_id in result.platform_ids:
            conversation.put(links.entry(conversation.key, message, now, platform_id))
        if message.id in self._outbox.queue:  # else it was dropped on its way
            readable_at = round(max(started, now - _ANSWER_LAG), 3)
            conversation.record(
                events.Delivered(message.id, upto, digest, readable_at, result.platform_ids, result.card)
            )
        return 0.0

    def _after_failure(self, message: events.Queued, result: Held | Refused | RetryLater | Unknown) -> float:
        """Holds or gives up what has to be, and returns how long to wait before the next attempt."""
        conversation, now = self._conversation, self._clock.now()
        how, channel = type(result).__name__, conversation.place.channel
        about = {"task": message.task, "item": message.item, "message": ids.shown(message.id)}
        log.warning("send.failed", how=how, channel=channel, **about, reason=result.reason)
        if isinstance(result, Held):
            hold(conversation, result.reason)
            return 0.0
        if isinstance(result, Refused) or message.closes or (message.optional and self._failures >= _SOME_FAILURES):
            give_up(conversation, message, result.reason)
            return 0.0
        if self._failures >= _SOME_FAILURES:
            conversation.services.health.report(channel, "sending", result.reason)
        for waiting in list(self._outbox.queue.values()):
            if now >= waiting.at + waiting.message.patience:
                give_up(conversation, waiting.message, result.reason)
        return self._pause_after(result, now)

    def _pause_after(self, result: RetryLater | Unknown, now: float) -> float:
        pause = backoff(self._failures, _LONGEST_WAIT_IF_UNKNOWN if isinstance(result, Unknown) else _LONGEST_WAIT)
        self._failures += 1
        soonest = min((p.at + p.message.patience for p in self._outbox.queue.values()), default=now) - now
        return max(min(pause, soonest), result.after if isinstance(result, RetryLater) else 0.0)

    def _next_part(self, pending: Pending) -> tuple[Outbound, int | None, int]:
        """With the `upto` and `digest` that its Delivered event will have."""
        message, conversation = pending.message, self._conversation
        style: Literal["plain", "markdown"] = "markdown" if message.voice == "agent" else "plain"
        heading = f"#{message.reference} " if message.reference and not message.closes else ""

        def shown(text: str) -> str:
            return heading + text if message.reference else defused(text)

        end = first_part(
            message.text, pending.offset, self._channel.max_size, lambda text: self._channel.size(shown(text), style)
        )
        text, last = shown(message.text[pending.offset : end]), end >= len(message.text)
        digest = zlib.crc32((message.files[0].id if message.files else text).encode())
        part = Outbound(
            id=message.id if last and not pending.parts else f"{message.id}_{pending.parts + 1}",
            user=conversation.user,
            text=text,
            chat=conversation.place.chat,
            thread=conversation.place.thread,
            style=style,
            reference=message.reference,
            context=conversation.reply_context if message.context is None else message.context,
            repeat=digest in self._outbox.recent,
            buttons=self._buttons(message) if message.buttons and last else (),
        )
        return part, None if last else end, digest

    def _buttons(self, message: events.Queued) -> tuple[Button, ...]:
        item, phrases = self._conversation.state.desk.item(message.item), self._conversation.phrases
        kind = item.kind if item else "approval"
        if kind == "ticket":
            return Button(phrases("ticket_button_claim"), "/claim"), Button(phrases("ticket_button_close"), "/close")
        return Button(phrases(f"{kind}_button_yes"), "ok"), Button(phrases(f"{kind}_button_no"), "no")

    async def _attempt(self, part: Outbound, closes: str) -> SendResult:
        # An error's own text is never the reason: it can hold a URL, and so a token.
        try:
            async with asyncio.timeout(_SEND_TIMEOUT):
                if not closes:
                    return await self._channel.send(part)
                await self._channel.close_buttons(closes, part)
                return Sent()
        except Unavailable as error:
            return Refused(str(error))
        except TokenUnavailable as error:
            return RetryLater(str(error), min(error.retry_after, _LONGEST_WAIT))
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            return RetryLater(f"cannot connect ({type(error).__name__})")
        except aiohttp.ClientResponseError as error:
            reason = f"HTTP {error.status}"
            return Unknown(reason) if error.status >= 500 and error.status != 503 else RetryLater(reason)
        except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
            return Unknown(type(error).__name__)
        except Exception as error:
            log.exception("channel.crashed", channel=self._conversation.place.channel)
            self._crashes += 1
            if self._crashes < _MAX_CRASHES:
                return Unknown(type(error).__name__)
            self._crashes = 0
            return Refused(f"the channel raised {type(error).__name__}")
