"""Shows that a turn is under way: the answer as the model writes it, or "working on it"."""

import asyncio
from contextlib import suppress
from typing import Self

import aiohttp

from channels import Outbound
from gateway.conversation.log import Conversation
from gateway.replies.references import defused

#: Seconds before a turn counts as slow, and between drafts.
SLOW_AFTER, _DRAFT_EVERY = 8.0, 1.0


class Progress:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._text = ""
        self._written = asyncio.Event()
        self._showing: asyncio.Task[None] | None = None

    def __enter__(self) -> Self:
        channel = self._conversation.channel
        wanted = channel.settings.working_notice
        self._gives_notice = channel.notices != "never" and (channel.notices == "free" if wanted is None else wanted)
        if self._gives_notice or channel.streams:
            self._showing = asyncio.create_task(self._show())
        return self

    def __exit__(self, *_: object) -> None:
        if self._showing:
            self._showing.cancel()

    def draft(self, text: str) -> None:
        self._text = text
        self._written.set()

    async def _show(self) -> None:
        notice = asyncio.create_task(self._give_notice())
        try:
            while True:
                await self._written.wait()
                self._written.clear()
                await asyncio.shield(self._send_draft())
                await self._conversation.services.clock.sleep(_DRAFT_EVERY)
        finally:
            notice.cancel()

    async def _give_notice(self) -> None:
        conversation = self._conversation
        await conversation.services.clock.sleep(SLOW_AFTER)
        if not self._gives_notice or self._text or not self._is_quiet():
            return
        if conversation.channel.streams:
            self.draft(conversation.phrases("working"))
        elif conversation.state.outbox.has_sends_to_spare():
            conversation.send(conversation.phrases("working"), "aside", optional=True)

    def _is_quiet(self) -> bool:
        return not self._conversation.state.silenced and not self._conversation.state.outbox.queue

    async def _send_draft(self) -> None:
        conversation, channel = self._conversation, self._conversation.channel
        text = defused(self._text)
        if not self._is_quiet() or channel.size(text, "markdown") > channel.max_size:
            return
        user, chat, context = conversation.user, conversation.place.chat, conversation.reply_context
        with suppress(aiohttp.ClientError, OSError):  # the answer itself follows through the outbox
            await channel.draft(Outbound(id="", text=text, style="markdown", context=context, user=user, chat=chat))
