"""Ends a task that cannot go on. Its writes that name an undo are reversed first, the latest first."""

from typing import cast

from agents import events
from agents.events import Problem, Proposal
from agents.journal import Journal, Reason
from agents.state import AgentState
from agents.tools.failure import ToolFailure
from agents.tools.tool import Tool
from agents.tools.writes import scope_of
from agents.work import Call, Task
from agents.workflows import expressions


def give_up(journal: Journal, task: Task, reason: Reason, detail: str = "") -> None:
    """Undo, then hand over to a person."""
    if _next_to_undo(journal.state, task):
        journal.record(events.Unwinding(task.id, reason, detail))
    else:
        journal.hand_over(task, reason, detail)


def cancel(journal: Journal, task: Task) -> None:
    undoable = _next_to_undo(journal.state, task)
    journal.record(events.Unwinding(task.id) if undoable else events.TaskEnded(task.id, "cancelled"))


def take_step(journal: Journal, task: Task, tools: dict[str, Tool]) -> None:
    state = journal.state
    if write := _next_to_undo(state, task):
        journal.record(events.Proposed(task.id, [_undo_of(journal, write, tools)]))
        return
    undos = [call for call in reversed(state.calls_of(task)) if call.undoes]
    for undo in undos:
        if undo.status == "done":
            journal.announce(task, "undone", state.call(undo.undoes))
    assert task.unwinding
    if failed := [f"{undo.tool}: {undo.problem.detail}" for undo in undos if undo.problem]:
        journal.hand_over(task, "undo_failed", "; ".join(failed))
    elif task.unwinding.reason:
        journal.hand_over(task, cast(Reason, task.unwinding.reason), task.unwinding.detail)
    else:
        journal.record(events.TaskEnded(task.id, "cancelled"))


def _next_to_undo(state: AgentState, task: Task) -> Call | None:
    calls = state.calls_of(task)
    if any(call.unsettled and not call.undoes for call in calls):
        return None  # the later step may have worked, so a person decides
    tried = {call.undoes for call in calls}
    return next((call for call in calls if call.status == "done" and call.undo and call.id not in tried), None)


def _undo_of(journal: Journal, write: Call, tools: dict[str, Tool]) -> Proposal:
    assert write.undo
    name, params = write.undo
    try:
        arguments = tools[name].bound(
            tools[name].input.checked(expressions.resolve(params, scope_of(write))), journal.sender
        )
    except (KeyError, ToolFailure, expressions.ExpressionError) as error:
        return Proposal(journal.new_id(), name, {}, problem=Problem("invalid_arguments", str(error)), undoes=write.id)
    return Proposal(journal.new_id(), name, arguments, writes=True, undoes=write.id)
