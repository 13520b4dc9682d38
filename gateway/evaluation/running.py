"""Runs one case once, on a gateway of its own."""

import asyncio
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from zoneinfo import ZoneInfo

from agents.model import Answer, Model, ModelUnavailable
from agents.tools.failure import ToolFailure
from agents.tools.sources.python import load_function
from agents.tools.tool import Tool
from channels import Outbound
from gateway import customers
from gateway.clock import ManualClock
from gateway.config import Config
from gateway.conversation import events
from gateway.conversation.decoding import decode
from gateway.evaluation import actors, judging
from gateway.evaluation.cases import LONGEST_TEXT, Case, Customer, Expect, Hook, Turn
from gateway.evaluation.observed import observe
from gateway.evaluation.stage import Mistyped, Stage, agent_for, spends_a_token, staged
from gateway.evaluation.stubs import Stubbed
from gateway.places import Place

#: Which tools are really called when they have no stub.
Live = Literal["none", "reads", "all"]
_TURN_SECONDS = 600


@dataclass
class Run:
    faults: list[str] = field(default_factory=list)
    #: Calls for which there was no stub, and that were not made.
    unanswered: list[str] = field(default_factory=list)
    transcript: actors.Transcript = field(default_factory=list)
    log: list[events.Event] = field(default_factory=list)


def without_models(config: Config) -> Config:
    return _changed(_with_builtin_scorer(config), models={})


def lacks_model(case: Case, config: Config) -> bool:
    settings = config.settings
    roles = ["customer"] * bool(case.customer) + ["judge"] * any(expect.judge for expect in case.expectations)
    if case.model == "required" and not _has_model(agent_for(config, case.agent, case.channel), config):
        return True
    return any(settings.models.keys().isdisjoint((role, "default")) for role in roles)


def _has_model(agent: str, config: Config) -> bool:
    return (config.settings.agents[agent].model or "default") in config.settings.models


async def run_case(
    case: Case, config: Config, live: Live = "reads", answers: dict[int, list[Answer]] | None = None
) -> Run:
    """`answers`, by the number of user turns so far, take the place of every configured model."""
    config = without_models(config) if case.model == "none" else config
    config = config if answers is None else _with_builtin_scorer(config)
    tools = config.settings.tools
    held_back = {n for n, tool in tools.items() if live != "all" and (tool.writes or spends_a_token(tool, config))}
    stubbed = [name for name in tools if name in case.stubs or live == "none" or name in held_back]
    # Without its credential, or a token would be fetched for a call that is never made.
    config = _changed(config, tools=tools | {n: tools[n].model_copy(update={"credential": None}) for n in stubbed})
    clock = ManualClock()
    if case.at:
        start = case.at if case.at.tzinfo else case.at.replace(tzinfo=ZoneInfo(config.settings.timezone))
        clock.advance(start.timestamp() - clock.now())
    async with staged(config, case.agent, case.sender, channel=case.channel, group=case.group, clock=clock) as stage:
        play = _Play(case, stage, clock)
        for name in stubbed:
            source = Stubbed(name, case.stubs.get(name, []), clock, play.run.unanswered.append)
            stage.services.tools[name].source = source
        if answers is not None:
            _answer_from(answers, stage.services.models.values(), play.run)
        return await play.perform()


def _answer_from(answers: dict[int, list[Answer]], models: Iterable[Model], run: Run) -> None:
    left = {turn: iter(given) for turn, given in answers.items()}

    async def recorded(*_request: Any) -> Answer:
        turn = sum(speaker == "user" for speaker, _ in run.transcript)
        if answer := next(left.get(turn, iter(())), None):
            return answer
        run.unanswered.append("the model; --model asks the configured one")
        raise ModelUnavailable("no answer is recorded")

    for model in models:
        model.complete = recorded  # type: ignore[assignment,method-assign]


def _changed(config: Config, **settings: Any) -> Config:
    return replace(config, settings=config.settings.model_copy(update=settings))


def _with_builtin_scorer(config: Config) -> Config:
    return _changed(config, frustration=config.settings.frustration.model_copy(update={"model": None}))


class _HookFailed(Exception):
    pass


