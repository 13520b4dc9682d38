"""An agent's view of one conversation: a fold over its events. Folding calls nothing."""

from collections.abc import Iterator

from msgspec import Struct

from agents import events
from agents.events import File, Problem
from agents.work import USER_WAS_TOLD, Call, Round, Said, Speaker, Task, is_within, parent_of, root_of

#: Older messages and calls stay in the log. In memory and in the prompt, a summary and the facts stand for them.
KEPT_MESSAGES, KEPT_CALLS, _KEPT_SUMMARY = 12, 24, 6
#: The first facts say what the conversation is about, so they stay beside the latest.
_FIRST_FACTS, _LATEST_FACTS = 6, 18
KEPT_FILES = 6
MAX_RESTARTS = 3
_KEPT_MOODS, _KEPT_DOMAINS = 8, 3
_SUMMARY_LENGTH = 60
_DELEGATES_ANSWER_HOLDS = 86_400.0


class AgentState(Struct, omit_defaults=True):
    transcript: list[Said | Round] = []
    #: The open tasks, oldest first.
    tasks: dict[str, Task] = {}
    unread: list[str] = []
    unread_seq: int = 0
    #: What was asked in older turns, and what was answered.
    summary: list[tuple[str, str]] = []
    #: Each with when it was learnt.
    facts: list[tuple[float, events.Fact]] = []
    domains: list[str] = []
    #: When the latest messages came, and their frustration.
    moods: list[tuple[float, float]] = []
    #: The latest that the user has sent, each with the number of its event.
    files: list[tuple[int, File]] = []

    @property
    def awaits_answer(self) -> bool:
        return any(task.asked_at is not None for task in self.tasks.values())

    def calls(self) -> Iterator[Call]:
        """Newest first."""
        for entry in reversed(self.transcript):
            if isinstance(entry, Round):
                yield from reversed(entry.calls)

    def call(self, call_id: str) -> Call:
        return next(call for call in self.calls() if call.id == call_id)

    def calls_of(self, task: Task) -> list[Call]:
        """Newest first, with those of its delegates."""
        return [call for call in self.calls() if is_within(call.task, task.id)]

    def current_calls(self, task: Task) -> list[Call]:
        return [self.call(call_id) for call_id in task.current]

    def timers(self) -> dict[str, float]:
        """By task. An unread message may be the answer to a question, so that question's timer waits for it."""
        return {t.id: t.wake_at for t in self.tasks.values() if t.wake_at and not (t.asked_at and self.unread)}

    def is_overtaken(self, task: Task) -> bool:
        """Newer messages start a task over while it has sent and written nothing."""
        if not self.unread or task.acted or task.workflow or task.restarts >= MAX_RESTARTS:
            return False
        return not any(call.writes and call.status == "ready" for call in self.current_calls(task))

    def can_run(self, task: Task) -> bool:
        if task.wake_at:
            return False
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
            self.tasks[task].acted, self.tasks[task].untold = True, ""
        if len(self.transcript) > KEPT_MESSAGES:
            self._sum_up()

    def apply(self, event: events.AgentEvent, seq: int, at: float) -> None:
        if isinstance(event, events.Heard):
            self.moods = [*self.moods, (at, event.frustration)][-_KEPT_MOODS:]
            self.files = [*self.files, *((seq, file) for file in event.files)][-KEPT_FILES:]
        match event:
            case events.Heard(for_staff=True):
                self.note("user", event.text)
            case events.Heard():
                self.unread.append(event.text)
                self.unread_seq = seq
            case events.TaskStarted():
                self._start(event, seq)
            case events.TaskEnded():
                self._hand_back(self.tasks.pop(event.task), event)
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
                task.plan, task.paragraphs = [], None
                if task.asked_at is None:  # the rest of a burst
                    task.restarts += 1
                else:
                    task.rounds = 0
                task.asked_at = task.wake_at = None
                self._take_unread(task)
            case events.TaskAsked():
                task.asked_at, task.heard_before_asking = at, len(task.heard)
                task.asks += 1
                task.question = event if event.call else None
            case events.TimerSet():
                task.wake_at = at + event.seconds
            case events.TimerFired():
                task.wake_at, task.asked_at, task.time_is_up = None, None, True
            case events.WorkflowRevised():
                task.version = event.version
            case events.Unwinding():
                task.wake_at = None
                task.unwinding, task.asked_at, task.current, task.acted = event, None, [], True
            case events.WorkflowStarted():
                task.workflow, task.version, task.step = event.workflow, event.version, event.step
                task.current = []  # the call that started it is no result of its first step
            case events.StepFinished():
                task.steps[task.step or ""] = events.StepResult(event.output, event.error)
                task.steps |= event.results
                task.untold, task.time_is_up = event.untold or task.untold, False
                task.step, task.current, task.asks = event.next, [], 0
                task.steps_taken += 1
            case events.Proposed():
                calls = [_proposed_call(proposal, task, at) for proposal in event.calls]
                self.transcript.append(Round(task.id, calls, event.message))
                task.current = [call.id for call in calls]
                task.rounds += event.message is not None
            case events.ModelUsed():
                task.tokens += event.prompt_tokens + event.completion_tokens
                task.cost += event.cost
            case events.Noted():
                self._keep(event.facts, at)
            case events.Consulted():
                task.paragraphs = event.paragraphs
            case events.DomainLoaded():
                others = [name for name in self.domains if name != event.domain]
                self.domains = [*others, event.domain][-_KEPT_DOMAINS:]
            case events.Planned():
                task.plan, task.planned = list(event.steps), True
            case events.PlanAdvanced():
                task.plan = [step for step in task.plan if step.id not in event.steps]
                task.plan_calls |= zip(event.steps, task.current, strict=True)
            case events.PlanDropped():
                task.plan, task.planned = [], True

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
                        read.confidence = 1.0  # one that is unsure stops the write before this event
            case events.WriteStarted():
                call.status, call.undo, task.acted = "started", event.undo, True
            case events.Recovering():
                call.arguments = event.arguments or call.arguments
                call.recoveries = tuple({*call.recoveries, event.level})
            case events.StaleDataUsed():
                call.stale = task.used_stale = True
            case events.CallFinished():
                call.status, call.result, call.problem, call.at = event.outcome, event.result, event.problem, at
                call.as_of = at if event.as_of is None else event.as_of
                call.holds, call.confidence = event.holds, event.confidence
                if call.was_held:
                    task.rounds = 0

    def _start(self, event: events.TaskStarted, seq: int) -> None:
        task = self.tasks[event.task] = Task(event.task, seq, direct=event.direct, acted=event.direct)
        if event.for_call:
            task.agent, task.for_call, task.brief, task.acted = event.agent, event.for_call, event.brief, True
            task.heard.append(event.brief)
        elif not event.direct:
            self._take_unread(task)

    def _hand_back(self, task: Task, ended: events.TaskEnded) -> None:
        """A delegate's end is the result of the call that waits for it."""
        if task.for_call and (parent := self.tasks.get(parent_of(task.id))):
            call = self.call(task.for_call)
            if ended.how == "answered":
                call.status, call.result = "done", {"answer": ended.answer} if ended.answer else USER_WAS_TOLD
            else:
                call.status, call.problem = "failed", Problem("delegate_stopped")
            call.as_of, call.holds = call.at, _DELEGATES_ANSWER_HOLDS
            parent.tokens, parent.cost = parent.tokens + task.tokens, parent.cost + task.cost

    def _keep(self, facts: list[events.Fact], at: float) -> None:
        known = {fact.value: (when, fact) for when, fact in self.facts} | {fact.value: (at, fact) for fact in facts}
        self.facts = list(known.values())
        del self.facts[_FIRST_FACTS:-_LATEST_FACTS]

    def _sum_up(self) -> None:
        """Old messages join the summary. Old rounds first lose the model's message, and later their calls."""
        messages = calls = 0
        kept: list[Said | Round] = []
        gone: list[Said] = []
        for entry in reversed(self.transcript):
            if isinstance(entry, Said):
                messages += 1
                if messages <= KEPT_MESSAGES or self._still_needed(entry):
                    kept.append(entry)
                else:
                    gone.append(entry)
            elif (calls := calls + len(entry.calls)) <= KEPT_CALLS or self._still_needed(entry):
                kept.append(entry)
                if messages > KEPT_MESSAGES and not self._still_needed(entry):
                    entry.message = None
        self.transcript = kept[::-1]
        for said in reversed(gone):
            if said.speaker == "user":
                self.summary = [*self.summary, (said.text[:_SUMMARY_LENGTH], "")][-_KEPT_SUMMARY:]
            elif self.summary:
                self.summary[-1] = (self.summary[-1][0], said.text[:_SUMMARY_LENGTH])

    def _take_unread(self, task: Task) -> None:
        for text in self.unread:
            task.heard.append(text)
            self.note("user", text, task.id)
        self.unread = []

    def _still_needed(self, entry: Said | Round) -> bool:
        return (
            root_of(entry.task) in self.tasks
            or entry.task in self.tasks
            or (isinstance(entry, Round) and any(c.unsettled for c in entry.calls))
        )


def _proposed_call(proposal: events.Proposal, task: Task, at: float) -> Call:
    return Call(
        id=proposal.id,
        task=task.id,
        tool=proposal.tool,
        arguments=proposal.arguments,
        writes=proposal.writes,
        status="failed" if proposal.problem else "ready",
        at=at,
        problem=proposal.problem,
        undoes=proposal.undoes,
    )
