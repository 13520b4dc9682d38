"""A model call that newer input can cut short, within the agent's budgets."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from agents import events
from agents.agent_settings import Budget
from agents.journal import Journal
from agents.model import Answer, Model, ModelUnavailable
from agents.work import Task, is_within


class Request(NamedTuple):
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]] = []
    show: Callable[[str], None] | None = None


class TooSlow(ModelUnavailable):
    pass


class BudgetSpent(ModelUnavailable):
    pass


class Thinking:
    """One for each conversation."""

    def __init__(self) -> None:
        self.task: Task | None = None
        self.interrupted = False
        self._scope: asyncio.Timeout | None = None

    def interrupt(self) -> None:
        self.interrupted = True
        if self._scope and not self._scope.expired():
            self._scope.reschedule(0)

    async def on(self, task: Task, model: Model, request: Request, deadline: float) -> Answer | None:
        """The answer, or None if it was interrupted."""
        self.task, self.interrupted = task, False
        try:
            async with asyncio.timeout_at(deadline) as self._scope:
                answer = await model.complete(*request)
        except (TimeoutError, ModelUnavailable) as error:
            if not self.interrupted:
                raise error if isinstance(error, ModelUnavailable) else TooSlow("no answer in time") from None
        finally:
            self.task = self._scope = None
        return None if self.interrupted else answer


class Turn(NamedTuple):
    """One task's run, until it waits or ends."""

    journal: Journal
    thinking: Thinking
    deadline: float

    async def ask(self, task: Task, model: Model, request: Request, agent: str, budget: Budget) -> Answer | None:
        """None if newer input, or staff, came first. Raises ModelUnavailable."""
        journal, by_day = self.journal, budget.daily_tokens or budget.daily_cost
        if _is_over(_spent_with_callers(journal, task), budget.task_tokens, budget.task_cost):
            raise BudgetSpent("this task's")
        if by_day and _is_over(await journal.spent_today(agent), budget.daily_tokens, budget.daily_cost):
            raise BudgetSpent("today's")
        if journal.silenced or journal.state.is_overtaken(task):
            return None
        began = asyncio.get_running_loop().time()
        if (answer := await self.thinking.on(task, model, request, self.deadline)) is None:
            return None
        took = round(asyncio.get_running_loop().time() - began, 3)
        journal.record(events.ModelUsed(task.id, *answer.tokens, answer.model, answer.cost, took))
        if by_day:
            await journal.spent_today(agent, sum(answer.tokens), answer.cost)
        return None if journal.silenced else answer


def _spent_with_callers(journal: Journal, task: Task) -> tuple[int, float]:
    chain = [each for each in journal.state.tasks.values() if is_within(task.id, each.id)]
    return sum(each.tokens for each in chain), sum(each.cost for each in chain)


def _is_over(spent: tuple[int, float], tokens: int | None, cost: float | None) -> bool:
    return bool((tokens and spent[0] >= tokens) or (cost and spent[1] >= cost))
