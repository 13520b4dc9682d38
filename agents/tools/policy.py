"""Who has to say yes to a write, as the configuration says it."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agents.settings import Settings
from agents.workflows.expressions import Condition

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_FACT = re.compile(r"""\bfacts(?:\.get\(\s*["']|\.|\[\s*["'])(\w+)""")


class Approvers(Settings):
    by: Names = Field([], description="Teams and people. Defaults to the agent's escalation team.")
    mode: Literal["any", "all", "sequence"] = Field(
        "any", description="One of them, every one of them, or one from each name in turn."
    )


class Tier(Approvers):
    under: float | None = Field(None, description="It applies below this amount.")
    up_to: float | None = Field(None, description="It applies up to and including this amount.")
    when: Condition | None = Field(None, description="Over `arguments`, `facts` and `total`.")
    auto: bool = Field(False, description="Nobody is asked.")

    @model_validator(mode="after")
    def _says_who(self) -> Self:
        if self.auto == bool(self.by):
            raise ValueError("a tier has either `by` or `auto: true`")
        return self


class Total(Settings):
    per: str = Field(description="A parameter, such as order_id, or `customer`.")
    period: float = Field(gt=0, description="Seconds.")


class ApprovalSettings(Approvers):
    tiers: list[Tier] = Field([], description="The first that applies decides. If none does, `by` decides.")
    amount: str = Field("amount", description="The parameter that tiers compare.")
    totals: list[Total] | None = Field(
        None, description="What the amount is added to. Defaults to each *_id over 30 days, and the customer over 24 h."
    )
    expires_after: float = Field(86_400, gt=0, description="Seconds. Expiry never approves.")
    remind_after: float = Field(14_400, gt=0, description="Seconds between reminders.")
    deputy_after: float = Field(28_800, gt=0, description="Seconds before the approvers' deputies are asked too.")

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @cached_property
    def facts(self) -> list[str]:
        """The fields that its conditions use."""
        return list(dict.fromkeys(name for tier in self.tiers for name in _FACT.findall(tier.when or "")))

    @property
    def counts_amounts(self) -> bool:
        return any(t.under is not None or t.up_to is not None or "total" in (t.when or "") for t in self.tiers)
