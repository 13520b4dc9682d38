"""How a step ends, and what the steps after it can read."""

from typing import Any

from agents import events, undoing
from agents.events import StepResult
from agents.journal import Journal
from agents.work import Task
from agents.workflows.definition import END, Step

Scope = dict[str, Any]


class _Result(dict[str, Any]):
    """A step's result, which records any use of its `cache`."""

    def __init__(self, journal: Journal, task: Task, result: StepResult) -> None:
        super().__init__(output=result.output, error=result.error, suggestions=list(result.suggestions))
        self._journal, self._task, self._result = journal, task, result

    def __missing__(self, key: str) -> Any:
        result = self._result
        if key != "cache":
            raise KeyError(key)
        if result.cache is not None and not self._journal.state.call(result.call).stale:
            self._journal.record(events.StaleDataUsed(self._task.id, result.call))
        return result.cache if result.error else result.output


def scope_of(journal: Journal, task: Task) -> Scope:
    steps = {name: _Result(journal, task, result) for name, result in task.steps.items()}
    return {"user_input": task.text, "steps": steps}


def has_used_cache(journal: Journal, task: Task) -> bool:
    return any(call.stale and call.status == "failed" for call in journal.state.calls_of(task))


def go(journal: Journal, task: Task, target: str, output: Any = None, error: str = "", **details: Any) -> None:
    journal.record(events.StepFinished(task.id, None if target == END else target, output, error, **details))


def exit_for(step: Step, error: str) -> str | None:
    return (step.on_timeout if error in ("timeout", "expired") else None) or step.on_failure


def fail(journal: Journal, task: Task, step: Step, error: str, detail: str) -> None:
    if target := exit_for(step, error):
        go(journal, task, target, error=error)
    else:
        give_up(journal, task, detail)


def give_up(journal: Journal, task: Task, detail: str) -> None:
    tell_of_write(journal, task)
    undoing.give_up(journal, task, "failures", f"{task.workflow}.{task.step}: {detail}")


def cancel(journal: Journal, task: Task) -> None:
    journal.announce(task, "cancelled")
    undoing.cancel(journal, task)


def tell_of_write(journal: Journal, task: Task) -> None:
    """The workflow has not reported its latest write, so the gateway does."""
    if task.untold:
        journal.announce(task, "write_done", journal.state.call(task.untold))
