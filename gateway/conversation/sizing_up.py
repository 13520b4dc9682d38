"""What has to be found out about a message before it is heard: whose it is, and how they feel."""

import re
from typing import NamedTuple

from agents.tools.failure import ToolFailure
from agents.tools.tool import Caller
from agents.work import Said
from gateway import customers
from gateway.conversation.inputs import Message
from gateway.conversation.links import Link
from gateway.conversation.log import Conversation
from gateway.frustration import Mood, Signals
from gateway.people import Person

_CONSOLE = re.compile(r"\s*[/／](?:console|控制台)\s*", re.IGNORECASE)


class SizedUp(NamedTuple):
    #: This conversation's own messages that it answers.
    answered: list[Link]
    mood: Mood
    #: None leaves it as it is.
    customer: str | None = None
    #: The answer to a /link or /console command.
    command_answer: str = ""


async def size_up(conversation: Conversation, message: Message, answered: list[Link]) -> SizedUp:
    services, text = conversation.services, message.inbound.text
    if message.inbound.machine or conversation.place.is_group:
        return SizedUp(answered, Mood(0.0, (), False))
    mood = await services.scorer.read(text, _signals(conversation))
    # A first mail's text starts with its subject.
    typed = text if conversation.verified or answered else text.strip().split("\n", 1)[-1]
    if conversation.person and _CONSOLE.fullmatch(typed):
        return SizedUp(answered, mood, command_answer=await _console_link(conversation, conversation.person))
    if (settings := services.config.settings.customers) is None:
        return SizedUp(answered, mood)
    customer = await _customer(conversation, message)
    if not (settings.codes and (command := customers.COMMAND.fullmatch(typed))):
        return SizedUp(answered, mood, customer)
    command_answer = await _link(conversation, command[1], customer, proven=conversation.verified or bool(answered))
    return SizedUp(answered, mood, await _customer(conversation, message), command_answer)


def _signals(conversation: Conversation) -> Signals:
    state, now = conversation.state, conversation.services.clock.now()
    latest = state.agent.transcript[-10:]
    said = [entry for entry in latest if isinstance(entry, Said)]
    failures = sum(call.status == "failed" for entry in latest if not isinstance(entry, Said) for call in entry.calls)
    waits = [approval.since for approval in state.approvals.values() if approval.gate != "confirm"]
    waits += [state.ticket.opened_at] if state.ticket and not state.ticket.with_staff else []
    at, previous = state.agent.moods[-1] if state.agent.moods else (now, 0.0)
    earlier = [*(entry.text for entry in said if entry.speaker == "user"), *state.agent.unread][-4:]
    answers = [entry.text for entry in said if entry.speaker != "user"][-2:]
    return Signals(earlier, answers, failures, now - min(waits, default=now), previous, now - at)


async def _console_link(conversation: Conversation, person: Person) -> str:
    from gateway.console import passes

    phrases, place = conversation.phrases, conversation.place
    if place.chat:
        return phrases("write_one_to_one")
    return await passes.invitation(conversation.services, phrases, person, place, "chat") or phrases("console_too_many")


async def _link(conversation: Conversation, code: str, customer: str, *, proven: bool) -> str:
    services, phrases, address = conversation.services, conversation.phrases, conversation.place.address
    store, now, settings = services.store, services.clock.now(), services.config.settings.customers
    if conversation.place.chat:
        return phrases("write_one_to_one")
    if not code:
        if not customer and settings and settings.lookup:
            return phrases("link_failed")
        return phrases("link_code", code=await customers.issue_code(store, customer or address, now))
    if conversation.person:  # the other address must point to theirs, or they could approve its requests
        return phrases("link_from_here")
    if not proven:
        return phrases("link_unproven")
    return phrases("linked" if await customers.use_code(store, code, address, now) else "link_failed")


async def _customer(conversation: Conversation, message: Message) -> str:
    """Empty if nobody is linked to this address, as after a link was removed."""
    services, address = conversation.services, conversation.place.address
    settings = services.config.settings.customers
    known = await customers.linked(services.store, address)
    if known or not settings or not settings.lookup:
        return known or ""
    sender = conversation.sender._replace(id=message.inbound.sender)
    tool = services.tools[settings.lookup]
    try:
        result = await tool.call(tool.bound({}, sender), Caller(sender, address))
    except ToolFailure:
        return ""
    found = result.get(settings.field) if isinstance(result, dict) else None
    if found in (None, ""):
        return ""
    await customers.link(services.store, address, str(found))
    return str(found)
