"""A chat in the terminal, through the real gateway: every channel is replaced by the screen."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from threading import Thread
from typing import Any, TypeVar

import typer

from channels import Outbound
from gateway import logs
from gateway.cli.basics import exit_on_faults, fail
from gateway.config import Config
from gateway.evaluation.stage import Mistyped, Stage, spends_a_token, staged
from gateway.places import Place

T = TypeVar("T")
LONGEST_LINE = 20_000
#: A model or a tool must not move the cursor, or hide part of a request.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def run(config: Config, agent: str | None, user: str, *, may_spend_tokens: bool) -> bool:
    """Whether every line was sent."""
    if agent is not None and agent not in config.settings.agents:
        fail(f"there is no agent {agent}; write one of: {', '.join(config.settings.agents)}", 2)
    if not user.strip():
        fail("--as needs a user id, such as you@example.com", 2)
    spending = [name for name, tool in config.settings.tools.items() if spends_a_token(tool, config)]
    if spending and not may_spend_tokens:
        fail(
            f"{spending[0]} signs in with a refresh token, and using that here could sign the served gateway out;"
            " if it is a test account's, add --spend-refresh-tokens",
            2,
        )
    logs.configure(logging.ERROR)
    all_sent = True
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        # The gateway gets a thread, so that timers fire while this one waits for a line or for Ctrl-C.
        loop, gateway = asyncio.new_event_loop(), AsyncExitStack()
        Thread(target=loop.run_forever, daemon=True).start()
        stack.callback(loop.call_soon_threadsafe, loop.stop)

        def call(job: Coroutine[Any, Any, T]) -> T:
            return asyncio.run_coroutine_threadsafe(job, loop).result()

        stack.callback(lambda: call(gateway.aclose()))
        with exit_on_faults():
            chat = call(gateway.enter_async_context(_opened(config, agent, user)))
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
async def _opened(config: Config, agent: str | None, user: str) -> AsyncIterator["Chat"]:
    async with staged(config, agent, user, interactive=True) as stage:
        timers = asyncio.create_task(stage.scheduler.keep_scanning())
        try:
            yield Chat(stage)
        finally:
            timers.cancel()


class Chat:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._services, self._user, self._agent = stage, stage.services, stage.user, stage.agent
        self._settings = stage.services.config.settings
        stage.show = self._show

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
            await self._stage.fire(line.removeprefix("/schedule").strip())
        elif line.startswith("@"):
            key, text = self._services.people.named_in(line)
            if not (person := self._services.people.get(key or "")) or not text:
                raise Mistyped(f"write @NAME TEXT, as one of: {', '.join(self._settings.people) or 'nobody'}")
            await self._stage.answer(person, text)
        else:
            await self._stage.say(line)
        await self._stage.settle()

    def _show(self, place: Place, message: Outbound) -> None:
        text = "\n".join([message.text.rstrip(), *(f"[{file.name}]" for file in message.files)])
        label = typer.style(f"[{self.label(place)}]", bold=True)
        typer.echo(f"{label} {_CONTROL.sub('', text)}".replace("\n", "\n    "))
