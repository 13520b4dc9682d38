"""The `ask` step: one value from the user."""

import re
import unicodedata
from typing import Any

from agents import events, undoing
from agents.journal import Journal
from agents.tools.coercion import number
from agents.work import Task
from agents.workflows import moving, triggers
from agents.workflows.definition import Step, Workflow


def ask(journal: Journal, task: Task, step: Step, question: str) -> None:
    # Asked or here before: what the user said earlier was missing, ambiguous or no good.
    answering = task.asks > 0
    heard = task.heard[-1:] if answering else [] if task.step in task.steps else task.heard
    values = _values(heard, step, answering=answering)
    if task.time_is_up and (target := moving.exit_for(step, "timeout")):
        moving.go(journal, task, target, error="timeout")
    elif task.time_is_up:
        journal.announce(task, "no_answer")
        undoing.cancel(journal, task)
    elif answering and triggers.cancels(task.heard[-1]):
        moving.cancel(journal, task)
    elif len(values) == 1:
        moving.go(journal, task, step.on_success, output={"value": values[0]})
    elif task.asks < journal.escalation.count("clarifications"):
        journal.say(task, question)
        journal.record(events.TaskAsked(task.id))
        if step.timeout:
            journal.record(events.TimerSet(task.id, step.timeout))
    elif step.on_failure:
        moving.go(journal, task, step.on_failure, error="no_answer")
    else:
        undoing.give_up(journal, task, "clarifications", question)


def answers(text: str, task: Task, workflow: Workflow) -> bool:
    """It gives what the task asks for, and no other value for anything that was settled before."""
    for name, result in task.steps.items():
        step, settled = workflow.steps.get(name), name != task.step and isinstance(result.output, dict)
        if step and settled and set(_values([text], step, answering=False)) - {result.output.get("value")}:
            return False
    return bool(_values([text], workflow.steps[task.step or ""], answering=True))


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
