"""Outcomes of a call that end its task, whether the model or a workflow proposed it."""

from agents import events
from agents.journal import Journal, Notice
from agents.state import Task

_NOTICES: dict[str, Notice] = {
    "private": "write_one_to_one",
    "already_pending": "already_pending",
    "blocked": "write_blocked",
}
#: The gateway has told the user, and there is nothing for the agent to add.
_TOLD = {"outcome_unknown", "unreadable", "facts_changed", "expired", "no_approver", "not_confirmed"}


def ends_task(journal: Journal, task: Task) -> bool:
    calls = journal.state.current_calls(task)
    final = [
        call
        for call in calls
        if (problem := call.problem)
        and (problem.kind in _NOTICES or problem.kind in _TOLD or (problem.kind == "rejected" and not problem.detail))
    ]
    if not final:
        return False
    for call in calls:
        if call.writes and call.status == "done":
            journal.announce(task, "write_done", call)
    for notice, call in {_NOTICES.get(call.problem.kind): call for call in final if call.problem}.items():
        if notice:
            journal.announce(task, notice, call)
    journal.record(events.TaskEnded(task.id, "answered"))
    return True
