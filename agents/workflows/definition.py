"""A workflow as the configuration writes it."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from agents.settings import Settings
from agents.workflows.expressions import Condition, Template

END = "end"
_KINDS = ("tool", "ask", "say", "condition", "escalate")


def _pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return value


Pattern = Annotated[str, AfterValidator(_pattern)]


class Step(Settings):
    tool: str | None = Field(None, description="Call this tool.")
    params: dict[str, Any] = Field({}, description="Literals, $user_input, or $steps.ID.output.FIELD.")
    ask: Template | None = Field(None, description="Get a value, asking only if the user has not given it yet.")
    pattern: Pattern | None = Field(None, description="Finds the value: its first group that matched, or all of it.")
    answer_pattern: Pattern | None = Field(None, description="Also counts, but only in an answer to the question.")
    type: Literal["string", "number"] = "string"
    say: Template | None = Field(None, description="Send this to the user.")
    condition: Condition | None = Field(None, description="Succeeds if this expression is true.")
    escalate: Template | None = Field(None, description="Hand over to staff, with this note.")
    on_success: str = Field(END, description="The next step.")
    on_failure: str | None = Field(None, description="Without it, a failure goes to a person.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"a step has exactly one of: {', '.join(_KINDS)}")
        if self.params and self.tool is None:
            raise ValueError("`params` belongs to a step with `tool`")
        if self.ask is None and self.model_fields_set & {"pattern", "answer_pattern", "type"}:
            raise ValueError("`pattern`, `answer_pattern` and `type` belong to a step with `ask`")
        return self


class Workflow(Settings):
    description: str = ""
    triggers: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1, description="Phrases that start it.")
    entry_point: str | None = Field(None, description="Defaults to the first step.")
    steps: dict[str, Step] = Field(min_length=1)

    @property
    def first_step(self) -> str:
        return self.entry_point or next(iter(self.steps))

    @cached_property
    def version(self) -> str:
        """Changes with the steps' wiring and calls, and not with their wording."""
        wiring = [
            (name, step.tool, step.params, step.type, step.condition, step.on_success, step.on_failure)
            for name, step in sorted(self.steps.items())
        ]
        return hashlib.sha256(repr(wiring).encode()).hexdigest()[:12]
