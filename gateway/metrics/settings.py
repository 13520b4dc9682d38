"""The figures that there are, and alert rules over them."""

from pydantic import Field

from agents.workflows.expressions import Condition
from channels import Settings

UNITS = {
    "turns": "count",
    "tasks": "count",
    "tool_success": "ratio",
    "stale_data_use": "ratio",
    "escalation_rate": "ratio",
    "undone_writes": "count",
    "unknown_outcomes": "count",
    "recovery_success": "ratio",
    **{f"recovery_success_{level}": "ratio" for level in "0123"},
    "action_use": "ratio",
    "state_growth": "ratio",
    "finished_without_person": "ratio",
    "turns_per_task": "count",
    "tokens": "count",
    "cost": "money",
    "planner_timeouts": "count",
    "latency_mean": "seconds",
    "latency_p95": "seconds",
    "queue_depth": "count",
    "oldest_approval": "seconds",
}


class AlertRule(Settings):
    when: Condition = Field(description="Over the figures and `unhealthy_channels`, joined by and, or and not.")
    lasting: float = Field(0, ge=0, description="Seconds for which it must hold.")


DEFAULT_RULES = {
    "state_growth": {"when": "state_growth > 1.3", "lasting": 300},
    "recovery": {"when": "recovery_success < 0.85"},
    "action_use": {"when": "action_use < 0.7"},
    "unhealthy_channel": {"when": "unhealthy_channels > 0"},
    "unknown_outcome": {"when": "unknown_outcomes > 0"},
}


class AlertSettings(Settings):
    to: str = Field("ops", description="A team or a person. If there is none of this name, alerts are only logged.")
    rules: dict[str, AlertRule | None] = Field({}, description="Added to the default ones. null turns one off.")
    min_cases: int = Field(20, ge=1, description="A rate over fewer cases than this fires nothing.")

    def all_rules(self) -> dict[str, AlertRule]:
        rules = {name: AlertRule.model_validate(rule) for name, rule in DEFAULT_RULES.items()} | self.rules
        return {name: rule for name, rule in rules.items() if rule}
