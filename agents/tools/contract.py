"""What the configuration says about a tool.

Inside `input` and `output`, a property may also have `x-tag` (such as identity:transaction_id); in `input`,
`x-provenance` (true or false); and in `output`, `x-aliases` (other names under which it may arrive).
"""

from typing import Annotated, Any, Literal, Self

from jsonschema import SchemaError
from pydantic import AfterValidator, Field, model_validator

from agents.settings import Settings
from agents.tools.policy import ApprovalSettings
from agents.tools.schemas import check_schema
from agents.tools.sources.settings import PLACEHOLDER, GrpcSource, HttpSource, McpSource
from agents.workflows.expressions import Condition

Access = Literal["read", "write", "approve"]
_SOURCES = ("http", "python", "mcp", "grpc")


def _json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    try:
        check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(str, error.absolute_path)) or "the top"
        raise ValueError(f"this is not a JSON Schema, at {where}: {error.message}") from None
    return schema


JsonSchema = Annotated[dict[str, Any], AfterValidator(_json_schema)]


class Example(Settings):
    input: dict[str, Any]
    output: Any = None


class OnError(Settings):
    means: str = Field("", description="What the failure means, for the model and for staff.")
    then: Literal["report", "fallback", "skip", "ask", "person"] = Field(
        "report", description="report leaves it to the model, or to the workflow's `on_failure`."
    )
    tool: str | None = Field(None, description="For fallback: a read that takes the same arguments.")
    value: Any = Field(None, description="For fallback: the result, if neither `tool` nor the cache has one.")
    field: str | None = Field(None, description="For ask: the parameter. Defaults to the one that the error names.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.tool or self.value is not None) and self.then != "fallback":
            raise ValueError("`tool` and `value` belong to `then: fallback`")
        if self.field and self.then != "ask":
            raise ValueError("`field` belongs to `then: ask`")
        return self


class FollowUp(Settings):
    tool: str
    params: dict[str, Any] = Field({}, description="Literals, $arguments.NAME, $result.FIELD or $idempotency_key.")


class StatusLookup(FollowUp):
    done: Condition = Field(description="Over `result`, the look-up's: the write took effect.")
    not_done: Condition | None = Field(None, description="It did not, and no longer can. A 404 gives result: none.")


class ToolSettings(Settings):
    description: str = ""
    title: str = Field("", description="What people call the action. Defaults to the tool's name.")
    domain: str = Field("", description="Groups tools that deal with the same things, such as orders.")
    access: Access | None = Field(None, description="Defaults to read for a GET, and to approve for anything else.")
    approval: ApprovalSettings | None = Field(None, description="Defaults to the agent's escalation team.")
    confirm: bool = Field(False, description="Ask the requester first whether they are sure.")
    asks_confidence: bool = Field(False, description="The model states how sure it is of a write, from 0 to 1.")
    idempotent: bool = Field(False, description="The other system honours the idempotency key.")
    http: HttpSource | None = None
    python: str | None = Field(None, description="file.py:function, or package.module:function.")
    mcp: McpSource | None = None
    grpc: GrpcSource | None = None
    credential: str | dict[str, str] | None = Field(
        None, description="A key of `credentials`, or one for each channel and one for `default`."
    )
    input: JsonSchema = {"type": "object", "properties": {}}
    output: JsonSchema | None = None
    examples: list[Example] = []
    bind: dict[str, Literal["sender.id", "sender.address", "sender.customer"]] = {}
    recheck: list[str] = Field([], description="Facts, as field or tool.field, that must not change before it runs.")
    timeout: float = Field(10, gt=0, description="Seconds.")
    max_response_bytes: int = Field(1 << 20, ge=1, le=16 << 20)
    max_concurrency: int = Field(64, ge=1)
    retry: bool = Field(True, description="false never repeats it after a transient failure.")
    freshness: float = Field(30, ge=0, description="Seconds for which the result of a read holds.")
    fallback_age: float = Field(300, ge=0, description="Seconds for which it may stand in, marked, for a failed read.")
    as_of: str | None = Field(None, description="The field of the result that says when its data was true.")
    confidence: str | None = Field(None, description="The field of the result that says how sure it is, from 0 to 1.")
    touches: list[str] | None = Field(None, description="The reads that a write outdates. Defaults to all.")
    errors: dict[str, OnError] = Field({}, description="By status (404, 4xx, NOT_FOUND), by kind, or `default`.")
    undo: FollowUp | None = Field(None, description="Reverses this write when a later step fails.")
    status: StatusLookup | None = Field(None, description="Settles an unknown outcome.")

    @property
    def level(self) -> Access:
        reads = self.http is not None and self.http.method == "GET" and self.approval is None
        return self.access or ("read" if reads else "approve")

    @property
    def writes(self) -> bool:
        return self.level != "read"

    @property
    def watched(self) -> list[str]:
        """The facts that must be known before it is held, and unchanged when it runs."""
        return [*self.recheck, *(self.approval.facts if self.approval else ())]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise ValueError(f"give exactly one of: {', '.join(_SOURCES)}")
        if self.input.get("type", "object") != "object":
            raise ValueError("`input` must have type: object")
        if self.approval and self.level != "approve":
            raise ValueError(f"`approval` would be ignored under access: {self.level}; write access: approve")
        if not self.writes and (self.undo or self.status or self.touches or self.confirm):
            raise ValueError("`confirm`, `undo`, `status` and `touches` belong to a write")
        if self.writes and any(rule.then == "fallback" for rule in self.errors.values()):
            raise ValueError("nothing can stand in for a write; use `then: skip`, `ask` or `person`")
        always_there = {*self.input.get("required", ()), *self.bind}
        for name in PLACEHOLDER.findall(self.http.url if self.http else ""):
            if name not in always_there:
                raise ValueError(f"the URL uses {{{name}}}; list it under input.required, or under bind")
        return self
