"""Puts a story into lines of plain text: a few milestones, or everything."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from agents import events as agent
from agents.tools.tool import trace_id
from agents.work import depth_of
from channels.messages import MESSAGE_ID
from gateway import display, ids
from gateway.conversation import events
from gateway.tracing.selection import Story

MOST_MILESTONES = 20
LEVELS = ("retry", "repair", "fallback", "ask the user", "hand over")
#: In a crowded story, these are the last to be left out.
_WEIGHTY = ("task", "write", "decision", "approval", "ticket", "failure")


class Line(NamedTuple):
    at: float
    #: One word, such as user, call, decision or reply.
    kind: str
    #: Free of control characters. It holds people's words, so a page must still escape it.
    text: str


def lines(story: Story, *, full: bool) -> list[Line]:
    teller = _Teller(full)
    told = [line for record in story.records for line in teller.tell(record)]
    if not full:
        return _thinned(told)
    for desk, records in story.desks.items():
        where = display.exact(desk)
        told += [Line(at, "desk", f"{where}: {text}") for record in records for at, _, text in teller.tell(record)]
    told.sort(key=lambda line: line.at)
    used = [event for _, _, event in story.records if isinstance(event, agent.ModelUsed)]
    tokens, cost = sum(e.prompt_tokens + e.completion_tokens for e in used), sum(e.cost for e in used)
    total = f"{told[-1].at - told[0].at:.3f} s, {len(used)} model calls, {tokens} tokens, cost {cost:g}"
    return [*told, Line(told[-1].at, "total", total + (f", trace id {trace_id(story.task)}" if story.task else ""))]


def gist(story: Story) -> str:
    """How it ended, and what was first asked."""
    ended = (e.how for _, _, e in story.records if isinstance(e, agent.TaskEnded) and e.task == story.task)
    heard = (e.text for _, _, e in story.records if isinstance(e, agent.Heard) and e.text)
    how = next(ended, "open" if story.task else "ticket").replace("_", " ")
    return f"{how}  {display.brief(masked(next(heard, '-')), 60)}"


def masked(text: str) -> str:
    """With only the start of anything that may be a channel_message_id."""
    return MESSAGE_ID.sub(lambda found: ids.shown(found[1]), text)


def _thinned(told: list[Line]) -> list[Line]:
    """Keeps the weighty lines, and of the others those nearest to the beginning or the end."""
    if len(told) <= MOST_MILESTONES:
        return told
    last = len(told) - 1
    ranked = sorted(range(len(told)), key=lambda n: (2 < n < last - 2, told[n].kind not in _WEIGHTY, min(n, last - n)))
    kept = sorted(ranked[: MOST_MILESTONES - 1])
    note = Line(told[-1].at, "more", f"{len(told) - len(kept)} milestones are left out; the full trace has them")
    return [*(told[n] for n in kept), note]


class _Teller:
    def __init__(self, full: bool) -> None:
        self._full = full
        self._calls: dict[str, agent.Proposal] = {}

    def tell(self, record: events.Record) -> Iterator[Line]:
        at, _, event = record
        if isinstance(event, agent.Proposed):
            self._calls |= {call.id: call for call in event.calls}
        told = list(self._milestones(event, at))
        if self._full and not told:
            told = list(self._details(event, at))
        return (Line(at, kind, display.exact(text.strip())) for kind, text in told)

    def _milestones(self, event: events.Event, at: float) -> Iterator[tuple[str, str]]:
        show, extra = self._show, self._extra
        match event:
            case agent.Heard():
                mood = extra(frustration=event.frustration, reasons=event.reasons)
                yield "user", show(event.text) + self._files(event.files) + mood
            case agent.TaskStarted(for_call=""):
                yield "task", f"{event.task} started"
            case agent.TaskStarted():
                yield "delegate", f"to {event.agent}: {show(event.brief)}"
            case agent.TaskEnded():
                kind = "delegate" if depth_of(event.task) else "task"
                yield kind, f"{event.task} {event.how.replace('_', ' ')} {show(event.answer)}"
            case agent.WorkflowStarted():
                yield "workflow", event.workflow + extra(version=event.version, step=event.step)
            case agent.Planned():
                yield "plan", show(event.steps if self._full else ", ".join(step.tool for step in event.steps))
            case agent.Unwinding():
                yield "undo", f"its writes are undone {event.reason} {show(event.detail)}"
            case agent.Proposed():
                yield from self._proposed(event)
            case agent.Recovering():
                what = f"{self._tool(event.call)} level {event.level}, {LEVELS[event.level]} {show(event.detail)}"
                yield "recovery", what + extra(arguments=event.arguments)
            case agent.StaleDataUsed():
                yield "stale", f"{self._tool(event.call)} STALE_DATA_USED"
            case agent.CallFinished():
                yield self._finished(event, at)
            case events.ApprovalRequested():
                names = ", ".join(event.stages[event.stage].names) if event.stages else ""
                asked = f"{event.gate} {event.item} for {self._tool(event.call)}{names and f', asked of {names}'}"
                lasts = f"{event.expires_at - at:.0f} s"
                yield "approval", asked + extra(policy=event.policy, total=event.total, expires_in=lasts)
            case events.ApprovalDecided():
                who = event.person or ("the requester" if event.desk else "the policy")
                verdict = f"{who} {'approved' if event.approve else 'rejected'} {self._tool(event.call)}"
                how = extra(deputy_of=event.stands_for, source=event.desk, message=event.message, partial=event.partial)
                yield "decision", f"{verdict} {show(event.reason)}".rstrip() + how
            case events.TicketOpened():
                opened = f"{event.ticket} opened for {event.team}: {event.reason} {show(event.detail)}".rstrip()
                yield "ticket", opened + extra(priority=event.priority)
            case events.TicketRanked():
                yield "ticket", f"{event.ticket} is now of {event.priority} priority"
            case events.TicketClaimed():
                yield "ticket", f"{event.ticket} claimed by {event.person}"
            case events.TicketTransferred():
                yield "ticket", f"{event.ticket} transferred to {event.team} by {event.person}"
            case events.TicketClosed():
                yield "ticket", f"{event.ticket} closed by {event.person or 'the help desk'} {show(event.note)}"
            case events.Queued() if self._full or event.voice in ("agent", "staff", "notice"):
                kind = "reply" if event.voice == "agent" else event.voice
                yield kind, f"[{ids.shown(event.id)}] {show(event.text)}{self._files(event.files)}"
            case events.Undelivered() | events.Bounced():
                yield "failure", f"[{ids.shown(event.id)}] {type(event).__name__.lower()}: {show(event.reason)}"

    def _details(self, event: events.Event, at: float) -> Iterator[tuple[str, str]]:
        match event:
            case agent.ModelUsed():
                tokens = f"{event.prompt_tokens} + {event.completion_tokens} tokens"
                yield "model", f"{event.model} {tokens}, {event.took:.3f} s" + self._extra(cost=event.cost)
            case agent.CallHeld():
                yield "held", f"{self._tool(event.call)} waits for {event.gate}"
                for read in event.basis:
                    rests_on = f"{read.tool} {self._show(read.arguments)} gave {self._show(read.facts)}"
                    yield "basis", f"{rests_on}, data age {at - read.read_at:.1f} s"
            case events.Delivered():
                yield "sent", f"[{ids.shown(event.id)}] delivered{'' if event.upto is None else ' in part'}"
            case events.Wrote():
                yield "wrote", f"wrote {self._show(event.text)}"
            case _:
                values = msgspec.to_builtins(event)
                name = values.pop("t")
                values.pop("task", None)
                if "call" in values:
                    values["call"] = self._tool(values["call"])
                yield "event", name + self._extra(**values)

    def _proposed(self, event: agent.Proposed) -> Iterator[tuple[str, str]]:
        if self._full and event.message and event.message.get("content"):
            yield "thought", self._show(event.message["content"])
        for call in event.calls:
            asked = f"{self._tool(call.id)} {self._show(call.arguments)}"
            if call.problem:
                yield "failure", f"{asked} refused: {self._problem(call.problem)}"
            elif self._full:
                by = "the model" if event.message else "the gateway"
                key = f", idempotency key {call.id}" if call.writes else ""
                yield "call", f"{asked} chosen by {by}{key}{call.undoes and f', undoes {self._tool(call.undoes)}'}"

    def _finished(self, event: agent.CallFinished, at: float) -> tuple[str, str]:
        call = self._calls.get(event.call)
        kind = "failure" if event.outcome != "done" else "write" if call and call.writes else "result"
        arguments = f" {self._show(call.arguments)}" if call and not self._full else ""
        text = f"{self._tool(event.call)}{arguments} {event.outcome}{event.source and f' from {event.source}'}"
        if event.problem:
            text += f": {self._problem(event.problem)}"
        if self._full:
            text += "" if event.result is None else f" {self._show(event.result)}"
            text += f", {event.took:.3f} s"
            if event.outcome == "done" and event.as_of != 0:
                text += f", data age {at - (event.as_of or at):.1f} s"
            text += self._extra(holds=event.holds, confidence=event.confidence if event.confidence < 1 else None)
        return kind, text

    def _problem(self, problem: agent.Problem) -> str:
        return " ".join(filter(None, (problem.kind, self._show(problem.status), self._show(problem.detail))))

    def _tool(self, call: str) -> str:
        return self._show(self._calls[call].tool if call in self._calls else call)

    def _files(self, files: tuple[agent.File, ...]) -> str:
        return "".join(f" (file {self._show(file.name)})" for file in files)

    def _show(self, value: Any) -> str:
        text = masked(value if isinstance(value, str) else msgspec.json.encode(value).decode())
        return text if self._full or not text else display.brief(text, 80)

    def _extra(self, **values: Any) -> str:
        shown = [f"{name}={self._show(value)}" for name, value in values.items() if value and self._full]
        return f" ({', '.join(shown)})" if shown else ""
