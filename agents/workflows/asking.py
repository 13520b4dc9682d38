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

_CLAUSE_END = re.compile(r"(?<=[?;!。\n])|(?<=[,.])(?![0-9])|(?<=[^0-9][,.])")
_NEGATED = re.compile(r"[不别別没沒].{0,3}$|(?:\b(?:no|not|never|dont)|n't)(?: \S+){0,3} ?\W?$")
_DOUBTED = re.compile(r"[?吗嗎]|能不能|可不可以|能否|要不要|如果|假如|要是|也许|也許|可能|\b(?:if|maybe|perhaps)\b")


def ask(journal: Journal, task: Task, step: Step, question: str, *, may_write: bool) -> None:
    answering = task.asks > 0
    heard = _answer(task, step) if answering else _said_unasked(task)
    values = _values(heard, step, answering=answering)
    if may_write and not _is_meant(heard, step, answering=answering):
        values = []
    if task.time_is_up and (target := moving.exit_for(step, "timeout")):
        moving.go(journal, task, target, error="timeout")
    elif task.time_is_up:
        journal.announce(task, "no_answer")
        undoing.cancel(journal, task)
    elif answering and _cancels(task.heard[-1], step):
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


def _said_unasked(task: Task) -> list[str]:
    """Nothing, if the task has been at this step before: what was said then has proved no good."""
    return [] if task.step in task.steps else task.heard


def _answer(task: Task, step: Step) -> list[str]:
    """Of several messages, the latest that offers a value. Free text is taken whole."""
    if step.type == "string" and not step.has_pattern:
        return ["\n".join(task.answer)]
    return [text for text in task.answer if _values([text], step, answering=True)][-1:]


def _cancels(answer: str, step: Step) -> bool:
    """Also beside a value: "E123, 算了". A value that comes last, as in "cancel PO123", is an answer."""
    found = re.finditer(step.pattern, answer) if step.pattern else ()
    return any(triggers.cancels(answer[start:]) for start in (0, *(match.end() for match in found)))


def _is_meant(heard: list[str], step: Step, *, answering: bool) -> bool:
    """False if the value is negated, asked about or taken back: 不要退 30 元, 运费 8 元谁出?, "E123, 算了"."""
    if not step.has_pattern:
        return True
    text = _as_one_text(heard)
    for pattern in filter(None, (step.pattern, step.answer_pattern if answering else None)):
        for found in re.finditer(pattern, text):
            before = _CLAUSE_END.split(triggers.fold(text[max(0, found.start() - triggers.NEARBY) : found.start()]))[-1]
            after = triggers.fold(text[found.end() : found.end() + triggers.NEARBY])
            # A question may name the thing that it is about, but it settles no amount.
            is_doubted = step.type == "number" and _DOUBTED.search(before + _CLAUSE_END.split(after)[0])
            if is_doubted or _NEGATED.search(before.rstrip()) or triggers.cancels(after):
                return False
    return True


def _values(heard: list[str], step: Step, *, answering: bool) -> list[Any]:
    """The different values that these messages offer. More than one is no answer."""
    text = _as_one_text(heard)
    found = _matches(step.pattern, text) or (_matches(step.answer_pattern, text) if answering else [])
    if answering and not step.has_pattern and text:
        found = [heard[-1].strip()]
    values = [number(value) for value in found] if step.type == "number" else found
    return [value for value in dict.fromkeys(values) if value is not None]


def _as_one_text(heard: list[str]) -> str:
    return unicodedata.normalize("NFKC", "\n".join(heard)).strip()


def _matches(pattern: str | None, text: str) -> list[str]:
    found = re.finditer(pattern, text) if pattern else ()
    return [next((group for group in match.groups() if group is not None), match[0]) for match in found]
