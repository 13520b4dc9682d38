"""A workflow as the configuration writes it."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.settings import Settings
from agents.workflows.expressions import Condition, Template

END = "end"
EXITS = ("on_success", "on_failure", "on_timeout")
_KINDS = ("tool", "parallel", "ask", "say", "notify_user", "condition", "approval", "wait", "model", "escalate")
#: The kinds of step that each further key belongs to.
_BELONGS = {
    "params": ("tool", "preprocess", "model"),
    "preprocess": ("tool", "preprocess"),
    "pattern": ("ask",),
    "answer_pattern": ("ask",),
    "type": ("ask",),
    "choices": ("model",),
    "timeout": ("ask", "approval"),
    "on_timeout": ("tool", "parallel", "preprocess", "ask", "approval"),
}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return value


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([smhd]?)", value)):
        raise ValueError("write seconds, or a number with s, m, h or d, such as 10m")
    return float(found[1]) * _UNITS[found[2] or "s"]


def _by_id(steps: Any) -> Any:
    if not isinstance(steps, list):
        return steps
    named: dict[str, Any] = {}
    for number, step in enumerate(steps, 1):
        if not isinstance(step, dict) or "id" not in step:
            raise ValueError(f"step {number} of this list has no `id`")
        if (name := str(step["id"])) in named:
            raise ValueError(f"two steps have the id {name}")
        named[name] = {key: value for key, value in step.items() if key != "id"}
    return named


Pattern = Annotated[str, AfterValidator(_pattern)]
Duration = Annotated[float, Field(gt=0, le=365 * 86_400), BeforeValidator(_seconds)]


class Branch(Settings):
    tool: str = Field(description="A read.")
    params: dict[str, Any] = {}


class Notification(Settings):
    type: Literal["text", "loading", "error"] = "text"
    message: Template

    @model_validator(mode="before")
    @classmethod
    def _plain_text(cls, value: Any) -> Any:
        return {"message": value} if isinstance(value, str) else value


class Approval(Settings):
    by: str = Field(description="A team or a person.")
    question: Template


class Step(Settings):
    tool: str | None = Field(None, description="Call this tool.")
    params: dict[str, Any] = Field({}, description="Literals, $user_input, or $steps.ID.output.FIELD.")
    preprocess: str | None = Field(None, description="file.py:function. Gives the output, or the tool's parameters.")
    parallel: Annotated[dict[str, Branch], Field(min_length=1, max_length=16), BeforeValidator(_by_id)] | None = Field(
        None, description="Make these reads at once."
    )
    ask: Template | None = Field(None, description="Get a value, asking only if the user has not given it yet.")
    pattern: Pattern | None = Field(None, description="Finds the value: its first group that matched, or all of it.")
    answer_pattern: Pattern | None = Field(None, description="Also counts, but only in an answer to the question.")
    type: Literal["string", "number"] = "string"
    say: Template | None = Field(None, description="Send this to the user.")
    notify_user: Notification | None = Field(None, description="Send text, a sign of progress, or an error.")
    condition: Condition | None = Field(None, description="Succeeds if this expression is true.")
    approval: Approval | None = Field(None, description="Succeeds on a colleague's yes.")
    wait: Duration | None = Field(None, description="Go on after this long.")
    model: str | None = Field(None, description="Instructions for the agent's model, which gets `params` as data.")
    choices: list[str] = Field([], description="The model must answer with one of these.")
    escalate: Template | None = Field(None, description="Hand over to staff, with this note.")
    timeout: Duration | None = Field(None, description="How long an ask or an approval waits.")
    on_success: str = Field(END, description="The next step.")
    on_failure: str | None = Field(None, description="Without it, a failure goes to a person.")
    on_timeout: str | None = Field(None, description="Defaults to `on_failure`.")

    @property
    def kind(self) -> str:
        return next((kind for kind in _KINDS if getattr(self, kind) is not None), "preprocess")

    @property
    def notification(self) -> Notification | None:
        return self.notify_user if self.say is None else Notification.model_construct(message=self.say)

    @property
    def has_pattern(self) -> bool:
        return bool(self.pattern or self.answer_pattern)

    @property
    def inputs(self) -> dict[str, Any]:
        """What a hook or the model is given."""
        return self.params or {"user_input": "$user_input"}

    def calls(self, name: str) -> dict[str, Branch]:
        """By the id under which each result is kept. `name` is the step's own."""
        return {name: Branch.model_construct(tool=self.tool, params=self.params)} if self.tool else self.parallel or {}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) > 1 or getattr(self, self.kind) is None:
            raise ValueError(f"a step has exactly one of: {', '.join(_KINDS)}, preprocess")
        for key, kinds in _BELONGS.items():
            if key in self.model_fields_set and self.kind not in kinds:
                raise ValueError(f"`{key}` belongs to a step with {' or '.join(f'`{kind}`' for kind in kinds)}")
        if self.ask is not None and self.on_timeout and not self.timeout:
            raise ValueError("`on_timeout` would never be taken; add `timeout`, such as 10m")
        return self


class Workflow(Settings):
    description: str = Field("", description="Tells the model when to start it.")
    triggers: list[Annotated[str, Field(min_length=1)]] = Field([], description="Phrases that start it.")
    entry_point: str | None = Field(None, description="Defaults to the first step.")
    steps: Annotated[dict[str, Step], Field(min_length=1), BeforeValidator(_by_id)]

    @property
    def first_step(self) -> str:
        return self.entry_point or next(iter(self.steps))

    @cached_property
    def tools(self) -> set[str]:
        return {call.tool for name, step in self.steps.items() for call in step.calls(name).values()}

    @cached_property
    def digests(self) -> dict[str, str]:
        """Each changes with its step's wiring and calls, and not with wording, patterns or times."""
        digests: dict[str, str] = {}
        for name, step in self.steps.items():
            calls = sorted((key, call.tool, sorted(call.params.items())) for key, call in step.calls(name).items())
            does = (step.kind, calls, sorted(step.params.items()), step.preprocess, step.type, step.condition)
            leads = [getattr(step, key) for key in EXITS]
            wiring = (name, name == self.first_step, does, step.choices, step.approval and step.approval.by, leads)
            digests |= dict.fromkeys([name, *step.calls(name)], hashlib.sha256(repr(wiring).encode()).hexdigest()[:8])
        return digests

    @cached_property
    def version(self) -> str:
        """Holds every step's digest, so that a waiting task can tell which steps have changed."""
        return " ".join(sorted(set(self.digests.values())))
