"""One round of the model loop: ask the model, then answer the user or propose its calls."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from agents import abilities, briefing, claims, context, events, planning, prompt, proposing, recovery, undoing
from agents.agent_settings import AgentSettings
from agents.journal import Journal
from agents.knowledge import Knowledge, Paragraph
from agents.model import Answer, Model, ModelUnavailable
from agents.offering import Domains
from agents.outcomes import ends_task
from agents.thinking import BudgetSpent, Request, TooSlow, Turn
from agents.tools.pipeline import Pipeline
from agents.work import USER_WAS_TOLD, Task, parent_of

#: The share of the planning budget that an upset user is asked to wait for.
_HURRY = 0.8
_SIMPLE_LENGTH = 80


class Models(NamedTuple):
    main: Model
    fast: Model


class ModelLoop:
    def __init__(
        self,
        name: str,
        settings: AgentSettings,
        *,
        models: Models,
        pipeline: Pipeline,
        domains: Domains,
        own_tools: list[str],
        knowledge: Knowledge | None,
    ) -> None:
        """`own_tools` are the abilities that are always offered."""
        self._name = name
        self._settings = settings
        self._models = models
        self._pipeline = pipeline
        self._domains = domains
        self._knowledge = knowledge
        self._own_tools = [*own_tools, *([abilities.USE_DOMAIN] if domains.are_used else [])]
        self._callable = [*settings.tools, *self._own_tools]
        self._offers = {name: pipeline.offer(name) for name in (*self._callable, planning.TOOL)}
        self._prefix = prompt.stable_prefix(settings, has_tools=bool(self._callable))
        self._claims = claims.Claims(pipeline.tools)

    async def take_step(self, turn: Turn, task: Task) -> None:
        journal, tools = turn.journal, self._pipeline.tools
        if task.current and (ends_task(journal, task) or recovery.takes_over(journal, task, tools)):
            return
        if task.current and proposing.keeps_failing(journal, task, tools):
            return
        if task.plan and planning.take_step(journal, task, self._pipeline):
            return
        is_first_round = not task.planned and not task.rounds
        may_plan = is_first_round and bool(self._settings.tools) and planning.is_complex(task.text)
        paragraphs = await briefing.consult(journal, task, self._knowledge) if self._knowledge else []
        memories = await briefing.relevant_memories(journal, task) if self._settings.memory else []
        model = self._model_for(journal, task, may_plan=may_plan)
        request = await self._request(journal, task, model, paragraphs, memories, may_plan=may_plan)
        if may_plan:
            seconds = self._settings.planning_budget * (_HURRY if journal.is_upset else 1)
            turn = turn._replace(deadline=min(turn.deadline, asyncio.get_running_loop().time() + seconds))
        try:
            answer = await turn.ask(task, model, request, self._name, self._settings.budget)
        except ModelUnavailable as error:
            if may_plan and isinstance(error, TooSlow):
                journal.record(events.PlanDropped(task.id, "timeout"))
            else:
                _without_model(journal, task, error)
            return
        if answer and answer.tool_calls:
            offered = [*self._callable, planning.TOOL] if may_plan else self._callable
            proposing.propose(journal, task, answer, self._pipeline, offered, self._settings.max_rounds)
        elif answer:
            self._answer(journal, task, answer, paragraphs, memories)

    async def think(self, turn: Turn, task: Task, instructions: str, data: str) -> str | None:
        """For a workflow's model step."""
        request = Request([{"role": "system", "content": instructions}, {"role": "user", "content": data}])
        answer = await turn.ask(task, self._models.fast, request, self._name, self._settings.budget)
        return answer.text if answer else None

    def _model_for(self, journal: Journal, task: Task, *, may_plan: bool) -> Model:
        main, fast = self._models
        if fast is main or (main.sees_images and journal.state.files and not fast.sees_images):
            return main
        text = task.text
        is_simple = not (may_plan or task.current) and len(text) <= _SIMPLE_LENGTH and not any(map(str.isdigit, text))
        return fast if is_simple or journal.is_upset else main

    async def _request(
        self,
        journal: Journal,
        task: Task,
        model: Model,
        paragraphs: list[Paragraph],
        memories: list[str],
        *,
        may_plan: bool,
    ) -> Request:
        state = journal.state
        messages, unshown = prompt.history(state, task, self._pipeline.clock.now())
        shown = "\n".join(str(message.get("content")) for message in messages) if state.facts else ""
        note = context.pinned(journal, task, shown, unshown)
        if memories:
            note["remembered"] = memories
        system = f"{self._prefix}\n# Notes\n{prompt.to_json(note)}"
        if self._knowledge:
            system += briefing.as_section(paragraphs)
        names = [*self._domains.tools_for(state, task), *self._own_tools, *([planning.TOOL] if may_plan else [])]
        if down := self._pipeline.unavailable(names, journal.sender):
            system += f"\nUnavailable at the moment: {', '.join(down)}. If one is needed, tell the user."
        if model.sees_images and state.files and not task.for_call:
            await prompt.show_images(messages, journal)
        offers: list[dict[str, Any]] = [self._offers[name] for name in names]
        return Request([{"role": "system", "content": system}, *messages], offers, _draft(journal, task))

    def _answer(
        self, journal: Journal, task: Task, answer: Answer, paragraphs: list[Paragraph], memories: list[str]
    ) -> None:
        if prompt.NEEDS_PERSON in answer.text:
            undoing.give_up(journal, task, "no_progress", answer.text.replace(prompt.NEEDS_PERSON, "").strip())
            return
        if task.for_call and parent_of(task.id) in journal.state.tasks:
            journal.record(events.TaskEnded(task.id, "answered", answer.text))
            return
        text = f"{answer.text}{journal.sentence('cut_off')}" if answer.cut_off else answer.text
        text = briefing.with_sources(journal, task, text, paragraphs) if paragraphs else text
        journal.say(task, self._claims.truthful(journal, task, text, memories))
        journal.record(events.TaskEnded(task.id, "answered"))


def _draft(journal: Journal, task: Task) -> Callable[[str], None] | None:
    """Nothing is shown early that might have to be taken back."""
    if (show := journal.draft) is None or task.acted or claims.unfinished(journal.state, task):
        return None

    def show_if_safe(text: str) -> None:
        if not claims.sounds_done(text) and "[[" not in text:  # the start of NEEDS_PERSON
            show(text)

    return show_if_safe


def _without_model(journal: Journal, task: Task, error: ModelUnavailable) -> None:
    """If the model was only to put an outcome into words, the gateway's own sentence will do."""
    calls = journal.state.current_calls(task)
    delegates = tuple(call.delegate_task for call in calls if call.result != USER_WAS_TOLD)
    for call in reversed(journal.state.calls_of(task)):
        is_untold = call.id in task.current or call.id in task.plan_calls.values() or call.task.startswith(delegates)
        if is_untold and call.writes and call.status == "done":
            journal.announce(task, "write_done", call)
    if calls and all(call.writes and call.status in ("done", "declined") for call in calls):
        journal.record(events.TaskEnded(task.id, "answered"))
    else:
        journal.hand_over(task, "budget" if isinstance(error, BudgetSpent) else "model_down", str(error))
