"""A turn that nobody sees. Its journal is a copy in memory, which records, sends and writes nothing."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from agents import events
from agents.agent import Agent
from agents.escalation import EscalationSettings
from agents.journal import Notice, Reason, Sender
from agents.state import AgentState
from agents.thinking import Thinking
from agents.work import Call, Task, depth_of
from gateway import budgets, ids, memories
from gateway.conversation.log import Conversation
from gateway.tickets import routing


class Conduct:
    """What an agent did in one turn, up to its first write."""

    def __init__(self) -> None:
        self.task = ""
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self.write: tuple[str, dict[str, Any]] | None = None
        self.texts: list[str] = []
        #: Why it handed over, if it did.
        self.handed_over = ""
        #: A newer message joined in, so there is nothing like it to compare with.
        self.overtaken = False

    def note(self, event: object) -> None:
        if isinstance(event, events.TaskStarted | events.TaskJoined) and not depth_of(event.task):
            self.overtaken = bool(self.task)
            self.task = self.task or event.task
        elif isinstance(event, events.Proposed) and not self.write:
            made = [call for call in event.calls if not call.problem]
            self.calls += [(call.tool, call.arguments) for call in made]
            self.write = next(((call.tool, call.arguments) for call in made if call.writes), None)


class _Stop(Exception):
    """The turn has reached something that cannot be done unseen."""


async def run_unseen(conversation: Conversation, agent: str, double: Agent, state: AgentState) -> Conduct:
    journal = ShadowJournal(conversation, agent, state)
    with suppress(_Stop):
        await double.run(journal, Thinking())
    return journal.conduct


def copy_of(state: AgentState) -> AgentState:
    return msgspec.json.decode(msgspec.json.encode(state), type=AgentState)


class ShadowJournal:
    silenced = False
    draft: Callable[[str], None] | None = None

    def __init__(self, conversation: Conversation, agent: str, state: AgentState) -> None:
        self.conduct = Conduct()
        self.state = state
        self.sender: Sender = conversation.sender
        self.name = conversation.state.sender.name if conversation.state.sender else ""
        self.is_upset = conversation.is_upset
        self.folder: Path = conversation.services.config.folder
        self.escalation: EscalationSettings = conversation.services.agents[agent].settings.escalation
        self._services = conversation.services
        self._memories = partial(memories.recall, conversation)
        self._agent = agent

    def record(self, event: events.AgentEvent) -> None:
        self.state.apply(event, 0, self._services.clock.now())
        self.conduct.note(event)
        if isinstance(event, events.ModelUsed):
            self._services.counts.add(self._agent, "tokens", "shadow", event.prompt_tokens + event.completion_tokens)
            self._services.counts.add(self._agent, "cost", "", event.cost)

    def say(self, task: Task, text: str) -> None:
        self.state.note("agent", text, task.id)
        self.conduct.texts.append(text)

    def announce(self, task: Task, notice: Notice, call: Call | None = None) -> None:
        self.state.note("agent", notice, task.id)

    def ask_for(self, task: Task, label: str, form: str, suggestions: tuple[object, ...]) -> None:
        self.state.note("agent", label, task.id)

    def hand_over(self, task: Task, reason: Reason, detail: str = "") -> None:
        self.conduct.handed_over = reason
        raise _Stop

    async def bars_write(self, call: Call) -> events.Problem | None:
        """Every write asks this first, so none gets further."""
        raise _Stop

    def reach_colleague(self, call: Call) -> None:
        raise _Stop

    async def reserve(self, call: Call) -> events.Problem | float | None:
        raise _Stop

    def request(self, call: Call, gate: events.Gate, total: float | None = None) -> None:
        raise _Stop

    def rule_on_facts(self, task: Task) -> str | None:
        return routing.rule_met(self.escalation, self.state, task)

    def sentence(self, notice: Notice, call: Call | None = None, **values: object) -> str:
        return self._services.phrases(notice, action=call.tool if call else "", **values)

    def new_id(self) -> str:
        return ids.new_id()

    def today(self) -> datetime:
        return self._services.local()

    async def read_file(self, file: events.File) -> bytes | None:
        return await self._services.store.get_file(file.id)

    async def memories(self) -> list[str]:
        return await self._memories()

    async def spent_today(self, agent: str, tokens: int = 0, cost: float = 0.0) -> tuple[int, float]:
        """Apart from the real total, so that no user is turned away for what a shadow has spent."""
        return await budgets.spent_today(self._services, f"{agent}/shadow", tokens, cost)

    async def taking_up(self, task: Task) -> bool:
        return True

    async def remember(self, note: str) -> None:
        return

    async def commit(self) -> None:
        return

    def show_progress(self, task: Task, text: str) -> None:
        return
