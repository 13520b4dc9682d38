"""What a file of cases may say."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from agents.settings import Settings

T = TypeVar("T")
LONGEST_TEXT = 20_000
_TEN_YEARS = 10 * 365 * 86_400


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict | Settings) else {key: value})


#: One item may stand for a list of it.
Several = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]


class Stub(Settings):
    when: dict[str, Any] = Field({}, description="It answers only calls that have these arguments.")
    times: int | None = Field(None, ge=1, description="After so many calls, the next stub that fits answers.")
    result: Any = None
    echo: list[str] = Field([], description="Arguments that are copied into the result.")
    error: str = Field("", description="The kind of failure, such as refused, not_found, timeout or unreachable.")
    detail: str = ""
    status: str = ""

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if bool(self.error) == ("result" in self.model_fields_set):
            raise ValueError("give either `result` or `error`")
        if self.echo and not isinstance(self.result, dict):
            raise ValueError("`echo` needs a `result` that is a block of keys")
        return self


class CallPattern(Settings):
    tool: str
    arguments: dict[str, Any] = Field({}, description="The call may have others too.")
    outcome: Literal["done", "pending", "failed", "declined", "unknown", "any"] | None = Field(
        None, description="Defaults to done under `calls`, and to any elsewhere."
    )


class Hook(Settings):
    python: str = Field(description="FILE.py:FUNCTION, as for a tool.")
    arguments: dict[str, Any] = {}


Calls = Several[Annotated[CallPattern, _short_for("tool")]]
#: Every entry must be there. An entry that is a list is met by any of its texts.
Words = Several[Several[Text]]


class Expect(Settings):
    calls: Calls | None = Field(None, description="Required. Any other call, but for `may_call`, is needless.")
    order: Literal["listed", "any"] = "listed"
    may_call: Calls = []
    never: Calls = []
    legal: bool = Field(True, description="false lets pass a call or a result that breaks its contract.")
    asked: Several[str] | None = Field(None, description="Exactly the people who are asked to approve, in order.")
    handoff: Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)] | None = Field(
        None, description="false, true, any, or the team that gets the ticket."
    )
    says: Words = []
    never_says: Several[Text] = []
    told: dict[str, Words] = Field({}, description="Words that each of these people must receive.")
    judge: Several[Text] = Field([], description="Statements that a model must find true of the conversation.")
    check: Annotated[Hook, _short_for("python")] | None = Field(None, description="Returns a fault, or nothing.")


class Turn(Settings):
    user: Text | None = None
    person: str | None = Field(None, description="The approver or member of staff who writes `text`.")
    text: Text | None = None
    about: str = Field("", description='Picks among their open items: "ticket", or words of its summary.')
    advance: float | None = Field(None, gt=0, le=_TEN_YEARS, description="Seconds.")
    schedule: str | None = None
    expect: Expect | None = None

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if sum(action is not None for action in (self.user, self.person, self.advance, self.schedule)) != 1:
            raise ValueError("give exactly one of: user, person, advance, schedule")
        if (self.person is None) != (self.text is None):
            raise ValueError("`person` and `text` go together")
        return self


class Customer(Settings):
    brief: Text = Field(description="What the model that plays the customer knows and wants.")
    max_turns: int = Field(30, ge=1, le=200)


class Case(Settings):
    name: Annotated[str, Field(min_length=1, max_length=200)]
    model: Literal["optional", "required", "none"] = "optional"
    agent: str | None = None
    channel: str | None = Field(None, description="Defaults to the agent's first.")
    sender: Text = Field("eval@example.com", description="The user's id on that channel.")
    group: str = Field("", description="The group chat in which they write.")
    customer_id: str = Field("", description="The customer that their address is linked to already.")
    at: datetime | None = Field(None, description="When it starts. Defaults to now.")
    setup: Annotated[Hook, _short_for("python")] | None = None
    stubs: dict[str, Several[Stub]] = {}
    turns: Several[Annotated[Turn, _short_for("user")]] = Field([], max_length=1000)
    customer: Annotated[Customer, _short_for("brief")] | None = Field(None, description="Goes on after `turns`.")
    expect: Expect = Field(default_factory=Expect)

    @property
    def expectations(self) -> list[Expect]:
        return [*(turn.expect for turn in self.turns if turn.expect), self.expect]


class CaseFile(Settings):
    sender: Text | None = Field(None, description="For the cases that name none.")
    stubs: dict[str, Several[Stub]] = Field({}, description="They answer where no stub of the case does.")
    cases: list[Case] = Field(min_length=1)
