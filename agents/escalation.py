"""When a person is brought in, and who."""

from collections.abc import Callable
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from agents.settings import Settings
from agents.workflows.expressions import Condition

Priority = Literal["low", "normal", "high", "urgent"]
Trigger = Literal[
    "asked_for_person",
    "budget",
    "clarifications",
    "facts",
    "failures",
    "frustration",
    "low_confidence",
    "model_down",
    "outcome_unknown",
    "unknown_customer",
    "workflow",
]
_DEFAULT_COUNTS = {"failures": 3, "clarifications": 3, "frustration": 2}
#: As many scores as a conversation keeps.
_LONGEST_RUN = 8
_PRESSING = ("frustration", "outcome_unknown", "undo_failed")


class Rule(Settings):
    reason: Trigger
    when: Condition | None = Field(
        None, description="Over `facts`. It narrows any rule, and is what `facts` waits for."
    )
    after: int | None = Field(
        None, ge=1, le=_LONGEST_RUN, description="How many in a row, for failures, clarifications and frustration."
    )
    to: str | None = Field(None, description="Defaults to `escalation.to`.")
    priority: Priority | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.reason == "facts" and not self.when:
            raise ValueError("a rule on facts needs `when`")
        if self.after and self.reason not in _DEFAULT_COUNTS:
            raise ValueError(f"`after` belongs to: {', '.join(_DEFAULT_COUNTS)}")
        if self.after and self.when and self.reason != "frustration":
            raise ValueError("only a rule on frustration can have both `after` and `when`; write two rules")
        return self


class EscalationSettings(Settings):
    to: str = Field("support", description="The team or person that gets this agent's tickets.")
    rules: list[Rule] = Field([], description="The first that fits a ticket names its team and priority.")

    def count(self, reason: str, fits: Callable[[Rule], bool] = lambda _: True) -> int:
        counts = (rule.after for rule in self.rules if rule.reason == reason and rule.after and fits(rule))
        return next(counts, _DEFAULT_COUNTS[reason])


def rank(priority: str) -> int:
    """Higher is more pressing."""
    return get_args(Priority).index(priority)


def default_priority(reason: str) -> Priority:
    return "high" if reason in _PRESSING else "normal"
