"""Runs a recorded task again, and sets what happened then beside what would happen today."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import msgspec

from agents import events as agent
from gateway.config import Config
from gateway.conversation import events
from gateway.evaluation.cases import Case
from gateway.evaluation.observed import SeenCall, calls_in
from gateway.evaluation.recording import Recording, is_response
from gateway.evaluation.running import run_case

#: Drawn anew each time.
_REFERENCE = re.compile(r"#[0-9A-Z]{4}\b")


class Step(NamedTuple):
    #: "-" happened only then, and "+" would happen only today.
    side: Literal[" ", "-", "+"]
    text: str


class Replayed(NamedTuple):
    steps: list[Step]
    #: Differences in the conversation before this task, which may explain those in it.
    earlier: int
    #: What today's run asked for that the record does not hold.
    unanswered: list[str]

    @property
    def differs(self) -> bool:
        return any(step.side != " " for step in self.steps)


async def replay(recording: Recording, config: Config, *, asks_model: bool) -> Replayed:
    case = Case.model_validate(recording.case)
    run = await run_case(case, config, "none", None if asks_model else recording.answers)
    then, today = _milestones(recording.log), _milestones(run.log)
    start = sum(index < recording.start for index in then)
    old, new = list(then.values()), list(today.values())
    steps, earlier = list[Step](), 0
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if old_to <= start:
            earlier += tag != "equal"
            continue
        steps += [Step(" " if tag == "equal" else "-", text) for text in old[max(old_from, start) : old_to]]
        steps += [Step("+", text) for text in new[new_from:new_to] if tag != "equal"]
    return Replayed(steps, earlier, run.unanswered)


def _milestones(log: list[events.Event]) -> dict[int, str]:
    """By their place in the log."""
    found, calls, burst = dict[int, str](), calls_in(log), None
    for index, event in enumerate(log):
        if isinstance(event, agent.Heard) and burst is not None:
            found[burst] += f"\n{event.text}"
            continue
        if text := _line(event, calls):
            found[index] = _REFERENCE.sub("#…", text)
        if isinstance(event, agent.Heard) or is_response(event):
            burst = index if isinstance(event, agent.Heard) and not event.for_staff else None
    return found


def _line(event: events.Event, calls: dict[str, SeenCall]) -> str:
    match event:
        case agent.Heard():
            return f"user: {event.text}"
        case agent.WorkflowStarted():
            return f"workflow {event.workflow}"
        case agent.Proposed():
            return "\n".join(_call(calls[each.id]) for each in event.calls)
        case events.ApprovalRequested(gate="confirm"):
            return "asks the user to confirm"
        case events.ApprovalRequested() if event.stages:
            return f"asks {' or '.join(event.stages[event.stage].names)}"
        case events.ApprovalDecided():
            who = event.person or ("the user" if event.desk else "the policy")
            return f"{who} says {'yes' if event.approve else 'no'}"
        case events.TicketOpened():
            return f"ticket for {event.team}: {event.reason}"
        case events.TicketTransferred():
            return f"ticket goes to {event.team}"
        case events.Queued(voice="agent" | "notice" | "staff") if event.text:
            # A recorded answer already ends in the sentences that the gateway adds to it.
            lines = dict.fromkeys(filter(None, event.text.splitlines()))
            return f"{'staff' if event.voice == 'staff' else 'agent'}: " + "\n".join(lines)
    return ""


def _call(call: SeenCall) -> str:
    arguments = msgspec.json.encode(call.arguments, order="sorted").decode()
    return f"call {call.tool} {arguments}: {call.outcome}{f' ({call.problem.kind})' if call.problem else ''}"
