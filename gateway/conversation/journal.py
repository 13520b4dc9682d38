"""A conversation as its agent sees it."""

from datetime import datetime
from pathlib import Path

from agents import events as agent_events
from agents.escalation import EscalationSettings
from agents.journal import Notice, Reason, Sender
from agents.state import AgentState
from agents.work import Call, Task, depth_of
from gateway import budgets, ids, memories, records, switch
from gateway.approvals import colleagues, reservations, withdrawal
from gateway.approvals import flow as approvals
from gateway.approvals.rendering import summary
from gateway.conversation import events, recovery, results
from gateway.conversation.log import Conversation
from gateway.display import brief
from gateway.outbox.progress import Progress
from gateway.places import API
from gateway.tickets import opening, routing, unsettled


class Draining(Exception):
    """The process is about to stop, and a write begun now could end with an unknown outcome."""


class ConversationJournal:
    def __init__(self, conversation: Conversation, progress: Progress, *, after_crash: bool) -> None:
        self._conversation = conversation
        self._after_crash = after_crash
        self.draft = progress.draft if conversation.channel.streams else None

    @property
    def state(self) -> AgentState:
        return self._conversation.state.agent

    @property
    def sender(self) -> Sender:
        return self._conversation.sender

    @property
    def silenced(self) -> bool:
        return self._conversation.state.silenced

    async def read_file(self, file: agent_events.File) -> bytes | None:
        return await self._conversation.services.store.get_file(file.id)

    def new_id(self) -> str:
        return ids.new_id()

    def record(self, event: agent_events.AgentEvent) -> None:
        self._conversation.record(event)
        if isinstance(event, agent_events.CallFinished):
            is_reused_result = bool(event.source)
            if not is_reused_result and (call := self.state.call(event.call)).writes:
                results.report(self._conversation, call)
        elif isinstance(event, agent_events.TaskEnded) and not depth_of(event.task):
            self._tell_program("task.finished", {"how": event.how})

    async def commit(self) -> None:
        await self._conversation.commit()

    async def taking_up(self, task: Task) -> bool:
        if not self._after_crash:
            return True
        if recovery.keeps_crashing(self._conversation, task.id):
            recovery.set_task_aside(self._conversation, task)
            return False
        self._conversation.record(events.Retrying(task.id))
        await self._conversation.commit()
        return True

    def say(self, task: Task, text: str) -> None:
        text = self._as_said(task, text)
        self._conversation.send(text, "agent", task=task.id)
        self._tell_program("task.message", {"text": text})

    def show_progress(self, task: Task, text: str) -> None:
        conversation = self._conversation
        if conversation.channel.notices != "never" and conversation.state.outbox.left is None:
            conversation.send(self._as_said(task, text), "aside", optional=True)

    @property
    def folder(self) -> Path:
        return self._conversation.services.config.folder

    def announce(self, task: Task, notice: Notice, call: Call | None = None) -> None:
        conversation = self._conversation
        fallback = conversation.agent.fallback
        if notice == "cannot_help" and conversation.state.ticket:
            conversation.tell("added_to_ticket", task.id)
        elif notice == "cannot_help" and fallback:
            self.say(task, fallback)
        else:
            conversation.tell(notice, task.id, action=summary(conversation, call) if call else "")

    def ask_for(self, task: Task, label: str, form: str, suggestions: tuple[object, ...]) -> None:
        phrases = self._conversation.phrases
        lines = [phrases("ask_for", label=label), phrases("ask_form", form=form) if form else ""]
        if suggestions:
            lines += [phrases("ask_pick"), *(f"{n}. {brief(value)}" for n, value in enumerate(suggestions, 1))]
        self._conversation.send("\n".join(filter(None, lines)), "notice", task=task.id)

    @property
    def escalation(self) -> EscalationSettings:
        return self._conversation.agent.escalation

    def rule_on_facts(self, task: Task) -> str | None:
        return routing.rule_met(self.escalation, self.state, task)

    @property
    def is_upset(self) -> bool:
        return self._conversation.is_upset

    @property
    def name(self) -> str:
        return self._conversation.state.sender.name if self._conversation.state.sender else ""

    def today(self) -> datetime:
        return self._conversation.services.local()

    def sentence(self, notice: Notice, call: Call | None = None, **values: object) -> str:
        return self._conversation.phrases(notice, action=summary(self._conversation, call) if call else "", **values)

    async def memories(self) -> list[str]:
        return await memories.recall(self._conversation)

    async def remember(self, note: str) -> None:
        await memories.remember(self._conversation, note)

    async def spent_today(self, agent: str, tokens: int = 0, cost: float = 0.0) -> tuple[int, float]:
        return await budgets.spent_today(self._conversation.services, agent, tokens, cost)

    def reach_colleague(self, call: Call) -> None:
        colleagues.reach(self._conversation, call)

    async def reserve(self, call: Call) -> agent_events.Problem | float | None:
        withdrawal.supersede(self._conversation, call)
        return await reservations.reserve(self._conversation, call)

    def request(self, call: Call, gate: agent_events.Gate, total: float | None = None) -> None:
        approvals.request(self._conversation, call, gate, total)

    def hand_over(self, task: Task, reason: Reason, detail: str = "") -> None:
        opening.escalate(self._conversation, reason, detail, task.id)
        opening.tell_user(self._conversation, task.id)
        self.record(agent_events.TaskEnded(task.id, "handed_over"))

    async def bars_write(self, call: Call) -> agent_events.Problem | None:
        services = self._conversation.services
        off, blocked = await switch.writes_are_off(services.store), await unsettled.is_blocked(self._conversation, call)
        if services.draining:
            raise Draining
        if off:
            return agent_events.Problem("writes_off", "writes are switched off")
        return agent_events.Problem("blocked", "staff are checking an earlier attempt at this") if blocked else None

    def _as_said(self, task: Task, text: str) -> str:
        return f"{text}\n\n{self._conversation.phrases('may_be_stale')}" if task.used_stale else text

    def _tell_program(self, event: str, data: dict[str, str]) -> None:
        if (place := self._conversation.place).channel == API:
            task = place.thread.rpartition("/")[2]
            records.emit(self._conversation, event, task, {"id": task, **data})
