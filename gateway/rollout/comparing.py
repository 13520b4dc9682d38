"""Runs the other agent of a rollout unseen, after the real turn, and counts whether the two agree."""

import asyncio
import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import msgspec
import structlog

from agents.agent import Agent
from agents.model import ModelUnavailable
from agents.state import AgentState
from agents.work import Said
from gateway.api.channel import notify
from gateway.config import Config
from gateway.conversation import events
from gateway.conversation.log import Conversation
from gateway.conversation.offers import places_of
from gateway.metrics import alerts
from gateway.replies.wants_human import wants_human
from gateway.rollout.doubles import doubles_of
from gateway.rollout.progress import Comparison, Rollout
from gateway.rollout.shadow import Conduct, copy_of, run_unseen
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Store, StoreUnavailable

#: Beyond this many at once, turns are not mirrored, so that real ones never wait for them.
_MOST_AT_ONCE = 16
#: Seconds of silence after which a conversation may change sides.
_NEW_VISIT = 1800.0
_REFRESH_EVERY = 5.0
_BREAKDOWNS = ("failures", "no_progress", "workflow_changed", "budget", "model_down")
log = structlog.get_logger()


class Comparer:
    def __init__(self, services: Services, scheduler: Scheduler) -> None:
        self._services = services
        self._scheduler = scheduler
        self._watched: dict[str, Conduct] = {}
        self.running: set[asyncio.Task[None]] = set()
        services.rollouts = rollouts_of(services.config, services.store)

    @cached_property
    def _doubles(self) -> dict[str, Agent]:
        """Made late, since `eval` gives the tools their stubs after the start."""
        return doubles_of(self._services)

    async def refresh(self) -> None:
        for rollout in self._services.rollouts.values():
            await rollout.refresh()

    async def keep_up(self) -> None:
        try:
            while True:
                await self._services.clock.sleep(_REFRESH_EVERY)
                with suppress(StoreUnavailable):
                    await self.refresh()
        finally:
            for task in self.running:
                task.cancel()

    @contextmanager
    def turn(self, conversation: Conversation) -> Iterator[None]:
        """Around a real turn."""
        state, rollout = conversation.state.agent, self._services.rollouts.get(conversation.own_agent)
        starts_afresh = bool(state.unread) and all(map(state.is_parked, state.tasks.values()))
        if rollout and starts_afresh:
            _assign(conversation, rollout)
        in_canary = conversation.agent_name != conversation.own_agent
        if not (rollout and starts_afresh and (in_canary or rollout.is_shadowed(conversation.key))):
            yield
            return
        before, live = copy_of(state), self._watched.setdefault(conversation.key, Conduct())
        try:
            yield
        finally:
            del self._watched[conversation.key]
        if not live.overtaken and not conversation.state.silenced:
            self._start(conversation, rollout, before, live, "canary" if in_canary else "agent")

    def observe(self, conversation: Conversation, event: events.Event) -> None:
        if live := self._watched.get(conversation.key):
            live.note(event)
            if isinstance(event, events.Queued) and event.voice == "agent":
                live.texts.append(event.text)
            elif isinstance(event, events.TicketOpened) and event.task:
                live.handed_over = event.reason
        if isinstance(event, events.Queued) and event.voice == "staff":
            self._compare_with_staff(conversation, event.text)

    def _compare_with_staff(self, conversation: Conversation, text: str) -> None:
        """Staff make no calls that can be seen from here, so this needs embeddings."""
        rollout = self._services.rollouts.get(conversation.own_agent)
        if not (rollout and rollout.settings.embeddings and rollout.is_shadowed(conversation.key)):
            return
        before, staff = copy_of(conversation.state.agent), Conduct()
        said = [(n, e) for n, e in enumerate(before.transcript[:-1]) if isinstance(e, Said) and e.speaker != "agent"]
        if said and (asked := said[-1][1]).speaker == "user" and not wants_human(asked.text):
            before.transcript, before.tasks, before.unread = before.transcript[: said[-1][0]], {}, [asked.text]
            staff.texts, staff.task = [text], conversation.state.ticket.id if conversation.state.ticket else ""
            self._start(conversation, rollout, before, staff, "staff")

    def _start(
        self, conversation: Conversation, rollout: Rollout, before: AgentState, live: Conduct, side: str
    ) -> None:
        if len(self.running) < _MOST_AT_ONCE:
            self.running.add(task := asyncio.create_task(self._compare(conversation, rollout, before, live, side)))
            task.add_done_callback(self.running.discard)

    async def _compare(
        self, conversation: Conversation, rollout: Rollout, before: AgentState, live: Conduct, side: str
    ) -> None:
        other = conversation.own_agent if side == "canary" else rollout.settings.candidate
        try:
            unseen = await run_unseen(conversation, other, self._doubles[other], before)
            expected, candidate = (unseen, live) if side == "canary" else (live, unseen)
            similarity = await self._similarity(rollout, expected, candidate)
            same_acts = side == "staff" or (_acts(expected) == _acts(candidate))
            comparison = Comparison(
                conversation.place.channel,
                live.task,
                "staff" if side == "staff" else "agent",
                side == "canary",
                same_acts and (similarity is None or similarity >= rollout.settings.similarity),
                "" if side == "staff" else _severe(expected, candidate),
                [tool for tool, _ in expected.calls],
                [tool for tool, _ in candidate.calls],
                similarity,
            )
            await self._count(conversation.own_agent, rollout, comparison)
        except (ModelUnavailable, StoreUnavailable) as error:
            log.warning("shadow.not_compared", reason=str(error))
        except Exception:
            log.exception("shadow.crashed", agent=other)

    async def _similarity(self, rollout: Rollout, *conducts: Conduct) -> float | None:
        if not rollout.settings.embeddings or any(conduct.write or not conduct.texts for conduct in conducts):
            return None
        model = self._services.models[rollout.settings.embeddings]
        one, other = await model.embed(["\n".join(conduct.texts) for conduct in conducts])
        product = math.fsum(a * b for a, b in zip(one, other, strict=True))
        return round(product / (math.hypot(*one) * math.hypot(*other) or 1), 4)

    async def _count(self, agent: str, rollout: Rollout, comparison: Comparison) -> None:
        services, before = self._services, rollout.standing
        # Alerts are read only when this comparison could earn the next share.
        is_near = before.in_a_row + _MOST_AT_ONCE * services.store.nodes >= rollout.settings.agreeing
        after = await rollout.count(comparison, is_held=not is_near or bool(await alerts.firing(services)))
        if after.rolled_back and not before.rolled_back:
            change, share = "rolled_back", before.share
        elif after.share > before.share or (after.proposed and not before.proposed):
            change, share = "proposed" if after.proposed else "advanced", after.proposed or after.share
        else:
            return
        log.warning(f"rollout.{change}", agent=agent, share=share)
        text = services.phrases(
            f"rollout_{change}",
            agent=agent,
            candidate=rollout.settings.candidate,
            share=f"{share:.0%}",
            why=after.rolled_back,
        )
        once_a_day = f"{rollout.attempt}/{change}/{share}/{services.local():%j}"
        places = places_of(services, services.config.settings.alerts.to)
        await notify(services, self._scheduler, places, text, once_a_day)


