"""One round of the model loop: ask the model, then answer the user or propose its calls."""

import asyncio
from typing import Any

import msgspec

from agents import events, prompt, recovery, undoing
from agents.journal import Journal
from agents.model import Answer, Model, ModelUnavailable
from agents.outcomes import ends_task
from agents.state import Call, Task
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool

MAX_ROUNDS = 5
MAX_CALLS_IN_ROUND = 16
MAX_SAME_CALL = 3


class Thinking:
    """The model call in flight for one conversation, which newer input can cut short."""

    def __init__(self) -> None:
        self.task: Task | None = None
        self.interrupted = False
        self._scope: asyncio.Timeout | None = None

    def interrupt(self) -> None:
        self.interrupted = True
        if self._scope and not self._scope.expired():
            self._scope.reschedule(0)

    async def on(self, task: Task, model: Model, request: tuple[Any, ...], deadline: float) -> Answer | None:
        """The answer, or None if it was interrupted."""
        self.task, self.interrupted = task, False
        try:
            async with asyncio.timeout_at(deadline) as self._scope:
                answer = await model.complete(*request)
        except (TimeoutError, ModelUnavailable) as error:
            if not self.interrupted:
                raise ModelUnavailable(str(error) or "no answer before the turn's deadline") from None
        finally:
            self.task = self._scope = None
        return None if self.interrupted else answer


class ModelLoop:
    def __init__(self, model: Model, instructions: str, offered: list[str], pipeline: Pipeline) -> None:
        self._model = model
        self._system = prompt.system_message(instructions)
        self._offered = offered
        self._offers = [pipeline.tools[name].offer() for name in offered]
        self._pipeline = pipeline

    async def take_step(self, journal: Journal, task: Task, thinking: Thinking, deadline: float) -> None:
        tools = self._pipeline.tools
        if task.current and (
            ends_task(journal, task)
            or recovery.takes_over(journal, task, tools)
            or _keeps_failing(journal, task, tools)
        ):
            return
        system = self._system | {"content": self._system["content"] + self._outages(journal)}
        messages = [system, *prompt.history(journal.state, task, self._pipeline.clock.now())]
        if self._model.sees_images and journal.state.files:
            await prompt.show_images(messages, journal)
        request = (messages, self._offers, None if task.acted else journal.draft)
        try:
            answer = await thinking.on(task, self._model, request, deadline)
        except ModelUnavailable as error:
            _without_model(journal, task, str(error))
            return
        if answer is None or journal.silenced:
            return
        if usage := answer.usage:
            journal.record(events.ModelUsed(task.id, usage.prompt_tokens or 0, usage.completion_tokens or 0))
        if answer.tool_calls:
            self._propose(journal, task, answer)
        else:
            journal.say(task, answer.text)
            journal.record(events.TaskEnded(task.id, "answered"))

    def _propose(self, journal: Journal, task: Task, answer: Answer) -> None:
        if task.rounds >= MAX_ROUNDS or len(answer.tool_calls) > MAX_CALLS_IN_ROUND:
            undoing.give_up(journal, task, "no_progress", "too many tool calls")
            return
        wanted, wire_calls = [], []
        for asked, as_it_came in zip(answer.tool_calls, answer.message["tool_calls"], strict=True):
            name, arguments = asked.function.name, _parsed(asked.function.arguments)
            wanted.append((name, arguments))
            # Servers refuse a history that holds their own broken JSON or a call without an id.
            if not isinstance(asked.function.arguments, str) or not isinstance(arguments, dict):
                valid = msgspec.json.encode(arguments if isinstance(arguments, dict) else {}).decode()
                as_it_came = {**as_it_came, "function": {"name": name, "arguments": valid}}
            wire_calls.append({"type": "function", **as_it_came, "id": asked.id or journal.new_id()[:9]})
        earlier = journal.state.calls_of(task)
        if any(sum(_is_same(call, *again) for call in earlier) >= MAX_SAME_CALL - 1 for again in wanted):
            undoing.give_up(journal, task, "no_progress", "the same call again and again")
            return
        message = {**answer.message, "role": "assistant", "tool_calls": wire_calls}
        self._pipeline.propose(journal, task, wanted, self._offered, message=message)

    def _outages(self, journal: Journal) -> str:
        tools = [self._pipeline.tools[name] for name in self._offered]
        down = [t.name for t in tools if t.breaker.is_open or ((c := t.credential(journal.sender)) and c.is_broken)]
        return f"\nUnavailable at the moment: {', '.join(down)}. If one is needed, tell the user." if down else ""


def _is_same(call: Call, tool: str, arguments: Any) -> bool:
    given = arguments if isinstance(arguments, dict) else {}
    return call.tool == tool and all(str(call.arguments.get(name)) == str(value) for name, value in given.items())


def _parsed(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return arguments or {}
    try:
        return msgspec.json.decode(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None


def _keeps_failing(journal: Journal, task: Task, tools: dict[str, Tool]) -> bool:
    most = journal.escalation.count("failures")
    latest = journal.state.calls_of(task)[:most]
    # A value that is missing is the user's to give, before it is a person's to find.
    answered = (task.question and task.question.call in task.current) or (
        latest[0].problem and latest[0].problem.kind == "invented_value"
    )
    if task.rounds < most or answered or any(c.status != "failed" or recovery.is_skipped(c, tools) for c in latest):
        return False
    recovery.hand_over(journal, task, latest[0])
    return True


def _without_model(journal: Journal, task: Task, why: str) -> None:
    """If the model was only to put an outcome into words, the gateway's own sentence will do."""
    calls = journal.state.current_calls(task)
    for call in calls:
        if call.writes and call.status == "done":
            journal.announce(task, "write_done", call)
    if calls and all(call.writes and call.status in ("done", "declined") for call in calls):
        journal.record(events.TaskEnded(task.id, "answered"))
    else:
        journal.hand_over(task, "model_down", why)
