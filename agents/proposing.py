"""Takes the model's tool calls to the pipeline, and stops a model that gets nowhere."""

from typing import Any

import msgspec

from agents import recovery, undoing
from agents.journal import Journal
from agents.model import Answer
from agents.planning import MAX_AT_ONCE
from agents.state import Call, Task
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool

MAX_SAME_CALL = 3


def propose(
    journal: Journal, task: Task, answer: Answer, pipeline: Pipeline, offered: list[str], max_rounds: int
) -> None:
    if task.rounds >= max_rounds:
        undoing.give_up(journal, task, "no_progress", "too many tool calls")
        return
    wanted, wire_calls = [], []
    # The rest are left out of its history, so it plans them again once it has these results.
    for asked, as_it_came in zip(answer.tool_calls[:MAX_AT_ONCE], answer.message["tool_calls"], strict=False):
        name, arguments = asked.function.name, _parsed(asked.function.arguments)
        wanted.append((name, arguments))
        # Servers refuse a history that holds their own broken JSON or a call without an id.
        if not isinstance(asked.function.arguments, str) or not isinstance(arguments, dict):
            valid = msgspec.json.encode(arguments if isinstance(arguments, dict) else {}).decode()
            as_it_came = {**as_it_came, "function": {"name": name, "arguments": valid}}
        wire_calls.append({"type": "function", **as_it_came, "id": asked.id or journal.new_id()[:9]})
    earlier = [call for call in journal.state.calls() if call.task == task.id]
    if any(sum(_is_same(call, *again) for call in earlier) >= MAX_SAME_CALL - 1 for again in wanted):
        undoing.give_up(journal, task, "no_progress", "the same call again and again")
        return
    message = {**answer.message, "role": "assistant", "tool_calls": wire_calls}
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


def _is_same(call: Call, tool: str, arguments: Any) -> bool:
    given = arguments if isinstance(arguments, dict) else {}
    return call.tool == tool and all(str(call.arguments.get(name)) == str(value) for name, value in given.items())


def _parsed(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return arguments or {}
    try:
        return msgspec.json.decode(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None
