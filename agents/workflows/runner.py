"""Takes a workflow one step at a time. All that it knows between steps is in the task."""

import re
import unicodedata
from typing import Any

from agents import events, recovery, undoing
from agents.journal import Journal
from agents.outcomes import ends_task
from agents.state import Task
from agents.tools.coercion import number
from agents.tools.pipeline import Pipeline
from agents.workflows import expressions, triggers
from agents.workflows.definition import END, Step, Workflow

MAX_STEPS = 100


def take_step(journal: Journal, task: Task, workflow: Workflow | None, pipeline: Pipeline) -> None:
    if workflow is None or workflow.version != task.version:
        if not ends_task(journal, task):
            undoing.give_up(journal, task, "workflow_changed", task.workflow)
    elif task.step is None:
        _end(journal, task)
    elif task.steps_taken >= MAX_STEPS:
        undoing.give_up(journal, task, "no_progress", task.workflow)
    else:
        try:
            _run(journal, task, workflow.steps[task.step], pipeline)
        except expressions.ExpressionError as error:
            undoing.give_up(journal, task, "failures", f"{task.workflow}.{task.step}: {error}")


def answers(text: str, step: Step) -> bool:
    return bool(_values([text], step, answering=True))


def _run(journal: Journal, task: Task, step: Step, pipeline: Pipeline) -> None:
    scope = {
        "user_input": "\n".join(task.heard),
        "steps": {name: {"output": result.output, "error": result.error} for name, result in task.steps.items()},
    }
    if step.tool is not None and not task.current:
        arguments = expressions.resolve(step.params, scope)
        pipeline.propose(journal, task, [(step.tool, arguments)], [step.tool], vouched=str(step.params))
    elif step.tool is not None:
        _after_call(journal, task, step, pipeline)
    elif step.ask is not None:
        _ask(journal, task, step, expressions.render(step.ask, scope))
    elif step.say is not None:
        if text := expressions.render(step.say, scope):
            journal.say(task, text)
        _go(journal, task, step.on_success)
    elif step.escalate is not None:
        journal.hand_over(task, "workflow", expressions.render(step.escalate, scope))
    elif expressions.holds(step.condition or "", scope):
        _go(journal, task, step.on_success, output=True)
    else:
        _fail(journal, task, step, "false", step.condition or "")


def _after_call(journal: Journal, task: Task, step: Step, pipeline: Pipeline) -> None:
    (call,) = journal.state.current_calls(task)
    if ends_task(journal, task) or recovery.takes_over(journal, task, pipeline.tools, handled=bool(step.on_failure)):
        return
    if task.question and task.question.call == call.id:
        if triggers.cancels(task.heard[-1]):
            _cancel(journal, task)
            return
        value = recovery.answer_to(task.question, task.heard[-1], pipeline.tools[call.tool])
        wanted = [(call.tool, call.arguments | {task.question.field: value})]
        pipeline.propose(journal, task, wanted, [call.tool], vouched=str(step.params))
    elif call.problem is None or (call.status == "failed" and recovery.is_skipped(call, pipeline.tools)):
        if call.writes and call.problem is None and step.on_success == END:
            journal.announce(task, "write_done", call)
        _go(journal, task, step.on_success, output=call.result, error=call.problem.kind if call.problem else "")
    elif call.status == "declined":
        undoing.cancel(journal, task)
    elif step.on_failure:
        _go(journal, task, step.on_failure, error=call.problem.kind)
    else:
        recovery.hand_over(journal, task, call)


def _cancel(journal: Journal, task: Task) -> None:
    journal.announce(task, "cancelled")
    undoing.cancel(journal, task)


def _ask(journal: Journal, task: Task, step: Step, question: str) -> None:
    # Asked or here before: what the user said earlier was missing, ambiguous or no good.
    answering = task.asks > 0
    heard = task.heard[-1:] if answering else [] if task.step in task.steps else task.heard
    values = _values(heard, step, answering=answering)
    if answering and triggers.cancels(task.heard[-1]):
        _cancel(journal, task)
    elif len(values) == 1:
        _go(journal, task, step.on_success, output={"value": values[0]})
    elif task.asks < journal.escalation.count("clarifications"):
        journal.say(task, question)
        journal.record(events.TaskAsked(task.id))
    elif step.on_failure:
        _go(journal, task, step.on_failure, error="no_answer")
    else:
        undoing.give_up(journal, task, "clarifications", question)


def _values(heard: list[str], step: Step, *, answering: bool) -> list[Any]:
    """The different values that these messages offer. More than one is no answer."""
    text = unicodedata.normalize("NFKC", "\n".join(heard)).strip()
    found = _matches(step.pattern, text) or (_matches(step.answer_pattern, text) if answering else [])
    if answering and not step.pattern and not step.answer_pattern and text:
        found = [heard[-1].strip()]
    values = [number(value) for value in found] if step.type == "number" else found
    return [value for value in dict.fromkeys(values) if value is not None]


def _matches(pattern: str | None, text: str) -> list[str]:
    found = re.finditer(pattern, text) if pattern else ()
    return [next((group for group in match.groups() if group is not None), match[0]) for match in found]


def _go(journal: Journal, task: Task, target: str, output: Any = None, error: str = "") -> None:
    journal.record(events.StepFinished(task.id, None if target == END else target, output, error))


def _fail(journal: Journal, task: Task, step: Step, kind: str, detail: str) -> None:
    if step.on_failure:
        _go(journal, task, step.on_failure, error=kind)
    else:
        undoing.give_up(journal, task, "failures", f"{task.workflow}.{task.step}: {detail}")


def _end(journal: Journal, task: Task) -> None:
    if task.acted:
        journal.record(events.TaskEnded(task.id, "answered"))
    else:  # nobody is left without an answer
        undoing.give_up(journal, task, "no_progress", f"{task.workflow} ended without a word")
