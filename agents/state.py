"""An agent's view of one conversation: a fold over its events. Folding calls nothing."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from agents import events
from agents.events import Basis, File, Gate, Outcome, Problem

#: Older entries stay in the log, and leave memory and the prompt.
KEPT_ENTRIES = 60
KEPT_FILES = 6
_KEPT_MOODS = 7

Speaker = Literal["user", "agent", "staff"]


class Call(Struct, omit_defaults=True):
    id: str
    task: str
    tool: str
    arguments: dict[str, Any]
    writes: bool
    status: Literal["ready", "held", "started"] | Outcome
    at: float
    cleared: tuple[Gate, ...] = ()
    basis: list[Basis] = []
    result: Any = None
    problem: Problem | None = None
    #: It has waited for someone's yes, so the user expects to hear how it ended.
    was_held: bool = False
    settled: bool = False
    as_of: float = 0.0
    holds: float = 0.0
    confidence: float = 1.0
    stale: bool = False
    undo: tuple[str, dict[str, Any]] | None = None
    undoes: str = ""

    @property
    def unsettled(self) -> bool:
        return self.status == "unknown" and not self.settled


class Said(Struct, tag=True):
    speaker: Speaker
    text: str
    task: str = ""


class Round(Struct, tag=True):
    """The calls of one model answer, or the one call of a workflow step."""

    task: str
    calls: list[Call]
    message: dict[str, Any] | None = None


class StepResult(Struct, omit_defaults=True):
    output: Any = None
    error: str = ""


class Task(Struct, omit_defaults=True):
    id: str
    #: The number of its latest event, which causes its next one.
    seq: int
    #: The user's messages, oldest first.
    heard: list[str] = []
    #: The calls of the current round or step.
    current: list[str] = []
    rounds: int = 0
    restarts: int = 0
    #: Something was sent or written, so newer messages no longer start it over.
    acted: bool = False
    asked_at: float | None = None
    #: How often the current step has asked.
    asks: int = 0
    workflow: str = ""
    version: str = ""
    step: str | None = None
    steps: dict[str, StepResult] = {}
    steps_taken: int = 0
    question: events.TaskAsked | None = None
    unwinding: events.Unwinding | None = None
    #: It has stale data that the user has not been warned of.
    used_stale: bool = False
    direct: bool = False


class AgentState(Struct, omit_defaults=True):
    transcript: list[Said | Round] = []
    #: The open tasks, oldest first.
    tasks: dict[str, Task] = {}
    unread: list[str] = []
    unread_seq: int = 0
    #: When the latest messages came, and their frustration.
    moods: list[tuple[float, float]] = []
    #: The latest that the user has sent, each with the number of its event.
    files: list[tuple[int, File]] = []

    def calls(self) -> Iterator[Call]:
        """Newest first."""
        for entry in reversed(self.transcript):
            if isinstance(entry, Round):
                yield from reversed(entry.calls)

    def call(self, call_id: str) -> Call:
        return next(call for call in self.calls() if call.id == call_id)

    def calls_of(self, task: Task) -> list[Call]:
        """Newest first."""
        return [call for call in self.calls() if call.task == task.id]

    def current_calls(self, task: Task) -> list[Call]:
        return [self.call(call_id) for call_id in task.current]

    def can_run(self, task: Task) -> bool:
        statuses = {call.status for call in self.current_calls(task)}
        return task.asked_at is None and ("held" not in statuses or bool(statuses & {"ready", "started"}))

    def is_parked(self, task: Task) -> bool:
        """It waits for a yes, or has one and has not used it. Such a task outlasts a spell with staff."""
        statuses = {call.status for call in self.current_calls(task) if call.was_held or call.status == "started"}
        return "started" not in statuses and bool(statuses & {"held", "ready"})

    def has_work(self, *, silenced: bool) -> bool:
        tasks = self.tasks.values()
        return bool(self.unread) or any(not self.is_parked(t) if silenced else self.can_run(t) for t in tasks)

    def note(self, speaker: Speaker, text: str, task: str = "") -> None:
        self.transcript.append(Said(speaker, text, task))
        if speaker != "user" and task in self.tasks:
            self.tasks[task].acted = True
        if (excess := len(self.transcript) - KEPT_ENTRIES) > 0:
            self.transcript[:excess] = filter(self._still_needed, self.transcript[:excess])

    def apply(self, event: events.AgentEvent, seq: int, at: float) -> None:
        if isinstance(event, events.Heard):
            self.moods = [*self.moods[-_KEPT_MOODS:], (at, event.frustration)]
            self.files = [*self.files, *((seq, file) for file in event.files)][-KEPT_FILES:]
        match event:
            case events.Heard(for_staff=True):
                self.note("user", event.text)
            case events.Heard():
                self.unread.append(event.text)
                self.unread_seq = seq
            case events.TaskStarted():
                self.tasks[event.task] = Task(event.task, seq, direct=event.direct, acted=event.direct)
                self._take_unread(self.tasks[event.task])
            case events.TaskEnded():
                del self.tasks[event.task]
            case events.WriteSettled():
                self.call(event.call).settled = True
            case events.CallEvent():
                self.tasks[event.task].seq = seq
                self._apply_to_call(event, self.call(event.call), at)
            case events.TaskEvent():
                self.tasks[event.task].seq = seq
                self._apply_to_task(event, self.tasks[event.task], at)

    def _apply_to_task(self, event: events.TaskEvent, task: Task, at: float) -> None:
        match event:
            case events.TaskJoined():
                task.restarts += task.asked_at is None
                task.rounds = task.rounds if task.asked_at is None else 0
                task.asked_at = None
                self._take_unread(task)
            case events.TaskAsked():
                task.asked_at = at
                task.asks += 1
                task.question = event if event.call else None
            case events.Unwinding():
                task.unwinding, task.asked_at, task.current, task.acted = event, None, [], True
            case events.WorkflowStarted():
                task.workflow, task.version, task.step = event.workflow, event.version, event.step
            case events.StepFinished():
                task.steps[task.step or ""] = StepResult(event.output, event.error)
                task.step, task.current, task.asks = event.next, [], 0
                task.steps_taken += 1
            case events.Proposed():
                calls = [
                    Call(p.id, task.id, p.tool, p.arguments, p.writes, "failed" if p.problem else "ready", at)
                    for p in event.calls
                ]
                for call, proposal in zip(calls, event.calls, strict=True):
                    call.problem, call.undoes = proposal.problem, proposal.undoes
                self.transcript.append(Round(task.id, calls, event.message))
                task.current = [call.id for call in calls]
                task.rounds += 1

    def _apply_to_call(self, event: events.CallEvent, call: Call, at: float) -> None:
        task = self.tasks[event.task]
        match event:
            case events.CallHeld():
                call.status, call.was_held, call.basis = "held", True, event.basis
                call.cleared = tuple(gate for gate in call.cleared if gate != event.gate)
                task.acted = True
            case events.CallCleared():
                call.status, call.cleared = "ready", (*call.cleared, event.gate)
            case events.FactsReread():
                for read in self.calls():
                    if (read.status, read.tool, read.arguments) == ("done", event.tool, event.arguments):
                        read.result, read.at, read.as_of, read.stale = event.result, at, at, False
            case events.WriteStarted():
                call.status, call.undo, task.acted = "started", event.undo, True
            case events.Recovering():
                call.arguments = event.arguments or call.arguments
            case events.StaleDataUsed():
                call.stale = task.used_stale = True
            case events.CallFinished():
                call.status, call.result, call.problem, call.at = event.outcome, event.result, event.problem, at
                call.as_of = at if event.as_of is None else event.as_of
                call.holds, call.confidence = event.holds, event.confidence
                if call.was_held:
                    task.rounds = 0

    def _take_unread(self, task: Task) -> None:
        for text in self.unread:
            task.heard.append(text)
            self.note("user", text, task.id)
        self.unread = []

    def _still_needed(self, entry: Said | Round) -> bool:
        return entry.task in self.tasks or (isinstance(entry, Round) and any(c.unsettled for c in entry.calls))
