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
    rule_met = None if final else journal.rule_on_facts(task)
    if not final and not rule_met:
        return False
    tell_of_writes(journal, task)
    if rule_met:
        journal.hand_over(task, "facts", rule_met)
        return True
    for notice, call in {_NOTICES[kind]: call for kind, call in final if kind in _NOTICES}.items():
        journal.announce(task, notice, call)
    if needing := next((call.problem for kind, call in final if kind in _NEEDS_PERSON), None):
        undoing.give_up(journal, task, _NEEDS_PERSON[needing.kind], needing.detail)
    else:
        undoing.cancel(journal, task)
    return True


def tell_of_writes(journal: Journal, task: Task) -> None:
    """The task stops before it has reported the writes of its latest round, so the gateway does."""
    for call in journal.state.current_calls(task):
        if call.writes and call.status == "done":
            journal.announce(task, "write_done", call)


def _is_final(call: Call) -> bool:
    assert call.problem
    kind = call.problem.kind
    if kind == "no_credential":
        return call.writes
    return (
        kind in _NOTICES or kind in _TOLD or kind in _NEEDS_PERSON or (kind == "rejected" and not call.problem.detail)
    )