class _Play:
    def __init__(self, case: Case, stage: Stage, clock: ManualClock) -> None:
        self.run = Run()
        self._case, self._stage, self._clock, self._services = case, stage, clock, stage.services
        self._received: list[tuple[str, str]] = []
        #: The user's conversation and each fired schedule's, with how much of it is in the run's log.
        self._read = {stage.user.key: 0}
        #: By tool, the first way in which a response broke its contract.
        self._bad_responses: dict[str, str] = {}
        stage.show = self._receive
        for tool in self._services.tools.values():
            self._watch(tool)

    async def perform(self) -> Run:
        case, faults = self._case, self.run.faults
        try:
            if case.customer_id:
                await customers.link(self._services.store, self._stage.user.address, case.customer_id)
            await self._call(case.setup)
            for number, turn in enumerate(case.turns, 1):
                marks = len(self.run.log), len(self._received)
                await self._take(turn)
                if turn.expect:
                    faults += [f"turn {number}: {fault}" for fault in await self._judge(turn.expect, *marks)]
            if case.customer:
                await self._improvise(case.customer)
            is_foreseen = any(expect.handoff not in (None, "false") for expect in case.expectations)
            whole = case.expect if is_foreseen else case.expect.model_copy(update={"handoff": "false"})
            faults += await self._judge(whole, 0, 0)
            faults += self._covered_up()
        except TimeoutError:
            faults.append(f"a turn was not over after {_TURN_SECONDS} s")
        except ModelUnavailable as error:
            faults.append(f"the model that judges or plays the customer failed: {error}")
        except (_HookFailed, Mistyped) as error:
            faults.append(str(error))
        return self.run

    def _watch(self, tool: Tool) -> None:
        call = tool.call

        async def watched(*arguments: Any, **options: Any) -> Any:
            try:
                return await call(*arguments, **options)
            except ToolFailure as failure:
                if failure.problem.kind == "bad_response":
                    self._bad_responses.setdefault(tool.name, failure.problem.detail)
                raise

        tool.call = watched  # type: ignore[method-assign]

    def _covered_up(self) -> Iterator[str]:
        """Breakdowns after which the path can look as expected, thanks to a fallback or a hand-off."""
        seen = observe(self.run.log, 0, ())
        judged = {call.tool for call in seen.calls if call.problem and call.problem.kind == "bad_response"}
        if all(expect.legal for expect in self._case.expectations):
            yield from (f"broken contract: {n} ({why})" for n, why in self._bad_responses.items() if n not in judged)
        if _has_model(self._stage.agent, self._services.config):
            yield from (f"the agent's model failed: {t.detail}" for t in seen.tickets if t.reason == "model_down")

    def _receive(self, place: Place, message: Outbound) -> None:
        person = None if place == self._stage.user else self._services.people.at(place)
        receiver = "" if place == self._stage.user else person.key if person else place.key
        self._received.append((receiver, message.text))
        self.run.transcript.append((f"to {receiver}" if receiver else "agent", message.text))

    async def _take(self, turn: Turn) -> None:
        stage = self._stage
        if text := turn.user or turn.text:
            self.run.transcript.append((f"@{turn.person}" if turn.person else "user", text))
        async with asyncio.timeout(_TURN_SECONDS):
            if turn.user:
                await stage.say(turn.user)
            elif person := self._services.people.get(turn.person or ""):
                await stage.answer(person, turn.text or "", turn.about)
            elif turn.schedule:
                self._read[(await stage.fire(turn.schedule)).key] = 0
            elif turn.advance:
                self._clock.advance(turn.advance)
                await stage.scheduler.scan()
            await stage.settle()
        for key, count in self._read.items():
            stored = (await self._services.store.load(key, use_snapshot=False)).events
            self.run.log += [decode(body)[2] for body in stored[count:]]
            self._read[key] = len(stored)

    async def _improvise(self, customer: Customer) -> None:
        for _ in range(customer.max_turns):
            line, finished = await actors.customer_line(self._model("customer"), customer.brief, self.run.transcript)
            if line:
                await self._take(Turn(user=line[:LONGEST_TEXT]))
            if finished or any(isinstance(event, events.TicketOpened) for event in self.run.log):
                return
        self.run.faults.append(f"the customer had not finished after {customer.max_turns} turns")

    async def _judge(self, expect: Expect, since: int, received_since: int) -> list[str]:
        seen = observe(self.run.log, since, self._received[received_since:])
        found: list[Any] = [*judging.faults(expect, seen, self._services.tools), await self._call(expect.check)]
        for statement in expect.judge:
            calls = [str(call) for call in observe(self.run.log, 0, ()).calls]
            found.append(await actors.objection(self._model("judge"), statement, self.run.transcript, calls))
        return [fault for fault in found if fault]

    def _model(self, role: str) -> Model:
        return self._services.models.get(role) or self._services.models["default"]

    async def _call(self, hook: Hook | None) -> str | None:
        if hook is None:
            return None
        try:
            result = await asyncio.to_thread(load_function(hook.python, self._services.config.folder), **hook.arguments)
            result = await result if inspect.isawaitable(result) else result
        except Exception as error:  # noqa: BLE001 - the user's own code fails its case, and no other
            raise _HookFailed(f"{hook.python} raised {error!r}") from None
        return None if result is None or result is True or result == "" else f"{hook.python}: {result}"
