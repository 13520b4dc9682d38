"""Turns a stored conversation into a case: what people wrote, what the tools and the model answered, and the path."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec

from agents import events as agent
from agents.model import Answer, ToolCall
from agents.prompt import NEEDS_PERSON
from gateway.conversation import events, inputs
from gateway.conversation.decoding import decode
from gateway.conversation.state import State
from gateway.evaluation.cases import LONGEST_TEXT
from gateway.evaluation.observed import calls_in, observe
from gateway.places import API, Place
from gateway.services import Services
from gateway.tracing import story

MOST_MESSAGES = 200
#: Seconds without an event, after which the next one is taken for a timer's.
_SILENCE = 60


class NotRecorded(Exception):
    """The text says why."""


@dataclass
class Recording:
    #: As a file of cases would have it.
    case: dict[str, Any]
    log: list[events.Event]
    #: Where the task begins in `log`. What is before it is context.
    start: int
    #: By the number of user turns so far.
    answers: dict[int, list[Answer]] = field(default_factory=dict)


async def recording_of(services: Services, id: str) -> Recording:
    if (found := await story.find(services, id)) is None:
        raise NotRecorded("it names no task, or several; `replyline trace` lists what matches")
    bodies = (await services.store.load(found.conversation, use_snapshot=False)).events
    records, last = [decode(body) for body in bodies], found.numbers[-1]
    while last < len(records) and not _is_input(records[last][2]) and records[last][0] - records[last - 1][0] < 1:
        last += 1
    first, before = _beginning(records[:last], found.numbers[0] - 1)
    records, place = records[first:last], Place.of(found.conversation)
    log = [event for _, _, event in records]
    script = _Script(services, records, found.conversation)
    case: dict[str, Any] = {"name": f"task {found.task or min(found.items)[:12]}", "sender": place.user}
    if place.channel == API:
        case["agent"] = place.thread.rpartition("/")[0]
    elif place.channel in services.config.channels:
        case["channel"] = place.channel
    customer = next((event.customer for event in log if isinstance(event, events.Linked)), before.customer)
    case |= {key: value for key, value in (("group", place.chat), ("customer_id", customer)) if value}
    case |= {"at": services.local(records[0][0]).isoformat(timespec="seconds"), "turns": script.turns}
    case |= {"model": "required"} if script.answers else {}
    case |= {"stubs": _stubs(services, log, is_known=bool(customer)), "expect": _path(services, log)}
    introduced = [before.sender] if before.sender else []
    return Recording(case, [*introduced, *log], len(introduced) + found.numbers[0] - 1 - first, script.answers)


def _is_input(event: events.Event) -> bool:
    return isinstance(event, agent.Heard | events.Wrote | events.ApprovalDecided | events.TicketClaimed)


def _beginning(records: list[events.Record], task_start: int) -> tuple[int, State]:
    """The earliest message that found nothing open, within the limit and after all that has been erased."""
    heard = {index: event for index, (_, _, event) in enumerate(records) if isinstance(event, agent.Heard)}
    erased = max((index for index, event in heard.items() if not event.text), default=-1)
    usable, state = {index for index in list(heard)[-MOST_MESSAGES:] if index > erased}, State()
    for index, (at, _, event) in enumerate(records[: task_start + 1]):
        if index in usable and not (state.agent.tasks or state.agent.unread or state.ticket):
            return index, state
        state.apply(event, index + 1, at)
    raise NotRecorded(f"its messages have been erased, no message began it, or it runs through over {MOST_MESSAGES}")


class _Script:
    def __init__(self, services: Services, records: list[events.Record], conversation: str) -> None:
        self.turns: list[dict[str, Any]] = []
        self.answers: dict[int, list[Answer]] = {}
        self._people, self._conversation = services.people, conversation
        self._log = log = [event for _, _, event in records]
        posts = [event.post for event in log if isinstance(event, events.Posted)]
        self._summaries = {post.item: post.summary for post in posts if isinstance(post, inputs.Offer)}
        self._items: dict[str, str] = {}
        self._team = self._owner = ""
        now = previous = records[0][0]
        unanswered = False
        for index, (at, _, event) in enumerate(records):
            turn = self._turn(event, index)
            if unanswered and isinstance(event, agent.Heard):  # a burst, which was answered once
                self.turns[-1]["user"] = f"{self.turns[-1]['user']}\n{event.text}"[:LONGEST_TEXT]
                continue
            if (turn and at - now >= 1) or (at > now and (at - previous > _SILENCE or _is_timer(event))):
                self.turns.append({"advance": math.ceil(at - now)})
                now, unanswered = at, False
            self.turns += [turn] if turn else []
            if turn or is_response(event):
                unanswered = isinstance(event, agent.Heard) and not event.for_staff
            if isinstance(event, agent.ModelUsed) and (answer := self._answer(event, index)):
                self.answers.setdefault(sum("user" in each for each in self.turns), []).append(answer)
            previous = at

    def _turn(self, event: events.Event, index: int) -> dict[str, Any] | None:
        match event:
            case agent.Heard():
                return {"user": event.text[:LONGEST_TEXT]}
            case events.ApprovalRequested():
                self._items[event.call] = event.item
            case events.ApprovalDecided(person="") if event.desk == self._conversation:
                return {"user": "ok" if event.approve else "no"}
            case events.ApprovalDecided() if event.person:
                text = (event.reason or "ok") if self._is_question(event.call) else "ok"
                turn = {"person": event.person, "text": text if event.approve else f"no, {event.reason}".strip(", ")}
                about = self._summaries.get(self._items.get(event.call, ""), "")
                return turn | {"about": about} if len(self._summaries) > 1 else turn
            case events.TicketOpened():
                self._team = event.team
            case events.TicketClaimed():
                self._owner = event.person
                said = next((each for each in self._log[index:] if isinstance(each, events.Queued)), None)
                return None if said and said.voice == "staff" else self._staff(event.person, "/claim")
            case events.Queued(voice="staff") if event.text:
                return self._staff(self._owner, event.text)
            case events.TicketNoted():
                return self._staff(event.person, f"/note {event.text}")
            case events.TicketTransferred() if event.person:
                return self._staff(event.person, f"/transfer {event.team}")
            case events.TicketClosed() if event.person:
                return self._staff(event.person, "/close")
        return None

    def _is_question(self, call: str) -> bool:
        return any(isinstance(e, events.ApprovalRequested) and (e.call, e.gate) == (call, "answer") for e in self._log)

    def _staff(self, person: str, text: str) -> dict[str, Any] | None:
        """One of the team stands in for an outside help desk, and for someone who has left."""
        writer = self._people.get(person) or next(iter(self._people.members(self._team)), None)
        return {"person": writer.key, "text": text[:LONGEST_TEXT], "about": "ticket"} if writer else None

    def _answer(self, used: agent.ModelUsed, index: int) -> Answer | None:
        """The log has no answer as such, but the next event shows what it was."""
        text = ""
        message: dict[str, Any] | None = None
        match next((e for e in self._log[index + 1 :] if getattr(e, "task", "") == used.task), None):
            case agent.Proposed(message=message) if message:
                pass
            case events.Queued(text=text) | agent.TaskEnded(answer=text) | agent.StepFinished(output={"value": text}):
                pass
            case events.TicketOpened(detail=detail) | agent.Unwinding(detail=detail):
                text = f"{NEEDS_PERSON} {detail}"
            case _:
                return None
        message = message or {"role": "assistant", "content": text}
        calls = msgspec.convert(message.get("tool_calls") or [], list[ToolCall])
        return Answer(text, calls, message, (used.prompt_tokens, used.completion_tokens), used.model, used.cost, False)


def is_response(event: events.Event) -> bool:
    """After one, the next message is no part of the same burst."""
    return isinstance(event, agent.Proposed | agent.TaskEnded | agent.TaskAsked | events.TicketOpened)


def _is_timer(event: events.Event) -> bool:
    is_expiry = isinstance(event, agent.CallFinished) and event.problem and event.problem.kind == "expired"
    return bool(is_expiry) or isinstance(event, agent.TimerFired | events.ApprovalChased)


def _stubs(services: Services, log: list[events.Event], *, is_known: bool) -> dict[str, list[dict[str, Any]]]:
    """In the order of the answers. The last for the same arguments goes on answering."""
    settings, stubs = services.config.settings, dict[str, list[dict[str, Any]]]()
    proposed = {each.id: each for event in log if isinstance(event, agent.Proposed) for each in event.calls}
    arguments = {key: each.arguments for key, each in proposed.items()}
    started = {event.call for event in log if isinstance(event, agent.WriteStarted)}
    recoveries = Counter((event.call, event.level) for event in log if isinstance(event, agent.Recovering))

    def add(tool: str, given: dict[str, Any], answer: dict[str, Any], times: int = 1) -> None:
        if tool in settings.tools:
            when = _unbound(services, tool, given)
            earlier = [stub for stub in stubs.setdefault(tool, []) if stub["when"] == when]
            if times or not earlier:
                stubs[tool].append({"when": when, "times": times or 1, **answer})

    for event in log:
        match event:
            case agent.FactsReread():
                add(event.tool, event.arguments, {"result": event.result})
            case agent.Recovering(arguments=dict() as repaired):
                add(proposed[event.call].tool, arguments[event.call], {"error": "refused", "detail": event.detail})
                arguments[event.call] = repaired
            case agent.CallFinished() if event.call in started or not proposed[event.call].writes:
                tool, given, tries = proposed[event.call].tool, arguments[event.call], 1 + recoveries[event.call, 0]
                if problem := event.problem:
                    failure = {"error": problem.kind, "detail": problem.detail, "status": problem.status}
                    add(tool, given, {key: value for key, value in failure.items() if value}, tries)
                elif recoveries[event.call, 2]:  # it fell back, perhaps on another tool
                    add(tool, given, {"error": "unreachable"}, tries)
                    add(event.source, given, {"result": event.result})
                else:
                    add(tool, given, {"result": event.result}, 0 if event.source == "cache" else 1)
    if not is_known and settings.customers and settings.customers.lookup:
        add(settings.customers.lookup, {}, {"error": "not_found"})
    for listed in stubs.values():
        for index, stub in enumerate(listed):
            if all(later["when"] != stub["when"] for later in listed[index + 1 :]):
                del stub["times"]
    return stubs


def _unbound(services: Services, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    bound = services.config.settings.tools[tool].bind
    return {name: value for name, value in arguments.items() if name not in bound}


def _path(services: Services, log: list[events.Event]) -> dict[str, Any]:
    seen = observe(log, 0, ())
    calls = [
        {"tool": call.tool, "arguments": _unbound(services, call.tool, call.arguments), "outcome": call.outcome}
        for call in calls_in(log).values()
        if call.tool in services.config.settings.tools
    ]
    asked = [person for person in seen.asked if services.people.get(person)]
    return {"calls": calls, "asked": asked, "handoff": seen.tickets[0].team if seen.tickets else False}