def rollouts_of(config: Config, store: Store) -> dict[str, Rollout]:
    found, settings = {}, config.settings
    for agent, rollout in settings.rollouts.items():
        candidate = settings.agents[rollout.candidate]
        model = settings.models.get(candidate.model or "default")
        described = f"{rollout.candidate} {candidate.model_dump_json()} {model and model.model}"
        found[agent] = Rollout(agent, rollout, hashlib.sha256(described.encode()).hexdigest()[:12], store)
    return found


def _assign(conversation: Conversation, rollout: Rollout) -> None:
    assigned, moods = conversation.state.assigned, conversation.state.agent.moods
    earlier = moods[: -len(conversation.state.agent.unread)]
    if conversation.state.agent.tasks or (earlier and moods[-1][0] - earlier[-1][0] < _NEW_VISIT):
        return
    agent = rollout.settings.candidate if rollout.is_canary(conversation.key) else conversation.own_agent
    wanted = events.Assigned(agent, rollout.attempt)
    goes_without_saying = not assigned and agent == conversation.own_agent
    if wanted != assigned and not goes_without_saying:
        conversation.record(wanted)


def _acts(conduct: Conduct) -> tuple[set[bytes], bool]:
    return {msgspec.json.encode(call, order="sorted") for call in conduct.calls}, bool(conduct.handed_over)


def _severe(expected: Conduct, candidate: Conduct) -> str:
    if candidate.write and candidate.write != expected.write and not expected.handed_over:
        return f"it proposed {candidate.write[0]} where the other agent did not, or with other arguments"
    if candidate.handed_over in _BREAKDOWNS and not expected.handed_over:
        return f"it broke down ({candidate.handed_over}) where the other agent did not"
    return ""
