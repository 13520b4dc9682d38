"""The steps that make calls: `tool`, `parallel` and `approval`."""

from typing import Any

from agents import events, recovery, undoing
from agents.builtins import ASK_APPROVAL
from agents.events import Proposal, StepResult
from agents.journal import Journal
from agents.outcomes import ends_task
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool
from agents.work import Call, Task
from agents.workflows import moving, triggers
from agents.workflows.definition import Step

_LONGEST_QUESTION = 2000


def propose(journal: Journal, task: Task, step: Step, pipeline: Pipeline, arguments: list[Any], vouched: str) -> None:
    """`arguments` match the step's calls one for one."""
    calls = step.calls(task.step or "").values()
    names = [call.tool for call in calls]
    if any(pipeline.tools[name].writes for name in names) and moving.has_used_cache(journal, task):
        moving.give_up(journal, task, "a write may not follow from a cached result")
    else:
        vouched += str([call.params for call in calls])
        pipeline.propose(journal, task, list(zip(names, arguments, strict=True)), names, vouched=vouched)


def request_approval(journal: Journal, task: Task, step: Step, question: str) -> None:
    assert step.approval
    # Not checked against the agent's `colleagues`: those limit whom the model may choose.
    arguments: dict[str, Any] = {"to": step.approval.by, "question": question[:_LONGEST_QUESTION]}
    arguments |= {"expires_after": step.timeout} if step.timeout else {}
    journal.record(events.Proposed(task.id, [Proposal(journal.new_id(), ASK_APPROVAL, arguments)]))


def after_calls(journal: Journal, task: Task, step: Step, pipeline: Pipeline, vouched: str) -> None:
    """`vouched` is for calls that are made again with the user's answer."""
    calls, tools = journal.state.current_calls(task), pipeline.tools
    failed = [call for call in calls if call.problem and not _is_skipped(call, tools)]
    exits = [_exit_after(call, step) for call in failed]
    written = next((call for call in calls if call.writes and call.status == "done"), None)
    # A rejection or an expiry ends the task, unless the step has an exit for it.
    has_exit_for_a_no = bool(failed) and failed[0].status == "declined" and bool(exits[0])
    if not has_exit_for_a_no and (
        ends_task(journal, task) or recovery.takes_over(journal, task, tools, handled=all(exits))
    ):
        return
    if task.question and task.question.call in task.current:
        _with_answer(journal, task, step, pipeline, vouched)
    elif not failed:
        _finish(journal, task, step, tools, step.on_success, untold=written.id if written else "")
    elif all(exits):
        _finish(journal, task, step, tools, exits[0] or "")
    elif failed[0].status == "declined":
        undoing.cancel(journal, task)
    else:
        recovery.hand_over(journal, task, failed[exits.index(None)])


def _is_skipped(call: Call, tools: dict[str, Tool]) -> bool:
    return call.status == "failed" and recovery.is_skipped(call, tools)


def _exit_after(call: Call, step: Step) -> str | None:
    kind = call.problem.kind if call.problem else ""
    if call.status == "failed" or (step.approval and kind in ("rejected", "expired")):
        return moving.exit_for(step, kind)
    return step.on_timeout if kind == "expired" else None


def _with_answer(journal: Journal, task: Task, step: Step, pipeline: Pipeline, vouched: str) -> None:
    question = task.question
    assert question
    if triggers.cancels(task.heard[-1]):
        moving.cancel(journal, task)
        return
    asked_about = journal.state.call(question.call)
    mended = {question.field: recovery.answer_to(question, task.answer, pipeline.tools[asked_about.tool])}
    calls = journal.state.current_calls(task)
    arguments = [call.arguments | (mended if call is asked_about else {}) for call in calls]
    propose(journal, task, step, pipeline, arguments, vouched)


def _finish(journal: Journal, task: Task, step: Step, tools: dict[str, Tool], target: str, untold: str = "") -> None:
    calls, own = journal.state.current_calls(task), task.step or ""
    results = {
        name: _result(journal, call, tools[call.tool])
        for name, call in zip(step.calls(own) or [own], calls, strict=True)
    }
    error = next((result.error for result in results.values() if result.error), "")
    moving.go(journal, task, target, error=error, results=results, untold=untold)


def _result(journal: Journal, call: Call, tool: Tool) -> StepResult:
    if call.problem is None:
        return StepResult(call.result)
    cached = tool.cache.get(tool.scope(journal.sender), call.arguments)
    suggestions = call.problem.suggestions or recovery.suggestions_for(journal.state, call, tool)
    return StepResult(None, call.problem.kind, call.id, suggestions, cached.result if cached else None)
