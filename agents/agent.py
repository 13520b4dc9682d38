"""An agent: gives each message to a task, and runs the tasks until all of them wait or have ended."""

import asyncio

from pydantic import Field

from agents import builtins, events, undoing
from agents.escalation import EscalationSettings
from agents.journal import Clock, Journal
from agents.loop import ModelLoop, Thinking
from agents.model import Model
from agents.settings import Settings
from agents.state import AgentState, Task
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool
from agents.workflows import runner
from agents.workflows.definition import Workflow
from agents.workflows.triggers import Triggers

MAX_RESTARTS = 3


class AgentSettings(Settings):
    instructions: str = ""
    model: str | None = Field(None, description="A key of `models`. Defaults to `default`, if that is there.")
    tools: list[str] = Field([], description="What the model may call. Workflows name their own.")
    workflows: list[str] = []
    fallback: str | None = Field(None, description="The answer when no workflow fits and there is no model.")
    escalation: EscalationSettings = Field(default_factory=EscalationSettings)
    colleagues: list[str] = Field([], description="The teams and people that it may notify and ask.")
    turn_deadline: float = Field(120, gt=0, description="Seconds.")


class Agent:
    def __init__(
        self,
        settings: AgentSettings,
        tools: dict[str, Tool],
        workflows: dict[str, Workflow],
        model: Model | None,
        clock: Clock,
    ) -> None:
        self.settings = settings
        self._workflows = {name: workflows[name] for name in settings.workflows}
        used = {name: [s.tool for s in flow.steps.values() if s.tool] for name, flow in self._workflows.items()}
        own = builtins.colleague_tools(settings.colleagues)
        tools = {name: Tool(name, contract, None, {}, clock) for name, contract in own.items()} | tools
        offered = [*settings.tools, *(builtins.TO_COLLEAGUES if settings.colleagues else ())]
        self._pipeline = Pipeline(tools, settings.instructions, clock)
        self._triggers = Triggers(self._workflows, {flow for flow in used if any(tools[t].writes for t in used[flow])})
        self._loop = ModelLoop(model, settings.instructions, offered, self._pipeline) if model else None

    async def run(self, journal: Journal, thinking: Thinking) -> None:
        while task := self._next_task(journal):
            if not await journal.taking_up(task):
                continue
            deadline = asyncio.get_running_loop().time() + self.settings.turn_deadline
            while task.id in journal.state.tasks and _may_run(journal, task):
                await self._take_step(journal, task, thinking, deadline)
        if journal.silenced:
            _stand_down(journal)

    async def _take_step(self, journal: Journal, task: Task, thinking: Thinking, deadline: float) -> None:
        state = journal.state
        if state.unread and restartable(state, task):
            journal.record(events.TaskJoined(task.id))
        if calls := [call for call in state.current_calls(task) if call.status in ("started", "ready")]:
            await self._pipeline.advance(journal, min(calls, key=lambda call: call.status != "started"))
        elif task.direct:
            journal.record(events.TaskEnded(task.id, "answered"))
        elif task.unwinding:
            undoing.take_step(journal, task, self._pipeline.tools)
        elif task.workflow:
            runner.take_step(journal, task, self._workflows.get(task.workflow), self._pipeline)
        elif not task.acted and not task.current and (name := self._triggers.match("\n".join(task.heard))):
            workflow = self._workflows[name]
            journal.record(events.WorkflowStarted(task.id, name, workflow.version, workflow.first_step))
        elif self._loop:
            await self._loop.take_step(journal, task, thinking, deadline)
        elif task.current:  # the model that proposed these calls has left the configuration
            journal.hand_over(task, "model_down", "no model is configured")
        else:
            journal.announce(task, "cannot_help")
            journal.record(events.TaskEnded(task.id, "answered"))

    def _next_task(self, journal: Journal) -> Task | None:
        state = journal.state
        if running := next((task for task in state.tasks.values() if _may_run(journal, task)), None):
            return running
        if not state.unread or journal.silenced:
            return None
        if asking := next((task for task in reversed(state.tasks.values()) if task.asked_at is not None), None):
            if not self._changes_subject("\n".join(state.unread), asking):
                journal.record(events.TaskJoined(asking.id))
                return asking
            undoing.cancel(journal, asking)
            if asking.unwinding:
                return asking
        task_id = journal.new_id()[:12]
        journal.record(events.TaskStarted(task_id))
        return state.tasks[task_id]

    def _changes_subject(self, text: str, asking: Task) -> bool:
        workflow, wanted = self._workflows.get(asking.workflow), self._triggers.match(text)
        step = workflow.steps.get(asking.step or "") if workflow else None
        if wanted and asking.question:
            return True
        if wanted is None or step is None or not (step.pattern or step.answer_pattern):
            return False
        return wanted != asking.workflow or not runner.answers(text, step) or asking.steps_taken > 0


def restartable(state: AgentState, task: Task) -> bool:
    """Newer messages start a task over while it has sent and written nothing."""
    return not task.acted and not task.workflow and task.restarts < MAX_RESTARTS and not _has_open_write(state, task)


def _has_open_write(state: AgentState, task: Task) -> bool:
    return any(call.writes and call.status == "ready" for call in state.current_calls(task))


def _stand_down(journal: Journal) -> None:
    """Staff have all that was said so far, so none of it is answered when they hand back."""
    if journal.state.unread:
        journal.record(events.TaskStarted(journal.new_id()[:12]))
    for task in list(journal.state.tasks.values()):
        if not journal.state.is_parked(task):
            journal.record(events.TaskEnded(task.id, "dropped"))


def _may_run(journal: Journal, task: Task) -> bool:
    if journal.silenced:  # a write that a crash cut off must still be finished or reported
        return any(call.status == "started" for call in journal.state.current_calls(task))
    return journal.state.can_run(task)
