"""Outcomes of a call that end its task, whether the model or a workflow proposed it."""

from agents import undoing
from agents.journal import Journal, Notice
from agents.state import Call, Task

_NOTICES: dict[str, Notice] = {
    "private": "write_one_to_one",
    "already_pending": "already_pending",
    "blocked": "write_blocked",
    "writes_off": "read_only",
    "no_credential": "read_only",
}
#: The gateway has told the user, and there is nothing for the agent to add.
_TOLD = {"outcome_unknown", "unreadable", "facts_changed", "expired", "no_approver", "not_confirmed", "withdrawn"}


def ends_task(journal: Journal, task: Task) -> bool:
    calls = journal.state.current_calls(task)
    final = [(call.problem.kind, call) for call in calls if call.problem and _is_final(call)]
    if not final:
        return False
    for call in calls:
        if call.writes and call.status == "done":
            journal.announce(task, "write_done", call)
    for notice, call in {_NOTICES[kind]: call for kind, call in final if kind in _NOTICES}.items():
        journal.announce(task, notice, call)
    if doubtful := next((call.problem for kind, call in final if kind == "low_confidence"), None):
        undoing.give_up(journal, task, "low_confidence", doubtful.detail)
    else:
        undoing.cancel(journal, task)
    return True


def _is_final(call: Call) -> bool:
    assert call.problem
    kind = call.problem.kind
    if kind == "no_credential":
        return call.writes
    return (
        kind in _NOTICES
        or kind in _TOLD
        or kind == "low_confidence"
        or (kind == "rejected" and not call.problem.detail)
    )
