"""Which team gets a ticket, and how urgently."""

from typing import Any

from agents.escalation import EscalationSettings, Rule, default_priority
from agents.state import AgentState
from agents.tools.facts import facts_of, latest_results
from agents.work import Call, Task
from agents.workflows import expressions
from gateway.conversation.log import Conversation


def route(conversation: Conversation, reason: str, detail: str) -> tuple[str | None, str]:
    """The team, if a rule names one, and the priority."""
    known = _reads(conversation)
    for rule in conversation.agent.escalation.rules:
        if rule.reason == reason and (rule.when == detail if reason == "facts" else _holds(rule, known)):
            return rule.to, rule.priority or default_priority(reason)
    return None, default_priority(reason)


def rule_met(settings: EscalationSettings, state: AgentState, task: Task) -> str | None:
    rules = [rule for rule in settings.rules if rule.reason == "facts"]
    calls = state.calls_of(task) if rules else []
    reads = [call for call in calls if call.status == "done" and not call.writes]
    # Each read has its turn on top, or one order's facts would hide another's.
    return next((rule.when for rule in rules if any(_holds(rule, [read, *reads]) for read in reads)), None)


def frustration_count(conversation: Conversation) -> int:
    """How many in a row bring a person."""
    known = _reads(conversation)
    return conversation.agent.escalation.count("frustration", lambda rule: _holds(rule, known))


def _reads(conversation: Conversation) -> list[Call]:
    return [call for call in latest_results(conversation.state.agent) if not call.writes]


def _holds(rule: Rule, newest_first: list[Call]) -> bool:
    facts: dict[str, Any] = {name: v for call in reversed(newest_first) for name, v in facts_of(call.result).items()}
    try:
        return expressions.holds(rule.when, {"facts": facts}) if rule.when else True
    except expressions.ExpressionError:  # the fact has not been read
        return False
