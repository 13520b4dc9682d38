"""The pinned note: what the model must know however long the conversation is."""

from datetime import datetime
from itertools import islice
from typing import Any

from agents import events
from agents.events import Fact
from agents.journal import Journal
from agents.state import AgentState
from agents.tools.shapes import plain_values
from agents.tools.tool import Tool
from agents.understanding.entities import entities
from agents.understanding.times import time_range
from agents.work import Call, Task

CONFIDENCE_TO_KEEP = 0.85
_MOST_LOOKED_AT = 500
_MOST_AT_ONCE, _LONGEST_VALUE, _EARLIER_RESULTS = 8, 100, 3
_LONGEST_NAME, _LONGEST_GOAL, _LONGEST_RESULT = 40, 200, 300


def tagged_patterns(tools: dict[str, Tool]) -> dict[str, str]:
    fields = (schema for tool in tools.values() for schema in tool.input.fields.values())
    return {schema["x-tag"]: schema["pattern"] for schema in fields if "x-tag" in schema and "pattern" in schema}


def note_entities(journal: Journal, task: Task, texts: list[str], patterns: dict[str, str]) -> None:
    found = [Fact(tag, value, "user") for text in texts for tag, value in entities(text, patterns)]
    _note(journal, task, found)


def note_results(journal: Journal, task: Task, calls: list[Call], tools: dict[str, Tool]) -> None:
    """The tagged fields, and the ids, of results that are sure enough."""
    for call in calls:
        if call.status == "done" and call.confidence >= CONFIDENCE_TO_KEEP and call.tool in tools:
            tags = tools[call.tool].output_tags
            found = [
                Fact(tags.get(name, name), str(value), call.tool, call.confidence)
                for name, value in islice(plain_values(call.result), _MOST_LOOKED_AT)
                if name in tags or name.endswith("_id")
            ]
            _note(journal, task, found)


def pinned(journal: Journal, task: Task, shown: str, unshown: list[Call]) -> dict[str, Any]:
    """`shown` is the text of the turns in the prompt, and `unshown` the calls that are not in it."""
    state, today = journal.state, journal.today()
    note: dict[str, Any] = {"today": f"{today:%Y-%m-%d %a}", "user": journal.name[:_LONGEST_NAME]}
    if not journal.sender.verified:
        note["user_verified"] = False
    if task.heard and task.rounds > 1:
        note |= {"goal": task.heard[0][:_LONGEST_GOAL], "round": task.rounds + 1}
    if task.heard and (period := time_range(task.heard[-1], today)):
        note["period_meant"] = [moment.isoformat(timespec="minutes") for moment in period]
    if not task.for_call:  # a delegate has its brief, and nothing else
        note["earlier_turns"] = state.summary
        note["values"] = _values(state, shown, today)
        note["earlier_results"] = [_result(call, today) for call in unshown[:_EARLIER_RESULTS]]
    return {name: value for name, value in note.items() if value not in ("", [])}


def _note(journal: Journal, task: Task, found: list[Fact]) -> None:
    known = {fact.value for _, fact in journal.state.facts}
    if new := [fact for fact in dict.fromkeys(found) if fact.value not in known and len(fact.value) <= _LONGEST_VALUE]:
        journal.record(events.Noted(task.id, new[:_MOST_AT_ONCE]))


def _values(state: AgentState, shown: str, now: datetime) -> list[str]:
    return [
        f"{fact.tag.rpartition(':')[2]}={fact.value} ({fact.source}, {_age(at, now)})"
        for at, fact in state.facts
        if fact.value not in shown
    ]


def _result(call: Call, now: datetime) -> str:
    outcome = str(call.result)[:_LONGEST_RESULT] if call.status == "done" else call.status
    return f"{call.tool}, {_age(call.at, now)}: {outcome}"


def _age(at: float, now: datetime) -> str:
    """Coarse, so that the note stays the same from one turn to the next."""
    hours = int(now.timestamp() - at) // 3600
    if hours < 1:
        return "this hour"
    return f"{hours} h ago" if hours < 48 else f"{hours // 24} d ago"
