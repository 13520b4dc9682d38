"""What the configuration says about a tool."""

import re
from typing import Annotated, Any, Literal, Self

from jsonschema import Draft202012Validator, SchemaError
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from yarl import URL

from agents.settings import HttpUrl, Settings

Access = Literal["read", "write", "approve"]
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


def _json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(str, error.absolute_path)) or "the top"
        raise ValueError(f"this is not a JSON Schema, at {where}: {error.message}") from None
    return schema


JsonSchema = Annotated[dict[str, Any], AfterValidator(_json_schema)]
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())]


class HttpSource(Settings):
    method: Method = "GET"
    url: HttpUrl = Field(description="{name} in the path or query is filled with that argument.")
    headers: dict[str, SecretStr] = {}

    @model_validator(mode="after")
    def _fixed_host(self) -> Self:
        if "{" in URL(self.url, encoded=True).raw_authority:
            raise ValueError("an argument may not choose the host; move it into the path")
        return self


class ApprovalSettings(Settings):
    by: str = Field(description="A team or a person.")
    expires_after: float = Field(86_400, gt=0, description="Seconds. Expiry never approves.")


class ToolSettings(Settings):
    description: str = ""
    title: str = Field("", description="What people call the action. Defaults to the tool's name.")
    access: Access | None = Field(None, description="Defaults to read for a GET, and to approve for anything else.")
    approval: ApprovalSettings | None = Field(None, description="Defaults to the agent's escalation team.")
    idempotent: bool = Field(False, description="The other system honours the idempotency key.")
    http: HttpSource | None = None
    python: str | None = Field(None, description="file.py:function, or package.module:function.")
    input: JsonSchema = {"type": "object", "properties": {}}
    output: JsonSchema | None = None
    bind: dict[str, Literal["sender.id", "sender.address", "sender.customer"]] = {}
    recheck: list[str] = Field([], description="Facts, as field or tool.field, that must not change before it runs.")
    timeout: float = Field(10, gt=0)
    freshness: float = Field(30, ge=0, description="Seconds for which the result of a read holds.")

    @property
    def level(self) -> Access:
        reads = self.http is not None and self.http.method == "GET" and self.approval is None
        return self.access or ("read" if reads else "approve")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.http is None) == (self.python is None):
            raise ValueError("give exactly one of `http` and `python`")
        if self.input.get("type", "object") != "object":
            raise ValueError("`input` must have type: object")
        if self.approval and self.level != "approve":
            raise ValueError(f"`approval` would be ignored under access: {self.level}; write access: approve")
        always_there = {*self.input.get("required", ()), *self.bind}
        for name in PLACEHOLDER.findall(self.http.url if self.http else ""):
            if name not in always_there:
                raise ValueError(f"the URL uses {{{name}}}; list it under input.required, or under bind")
        return self
