"""An agent: gives each message to a task, and runs the tasks until all of them wait or have ended."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from agents import briefing, context, events, undoing
from agents.abilities import abilities_of
from agents.agent_settings import AgentSettings
from agents.journal import Clock, Journal
from agents.knowledge import Knowledge
from agents.loop import ModelLoop, Models
from agents.model import Model, ModelUnavailable
from agents.offering import Domains
from agents.thinking import Thinking, Turn
from agents.tools.pipeline import Pipeline
from agents.tools.tool import Tool
from agents.work import Task
from agents.workflows import runner
from agents.workflows.asking import answers
from agents.workflows.definition import Workflow
from agents.workflows.triggers import Triggers

_TASK_ID_LENGTH = 12


class Shared(NamedTuple):
    """What all the agents of one configuration have in common."""

    settings: Mapping[str, AgentSettings]
    tools: dict[str, Tool]
    workflows: Mapping[str, Workflow]
    models: Mapping[str, Model]
    agents: Mapping[str, "Agent"]
    clock: Clock


class Agent:
    def __init__(self, name: str, shared: Shared, knowledge: Knowledge | None = None) -> None:
        self.settings = settings = shared.settings[name]
        self._peers = shared.agents
        self.knowledge = knowledge
        self._workflows = {name: shared.workflows[name] for name in settings.workflows}
        writing = {name for name, flow in self._workflows.items() if any(shared.tools[t].writes for t in flow.tools)}
        self._triggers = Triggers(self._workflows, writing, has_model=(settings.model or "default") in shared.models)
        domains = Domains(settings, shared.tools)
        abilities = abilities_of(settings, shared.settings, self._workflows, domains.descriptions)
        own = {name: Tool(name, ability.contract, None, {}, shared.clock) for name, ability in abilities.items()}
        self._pipeline = Pipeline(own | shared.tools, f"{settings.instructions}\n{settings.procedure}", shared.clock)
        self._pipeline.builtins = {name: ability.run for name, ability in abilities.items()}
        self._patterns = context.tagged_patterns(shared.tools)
        self._loop = None
        if main := shared.models.get(settings.model or "default"):
            models = Models(main, shared.models.get(settings.fast_model or "fast", main))
            always = [name for name, ability in abilities.items() if ability.always_offered]
            self._loop = ModelLoop(
                name,
                settings,
                models=models,
                pipeline=self._pipeline,
                domains=domains,
                own_tools=always,
                knowledge=knowledge,
            )

    async def run(self, journal: Journal, thinking: Thinking) -> None:
        while task := self._next_task(journal):
            if not await journal.taking_up(task):
                continue
            agent = self._agent_of(task)
            turn = Turn(journal, thinking, asyncio.get_running_loop().time() + agent.settings.turn_deadline)
            while task.id in journal.state.tasks and _may_run(journal, task):
                await agent._take_step(turn, task)
        if journal.silenced:
            _stand_down(journal)

    async def _take_step(self, turn: Turn, task: Task) -> None:
        journal, state = turn.journal, turn.journal.state
        if state.is_overtaken(task):
            self._give_unread(journal, events.TaskJoined(task.id))
        if any(call.status in ("started", "ready") for call in state.current_calls(task)):
            await self._make_calls(journal, task)
        elif task.direct:
            journal.record(events.TaskEnded(task.id, "answered"))
        elif task.unwinding:
            undoing.take_step(journal, task, self._pipeline.tools)
        elif task.workflow:
            think = partial(self._loop.think, turn, task) if self._loop else _no_model
            await runner.take_step(journal, task, self._workflows.get(task.workflow), self._pipeline, think)
        elif name := self._triggered(task):
            workflow = self._workflows[name]
            journal.record(events.WorkflowStarted(task.id, name, workflow.version, workflow.first_step))
        elif self._loop:
            await self._loop.take_step(turn, task)
        elif task.current or task.for_call:  # the model that it needs has left the configuration
            journal.hand_over(task, "model_down", "no model is configured")
        else:
            await self._answer_without_model(journal, task)

    async def _make_calls(self, journal: Journal, task: Task) -> None:
        """A write that a crash cut off comes first. Then the round's reads together, and the rest one by one."""
        calls, tools = journal.state.current_calls(task), self._pipeline.tools
        ready = [call for call in calls if call.status == "ready"]
        reads = [call for call in ready if not call.writes and call.tool in tools and not tools[call.tool].is_builtin]
        chosen = [call for call in calls if call.status == "started"][:1] or reads or ready[:1]
        if len(chosen) == 1:
            await self._pipeline.advance(journal, chosen[0])
        else:
            await asyncio.gather(*(self._pipeline.advance(journal, call) for call in chosen))
        if task.id in journal.state.tasks:
            context.note_results(journal, task, chosen, tools)
        if self.settings.memory and chosen[0].writes and chosen[0].status == "done":
            await journal.remember(journal.sentence("write_done", chosen[0]))

    def _triggered(self, task: Task) -> str | None:
        """Only a task that has done nothing yet starts a workflow. A delegate counts as `acted` from its start."""
        is_fresh = not task.current and (task.for_call or not task.acted)
        return self._triggers.match(task.text) if is_fresh else None

    async def _answer_without_model(self, journal: Journal, task: Task) -> None:
        found = await briefing.consult(journal, task, self.knowledge, strict=True) if self.knowledge else []
        if journal.silenced:
            return
        if found:
            journal.say(task, f"{found[0].answer}\n{journal.sentence('sources', sources=found[0].source)}")
        else:
            journal.announce(task, "cannot_help")
        journal.record(events.TaskEnded(task.id, "answered"))

    def _agent_of(self, task: Task) -> "Agent":
        return self._peers.get(task.agent, self) if task.agent else self

    def _give_unread(self, journal: Journal, event: events.TaskStarted | events.TaskJoined) -> Task:
        unread = journal.state.unread
        journal.record(event)
        task = journal.state.tasks[event.task]
        context.note_entities(journal, task, unread, self._patterns)
        return task

    def _next_task(self, journal: Journal) -> Task | None:
        state = journal.state
        if running := next((task for task in state.tasks.values() if _may_run(journal, task)), None):
            return running
        if not state.unread or journal.silenced:
            return None
        if asking := next((task for task in reversed(state.tasks.values()) if task.asked_at is not None), None):
            if not self._agent_of(asking)._changes_subject("\n".join(state.unread), asking):
                return self._give_unread(journal, events.TaskJoined(asking.id))
            undoing.cancel(journal, asking)
            if asking.unwinding:
                return asking
        return self._give_unread(journal, _new_task(journal))

    def _changes_subject(self, text: str, asking: Task) -> bool:
        """It triggers a workflow and does not answer the question. An `ask` with no pattern takes any text."""
        workflow, wanted = self._workflows.get(asking.workflow), self._triggers.match(text)
        step = workflow.steps.get(asking.step or "") if workflow else None
        if wanted and asking.question:
            return True
        if wanted is None or step is None or not step.has_pattern:
            return False
        return wanted != asking.workflow or not answers(text, asking, self._workflows[wanted])


def _new_task(journal: Journal) -> events.TaskStarted:
    return events.TaskStarted(journal.new_id()[:_TASK_ID_LENGTH])


async def _no_model(_instructions: str, _data: str) -> str | None:
    raise ModelUnavailable("no model is configured")


def _stand_down(journal: Journal) -> None:
    """Staff have all that was said so far, so none of it is answered when they hand back."""
    if journal.state.unread:
        journal.record(_new_task(journal))
    for task in list(journal.state.tasks.values()):
        if not journal.state.is_parked(task):
            journal.record(events.TaskEnded(task.id, "dropped"))


def _may_run(journal: Journal, task: Task) -> bool:
    if journal.silenced:  # a write that a crash cut off must still be finished or reported
        return any(call.status == "started" for call in journal.state.current_calls(task))
    return journal.state.can_run(task)
