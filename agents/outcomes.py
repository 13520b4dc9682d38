"""Outcomes of a call that end its task, whether the model or a workflow proposed it."""

from agents import undoing
from agents.journal import Journal, Notice, Reason
from agents.work import Call, Task

_NOTICES: dict[str, Notice] = {
    "private": "write_one_to_one",
    "already_pending": "already_pending",
    "blocked": "write_blocked",
    "writes_off": "read_only",
    "no_credential": "read_only",
}
_NEEDS_PERSON: dict[str, Reason] = {"low_confidence": "low_confidence", "unknown_customer": "unknown_customer"}
#: The gateway has told the user, and there is nothing for the agent to add.
_TOLD = {
    "outcome_unknown",
    "unreadable",
    "facts_changed",
    "expired",
    "no_approver",
    "not_confirmed",
    "withdrawn",
    "delegate_stopped",
}


def ends_task(journal: Journal, task: Task) -> bool:
    calls = journal.state.current_calls(task)
    final = [(call.problem.kind, call) for call in calls if call.problem and _is_final(call)]
    if not final:
        if condition := journal.rule_on_facts(task):
            journal.hand_over(task, "facts", condition)
        return condition is not None
    for call in calls:
        if call.writes and call.status == "done":
            journal.announce(task, "write_done", call)
    for notice, call in {_NOTICES[kind]: call for kind, call in final if kind in _NOTICES}.items():
        journal.announce(task, notice, call)
    if needing := next((call.problem for kind, call in final if kind in _NEEDS_PERSON), None):
        undoing.give_up(journal, task, _NEEDS_PERSON[needing.kind], needing.detail)
    else:
        undoing.cancel(journal, task)
    return True


def _is_final(call: Call) -> bool:
    assert call.problem
    kind = call.problem.kind
    if kind == "no_credential":
        return call.writes
    return (
        kind in _NOTICES or kind in _TOLD or kind in _NEEDS_PERSON or (kind == "rejected" and not call.problem.detail)
    )
