"""The real gateway on a temporary store, with a stand-in for every channel. Chat, eval and replay run on it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.tools.contract import ToolSettings
from channels import Channel, ChannelSettings, Inbound, Outbound, SendResult, Sent
from channels.registry import channel_class
from gateway import ids
from gateway.api.channel import say, start_task, task_place
from gateway.clock import Clock
from gateway.config import Config
from gateway.conversation.log import Conversation
from gateway.outbox.pacing import Pacer
from gateway.people import Person
from gateway.places import Place
from gateway.replies.state import Item
from gateway.runtime import assembled
from gateway.scheduler import Scheduler
from gateway.services import Services

#: For an agent that no channel leads to. No configured name has a dot.
_SPARE_CHANNEL = "chat.terminal"


class Mistyped(Exception):
    """The line was not sent. The text says what to write."""


def agent_for(config: Config, agent: str | None, channel: str | None) -> str:
    return agent or (config.agent_name(channel) if channel else next(iter(config.settings.agents)))


def spends_a_token(tool: ToolSettings, config: Config) -> bool:
    """A refresh token may work only once, and its successor would be lost with the temporary store."""
    names = tool.credential.values() if isinstance(tool.credential, dict) else filter(None, [tool.credential])
    grants = (config.settings.credentials[name].oauth for name in names)
    return any(grant and grant.refresh_token for grant in grants)


@asynccontextmanager
async def staged(
    config: Config,
    agent: str | None,
    user: str,
    *,
    channel: str | None = None,
    group: str = "",
    clock: Clock | None = None,
    interactive: bool = False,
) -> AsyncIterator["Stage"]:
    """`interactive` says "working on it" in a slow turn, and takes every sender for who they say they are."""
    agent = agent_for(config, agent, channel)
    channels = dict(config.channels)
    own = [name for name in channels if config.agent_name(name) == agent]
    home = channel or next((name for name in own if channel_class(channels[name].type).receives), _SPARE_CHANNEL)
    if home == _SPARE_CHANNEL:
        channels[home] = channel_class("web").settings_model(type="web", agent=agent)
    shown = ChannelSettings(type="stand-in", rate_limit=False, working_notice=interactive)
    with TemporaryDirectory(prefix="replyline-") as folder:
        # Its spans would pass for real traffic in the collector.
        apart = {"store": f"sqlite:///{Path(folder) / 'stage.db'}", "tracing": None}
        settings = config.settings.model_copy(update=apart)
        config = replace(config, settings=settings, channels=channels)
        async with assembled(config, clock, serving=True) as (services, scheduler):
            stage = Stage(services, scheduler, config.locate(f"{home}:{user}")._replace(chat=group), agent)
            # Building a channel does no I/O. The names stay, since addresses and credentials use them.
            for name in channels:
                kind = _StandIn if interactive or services.channels[name].verifies_senders else _Unverified
                services.channels[name], services.pacers[name] = kind(name, shown, stage), Pacer((), services.clock)
            try:
                yield stage
            finally:
                await scheduler.drain(0)


class _StandIn(Channel[ChannelSettings]):
    max_size = 1 << 20
    notices = "free"

    def __init__(self, name: str, settings: ChannelSettings, stage: "Stage") -> None:
        self.settings, self._name, self._stage = settings, name, stage

    async def send(self, message: Outbound) -> SendResult:
        self._stage.receive(self._stage.services.config.locate(f"{self._name}:{message.user}"), message)
        return Sent()


class _Unverified(_StandIn):
    verifies_senders = False


class Stage:
    def __init__(self, services: Services, scheduler: Scheduler, user: Place, agent: str) -> None:
        self.services, self.scheduler, self.user, self.agent = services, scheduler, user, agent
        self.show: Callable[[Place, Outbound], None] = lambda place, message: None
        #: The id of the latest message to each place: about each reference, and under "" about anything.
        self._latest: dict[tuple[Place, str], str] = {}

    def receive(self, place: Place, message: Outbound) -> None:
        place = place._replace(chat=message.chat)
        self._latest[place, ""] = self._latest[place, message.reference] = message.id
        self.show(place, message)

    async def say(self, text: str) -> None:
        confirms = [item for _, item in await self._open_in([self.user]) if item.kind == "confirm"]
        await self._write(self.user, self.user.user, text, confirms[-1].reference if confirms else "")

    async def answer(self, person: Person, text: str, about: str = "") -> None:
        """They cannot quote here, so their one open item, or the one that it is `about`, is named for them."""
        config, users = self.services.config, {place.channel: place.user for place in reversed(person.places)}
        teams = map(config.team_settings, [person.key, *person.teams])
        chats = {config.locate_group(team.chat) for team in teams if team.chat}
        groups = [group for group in config.staff_groups & chats if group.channel in users]
        own, shared = await self._open_in(person.places), await self._open_in(groups)
        meant = [(at, item) for at, item in own + shared if about and (about == item.kind or about in item.summary)]
        place, reference = person.places[0], ""
        if named := [(at, item.reference) for at, item in own + shared if f"#{item.reference}" in text.upper()]:
            place, reference = named[0]
        elif len(items := meant[:1] or own or shared) == 1 and not text.startswith("#"):
            place, reference = items[0][0], items[0][1].reference
            text = f"#{reference} {text}"
        await self._write(place, place.user or users[place.channel], text, reference)

    async def fire(self, name: str) -> Place:
        schedules = self.services.config.settings.schedules
        if not (schedule := schedules.get(name)):
            raise Mistyped(f"write /schedule NAME, with one of: {', '.join(schedules) or 'none'}")
        place = task_place(schedule.agent or self.agent, "schedule", f"{name}-{ids.new_id()[:8]}")
        context = {"schedule": name, "to": schedule.to} if schedule.to else {}
        await start_task(self.services, self.scheduler, place, schedule.text, context)
        return place

    async def settle(self) -> None:
        """Returns once the gateway has done all that it has in hand."""
        while not self.scheduler.quiet:  # noqa: ASYNC110 - the scheduler has no signal for it
            await asyncio.sleep(0.002)

    async def _open_in(self, places: list[Place]) -> list[tuple[Place, Item]]:
        desks = {place: (await Conversation.load(place.key, self.services))[0].state.desk for place in places}
        return [(place, item) for place, desk in desks.items() for item in desk.open.values()]

    async def _write(self, place: Place, sender: str, text: str, reference: str) -> None:
        # Where anyone can write any sender, they reply to a message of ours, as in mail.
        echo = None if self.services.channels[place.channel].verifies_senders else self._latest.get((place, reference))
        inbound = Inbound(id=ids.new_id(), sender=sender, text=text, chat=place.chat, echoes=(echo,) if echo else ())
        await say(self.services, self.scheduler, place, inbound)
