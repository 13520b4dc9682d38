"""A complex request gets one plan. It is validated, then run with no further model call while its results are good."""

import re

import msgspec

from agents import builtins, events
from agents.events import PlanStep, Problem
from agents.journal import Journal
from agents.tools.pipeline import Pipeline
from agents.tools.writes import CONFIDENCE_TO_ACT
from agents.work import Call, Task
from agents.workflows import expressions

TOOL = "make_plan"
MAX_STEPS, MAX_AT_ONCE = 8, 3
_STEP = {
    "type": "object",
    "properties": {
        "id": {"type": "string", "x-provenance": False},
        "tool": {"type": "string"},
        "arguments": {"type": "object", "x-provenance": False},
        "after": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["id", "tool"],
}
CONTRACT = builtins.contract(
    "Plan all the calls that this request needs. An argument may be $steps.ID.output.FIELD of an earlier step.",
    steps={"type": "array", "items": _STEP, "minItems": 1, "maxItems": MAX_STEPS},
)
_JOINS = re.compile(
    r"然后|然後|接着|之后|之後|另外|还有|還有|同时|同時|并且|並且|顺便|順便|最后|最後|[，,；;]再|^\s*[2-9][.、)]"
    r"|\b(?:then|also|after that|afterwards|finally|as well as)\b",
    re.IGNORECASE | re.MULTILINE,
)
_REFERENCE = re.compile(r"\$steps\.([\w-]+)")


def is_complex(text: str) -> bool:
    """It asks for three things or more."""
    return len(text) > 15 and len(_JOINS.findall(text[:2000])) >= 2


def adopt(journal: Journal, call: Call, offered: list[str]) -> None:
    steps = msgspec.convert(call.arguments["steps"], list[PlanStep])
    if fault := _fault(steps, offered):
        journal.record(events.PlanDropped(call.task, "invalid"))
        journal.record(events.CallFinished(call.task, call.id, "failed", problem=Problem("invalid_plan", fault)))
    else:
        journal.record(events.Planned(call.task, steps))
        builtins.finish(journal, call, {"plan": True})


def take_step(journal: Journal, task: Task, pipeline: Pipeline) -> bool:
    """False once the plan is dropped, and the model takes single steps again."""
    state = journal.state
    taken = {step: state.call(call) for step, call in task.plan_calls.items()}
    if state.unread or any(call.status != "done" or call.confidence < CONFIDENCE_TO_ACT for call in taken.values()):
        journal.record(events.PlanDropped(task.id, "interrupted" if state.unread else "failed"))
        return False
    steps = task.plan[:1]
    for step in task.plan[1:MAX_AT_ONCE]:
        if not _needs(step) <= taken.keys() or any(_writes(each, pipeline) for each in (step, *steps)):
            break
        steps.append(step)
    scope = {"steps": {step: {"output": call.result} for step, call in taken.items()}}
    try:
        wanted = [(step.tool, expressions.resolve(step.arguments, scope)) for step in steps]
    except expressions.ExpressionError:
        journal.record(events.PlanDropped(task.id, "failed"))
        return False
    pipeline.propose(journal, task, wanted, [step.tool for step in steps if step.tool in pipeline.tools], by_model=True)
    journal.record(events.PlanAdvanced(task.id, [step.id for step in steps]))
    return True


def _writes(step: PlanStep, pipeline: Pipeline) -> bool:
    return step.tool not in pipeline.tools or pipeline.tools[step.tool].writes


def _needs(step: PlanStep) -> set[str]:
    return {*step.after, *_REFERENCE.findall(str(step.arguments))}


def _fault(steps: list[PlanStep], offered: list[str]) -> str:
    earlier: set[str] = set()
    for step in steps:
        if step.tool not in offered:
            return f"{step.id}: there is no tool {step.tool}"
        if step.id in earlier:
            return f"{step.id}: this id is used twice"
        if missing := _needs(step) - earlier:
            return f"{step.id}: it needs {', '.join(sorted(missing))}, which does not come before it"
        earlier.add(step.id)
    return ""
