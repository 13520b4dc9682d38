"""The last levels of recovery from a failed call: ask the user, then a person. The first ones are in `tools`."""

from typing import Any

from agents import events, undoing
from agents.journal import Journal, Reason
from agents.state import AgentState
from agents.tools.coercion import coerce
from agents.tools.shapes import plain_values
from agents.tools.tool import Tool
from agents.work import Call, Task

_MOST_SUGGESTIONS = 5
_ABOUT_A_VALUE = ("invalid_arguments", "invented_value")


def takes_over(journal: Journal, task: Task, tools: dict[str, Tool], *, handled: bool = False) -> bool:
    """False leaves the round's failures to the model or the workflow. `handled`: a step has its own `on_failure`."""
    if task.question and task.question.call in task.current:
        return False
    for call in journal.state.current_calls(task):
        if call.status != "failed" or not call.problem or not (tool := tools.get(call.tool)):
            continue
        then, field = tool.rule_for(call.problem).then, call.problem.field
        is_bad_value = then == "report" and not handled and field and call.problem.kind in _ABOUT_A_VALUE
        if is_bad_value and (task.workflow or _failed_before(journal.state, task, call)):
            then = "ask"
        field = field or _only_field(tool)
        # A workflow can put an answer only into a parameter. A model can also put it inside one.
        can_use_answer = field in tool.input.fields or (call.problem.kind == "invented_value" and not task.workflow)
        if then == "ask" and can_use_answer and task.asks < journal.escalation.count("clarifications"):
            _ask(journal, task, call, tool, field)
        elif then in ("ask", "person") or (then == "fallback" and not handled):
            hand_over(journal, task, call, "clarifications" if then == "ask" and field else "failures")
        else:
            continue
        return True
    return False


def hand_over(journal: Journal, task: Task, call: Call, reason: Reason = "failures") -> None:
    journal.record(events.Recovering(task.id, call.id, events.HAND_OVER))
    undoing.give_up(journal, task, reason, f"{call.tool}: {call.problem.detail if call.problem else ''}")


def is_skipped(call: Call, tools: dict[str, Tool]) -> bool:
    return bool(call.problem and call.tool in tools and tools[call.tool].rule_for(call.problem).then == "skip")


def answer_to(question: events.TaskAsked, answer: list[str], tool: Tool) -> Any:
    """The value that the user gave: one in the field's form, a suggestion's number, or their last message as it is."""
    offers = [found for text in answer if (found := tool.input.candidates(question.field, text))]
    if offers and len(offers[-1]) == 1:
        return offers[-1][0]
    text = answer[-1]
    numbered = dict(enumerate(question.suggestions, 1))
    picked = coerce(text, {"type": "integer"})
    return numbered[picked] if picked in numbered and picked not in question.suggestions else text.strip()


def suggestions_for(state: AgentState, call: Call, tool: Tool) -> tuple[Any, ...]:
    """Other values for the parameter at fault."""
    field = (call.problem.field if call.problem else "") or _only_field(tool)
    if (schema := tool.input.fields.get(field)) is None:
        return ()
    seen = [value for value in _values_seen(state, field) if tool.input.fits(field, value)]
    choices = [value for value in schema.get("enum", seen) if value != call.arguments.get(field)]
    return tuple(dict.fromkeys(value for value in choices if not isinstance(value, dict | list)))[:_MOST_SUGGESTIONS]


def _ask(journal: Journal, task: Task, call: Call, tool: Tool, field: str) -> None:
    schema, example = tool.input.fields.get(field, {}), tool.input.example(field)
    suggestions = suggestions_for(journal.state, call, tool)
    described = schema.get("description") or schema.get("pattern", "")
    form = str(described if example is None else example)
    journal.record(events.Recovering(task.id, call.id, events.ASK_USER, field))
    journal.ask_for(task, schema.get("title", field), form, suggestions)
    journal.record(events.TaskAsked(task.id, call.id, field, suggestions))


def _values_seen(state: AgentState, field: str) -> list[Any]:
    done = (call.result for call in state.calls() if call.status == "done")
    return [value for result in done for name, value in plain_values(result) if name in (field, f"{field}s")]


def _only_field(tool: Tool) -> str:
    return next(iter(tool.input.fields)) if len(tool.input.fields) == 1 else ""


def _failed_before(state: AgentState, task: Task, call: Call) -> bool:
    """The model has had its try at repairing this parameter."""
    earlier = (other for other in state.calls_of(task) if other.id not in task.current and other.tool == call.tool)
    last = next(earlier, None)
    return bool(last and last.problem and call.problem and last.problem.field == call.problem.field)
