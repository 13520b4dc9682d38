"""Takes the model's tool calls to the pipeline, and stops a model that gets nowhere."""

from contextlib import suppress
from typing import Any

import msgspec

from agents import recovery, undoing
from agents.journal import Journal
from agents.model import Answer, ToolCall
from agents.planning import MAX_AT_ONCE
from agents.tools.failure import ToolFailure
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool
from agents.work import Call, Task

MAX_SAME_CALL = 3
_CALL_ID_LENGTH = 9


def propose(
    journal: Journal, task: Task, answer: Answer, pipeline: Pipeline, offered: list[str], max_rounds: int
) -> None:
    if task.rounds >= max_rounds:
        undoing.give_up(journal, task, "no_progress", "too many tool calls")
        return
    wanted: list[tuple[str, Any]] = []
    wire_calls: dict[str, dict[str, Any]] = {}
    # The rest are left out of its history, so it plans them again once it has these results.
    for asked, as_it_came in zip(answer.tool_calls[:MAX_AT_ONCE], answer.message["tool_calls"], strict=False):
        arguments = _parsed(asked.function.arguments)
        wanted.append((asked.function.name, arguments))
        # Servers refuse a history that holds their own broken JSON or a call without an id of its own.
        call_id = asked.id if asked.id and asked.id not in wire_calls else journal.new_id()[:_CALL_ID_LENGTH]
        wire_calls[call_id] = {**_with_valid_json(as_it_came, asked, arguments), "type": "function", "id": call_id}
    if any(_times_made(journal, task, *again, pipeline.tools) >= MAX_SAME_CALL - 1 for again in wanted):
        undoing.give_up(journal, task, "no_progress", "the same call again and again")
        return
    message = {**answer.message, "role": "assistant", "tool_calls": list(wire_calls.values())}
    pipeline.propose(journal, task, wanted, offered, message=message, by_model=True)


def keeps_failing(journal: Journal, task: Task, tools: dict[str, Tool]) -> bool:
    """True if it has been handed over for that."""
    most = journal.escalation.count("failures")
    latest = journal.state.calls_of(task)[:most]
    if task.rounds < most or any(call.status != "failed" or recovery.is_skipped(call, tools) for call in latest):
        return False
    # A value that is missing is the user's to give, before it is a person's to find.
    is_missing = latest[0].problem and latest[0].problem.kind == "invented_value"
    if is_missing or (task.question and task.question.call in task.current):
        return False
    recovery.hand_over(journal, task, latest[0])
    return True


def _with_valid_json(as_it_came: dict[str, Any], asked: ToolCall, arguments: Any) -> dict[str, Any]:
    written = asked.function.arguments
    if isinstance(written, str) and written.strip() and isinstance(arguments, dict):
        return as_it_came
    valid = msgspec.json.encode(arguments if isinstance(arguments, dict) else {}).decode()
    return {**as_it_came, "function": {"name": asked.function.name, "arguments": valid}}


def _times_made(journal: Journal, task: Task, name: str, arguments: Any, tools: dict[str, Tool]) -> int:
    return sum(call.task == task.id and _is_same(call, name, arguments, tools) for call in journal.state.calls())


def _is_same(call: Call, name: str, arguments: Any, tools: dict[str, Tool]) -> bool:
    """By the parameters that the model fills in, as they are once checked."""
    if call.tool != name or name not in tools:
        return call.tool == name
    tool, given = tools[name], arguments if isinstance(arguments, dict) else {}
    with suppress(ToolFailure):
        given = tool.input.checked(given)
    ignored = {*tool.contract.bind, *(["confidence"] if tool.contract.asks_confidence else [])}
    return all(given.get(field) == call.arguments.get(field) for field in {*given, *call.arguments} - ignored)


def _parsed(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return arguments or {}
    try:
        return msgspec.json.decode(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None
