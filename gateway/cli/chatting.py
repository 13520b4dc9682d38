"""A chat in the terminal, through the real gateway: every channel is replaced by the screen."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, TypeVar

import typer

from channels import Channel, ChannelSettings, Inbound, Outbound, SendResult, Sent
from channels.registry import channel_class
from gateway import ids, logs
from gateway.api.channel import say, start_task, task_place
from gateway.cli.serving import fail
from gateway.config import Config
from gateway.conversation.log import Conversation
from gateway.outbox.pacing import Pacer
from gateway.people import Person
from gateway.places import Place
from gateway.runtime import assembled
from gateway.scheduler import Scheduler
from gateway.services import Services

T = TypeVar("T")
LONGEST_LINE = 20_000
#: For an agent that no channel leads to. No configured name has a dot.
_SPARE_CHANNEL = "chat.terminal"
#: A model or a tool must not move the cursor, or hide part of a request.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Mistyped(Exception):
    """The line was not sent. The text says what to write."""


def run(config: Config, agent: str | None, user: str) -> bool:
    """Whether every line was sent."""
    if agent is not None and agent not in config.settings.agents:
        fail(f"there is no agent {agent}; write one of: {', '.join(config.settings.agents)}", 2)
    if not user.strip():
        fail("--as needs a user id, such as you@example.com", 2)
    logs.configure(logging.ERROR)
    all_sent = True
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        folder = stack.enter_context(TemporaryDirectory(prefix="replyline-chat-"))
        # The gateway gets a thread, so that timers fire while this one waits for a line or for Ctrl-C.
        loop, gateway = asyncio.new_event_loop(), AsyncExitStack()
        Thread(target=loop.run_forever, daemon=True).start()
        stack.callback(loop.call_soon_threadsafe, loop.stop)

        def call(job: Coroutine[Any, Any, T]) -> T:
            return asyncio.run_coroutine_threadsafe(job, loop).result()

        stack.callback(lambda: call(gateway.aclose()))
        try:
            chat = call(gateway.enter_async_context(_opened(config, Path(folder), agent, user)))
        except ValueError as error:  # a file of knowledge that cannot be read
            fail(str(error), 2)
        typer.echo(chat.greeting(), err=True)
        with suppress(KeyboardInterrupt, EOFError):
            for line in _lines():
                try:
                    call(chat.take(line))
                except Mistyped as error:
                    typer.echo(f"not sent: {error}", err=True)
                    all_sent = False
    return all_sent or sys.stdin.isatty()


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows edits lines by itself
            import readline  # noqa: F401
        lines = iter(lambda: input("> ").encode(errors="replace").decode(), None)
        yield from filter(None, map(str.strip, lines))
        return
    for raw in sys.stdin.buffer:
        if line := raw.decode("utf-8-sig", errors="replace").strip():
            typer.echo(f"> {_CONTROL.sub('', line)}")
            yield line


@asynccontextmanager
async def _opened(config: Config, folder: Path, agent: str | None, user: str) -> AsyncIterator["Chat"]:
    agent = agent or next(iter(config.settings.agents))
    channels = dict(config.channels)
    own = [name for name in channels if config.agent_name(name) == agent]
    home = next((name for name in own if channel_class(channels[name].type).receives), _SPARE_CHANNEL)
    if home == _SPARE_CHANNEL:
        channels[home] = channel_class("web").settings_model(type="web", agent=agent)
    settings = config.settings.model_copy(update={"store": f"sqlite:///{folder / 'chat.db'}"})
    config = replace(config, settings=settings, channels=channels)
    async with assembled(config, serving=True) as (services, scheduler):
        chat = Chat(services, scheduler, config.locate(f"{home}:{user}"), agent)
        # Building a channel does no I/O. The names stay, since addresses and credentials use them.
        for name in channels:
            services.channels[name], services.pacers[name] = Screen(name, chat), Pacer((), services.clock)
        timers = asyncio.create_task(scheduler.keep_scanning())
        try:
            yield chat
        finally:
            timers.cancel()
            await scheduler.drain(0)


class Screen(Channel[ChannelSettings]):
    """Stands in for one configured channel."""

    max_size = 1 << 20
    notices = "free"

    def __init__(self, name: str, chat: "Chat") -> None:
        self.settings = ChannelSettings(type="terminal", rate_limit=False)
        self._name, self._chat = name, chat

    async def send(self, message: Outbound) -> SendResult:
        label = self._chat.label(Place(self._name, message.user, message.chat))
        text = "\n".join([message.text.rstrip(), *(f"[{file.name}]" for file in message.files)])
        typer.echo(f"{typer.style(f'[{label}]', bold=True)} {_CONTROL.sub('', text)}".replace("\n", "\n    "))
        return Sent()


class Chat:
    def __init__(self, services: Services, scheduler: Scheduler, user: Place, agent: str) -> None:
        self._services, self._scheduler, self._user, self._agent = services, scheduler, user, agent
        self._settings = services.config.settings

    def greeting(self) -> str:
        lines = [f"You are {self._user.address}, talking to {self._agent}. Tools and models are real. Ctrl-D ends."]
        if people := self._settings.people:
            lines.append(f"@NAME TEXT answers as one of: {', '.join(people)}")
        if schedules := self._settings.schedules:
            lines.append(f"/schedule NAME fires one of: {', '.join(schedules)}")
        return "\n".join(lines)

    def label(self, place: Place) -> str:
        if place == self._user:
            return self._agent
        if person := None if place.chat else self._services.people.at(place):
            return f"to {person.name} @{person.key}"
        locate = self._services.config.locate_group
        teams = [name for name, team in self._settings.teams.items() if team.chat and locate(team.chat) == place.group]
        return f"to {', '.join(teams) or place.address}"

    async def take(self, line: str) -> None:
        """Returns once the gateway has done all that the line leads to."""
        if len(line) > LONGEST_LINE:
            raise Mistyped(f"a line has at most {LONGEST_LINE:,} characters")
        if line.split()[0] == "/schedule":
            await self._fire(line.removeprefix("/schedule").strip())
        elif line.startswith("@"):
            key, text = self._services.people.named_in(line)
            if not (person := self._services.people.get(key or "")) or not text:
                raise Mistyped(f"write @NAME TEXT, as one of: {', '.join(self._settings.people) or 'nobody'}")
            await self._say(*await self._as(person, text))
        else:
            await self._say(self._user, self._user.user, line)
        while not self._scheduler.quiet:  # noqa: ASYNC110 - the scheduler has no signal for it
            await asyncio.sleep(0.005)

    async def _as(self, person: Person, text: str) -> tuple[Place, str, str]:
        """Where they write, as whom, and what. A terminal cannot quote, so their one open item is named for them."""
        users = {place.channel: place.user for place in reversed(person.places)}
        teams = map(self._services.config.team_settings, [person.key, *person.teams])
        chats = {self._services.config.locate_group(team.chat) for team in teams if team.chat}
        groups = [group for group in self._services.config.staff_groups & chats if group.channel in users]
        own, shared = await self._open_in(person.places), await self._open_in(groups)
        if named := [place for place, reference in own + shared if reference in text.upper()]:
            place = named[0]
        elif len(items := own or shared) == 1 and not text.startswith("#"):
            place, text = items[0][0], f"{items[0][1]} {text}"
        else:
            place = person.places[0]
        return place, place.user or users[place.channel], text

    async def _open_in(self, places: list[Place]) -> list[tuple[Place, str]]:
        desks = {place: (await Conversation.load(place.key, self._services))[0].state.desk for place in places}
        return [(place, f"#{item.reference}") for place, desk in desks.items() for item in desk.open.values()]

    async def _say(self, place: Place, sender: str, text: str) -> None:
        await say(
            self._services, self._scheduler, place, Inbound(id=ids.new_id(), sender=sender, text=text, chat=place.chat)
        )

    async def _fire(self, name: str) -> None:
        if not (schedule := self._settings.schedules.get(name)):
            raise Mistyped(f"write /schedule NAME, with one of: {', '.join(self._settings.schedules) or 'none'}")
        place = task_place(schedule.agent or self._agent, "schedule", f"{name}-{ids.new_id()[:8]}")
        context = {"schedule": name, "to": schedule.to} if schedule.to else {}
        await start_task(self._services, self._scheduler, place, schedule.text, context)
