"""Arguments on their way out: lenient in, strict out."""

import re
import unicodedata
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from referencing import Registry

from agents.tools.coercion import coerce_to
from agents.tools.contract import ToolSettings
from agents.tools.failure import ToolFailure
from agents.tools.shapes import Shapes, folded

_CONSTRAINTS = ("type", "format", "pattern", "enum", "minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength")
_LONGEST_VALUE, _LONGEST_SHOWN = 200, 300
_WORD = re.compile(r"[#+]?[A-Za-z0-9](?:[A-Za-z0-9_@.-]{0,78}[A-Za-z0-9])?")


def offered_schema(contract: ToolSettings) -> dict[str, Any]:
    """The input as the model and workflows see it, without the parameters that are bound to the sender."""
    schema = {"type": "object", **contract.input}
    schema["properties"] = {k: v for k, v in contract.input.get("properties", {}).items() if k not in contract.bind}
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in contract.bind]
    return schema


class InputContract:
    def __init__(self, contract: ToolSettings) -> None:
        self.schema = offered_schema(contract)
        self.shape = Shapes(self.schema).top
        self._bound = {folded(name) for name in contract.bind}
        self.fields = {name: field.keywords for name, field in self.shape.fields.items() if name not in contract.bind}
        self._contract = contract
        # An empty registry: a $ref is never fetched from the network.
        self._validator = Draft202012Validator(self.schema, registry=Registry())

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Coerce and validate. A value for a bound parameter is dropped, however spelt: some servers ignore case."""
        given: dict[str, Any] = {k: v for k, v in arguments.items() if k in self.fields or folded(k) not in self._bound}
        if not self.schema.get("additionalProperties"):
            undeclared = [name for name in given if name not in self.fields]
            # A read can do without them. A write without its `dry_run` would be another write.
            if undeclared and self._contract.writes:
                detail = f"{undeclared[0]} is not a parameter; the parameters are: {', '.join(self.fields) or 'none'}"
                raise ToolFailure("invalid_arguments", detail)
            given = {name: value for name, value in given.items() if name not in undeclared}
        # Models write null for a parameter that they mean to leave out.
        given = dict(coerce_to({k: v for k, v in given.items() if v is not None or self.fits(k, None)}, self.shape))
        if error := best_match(self._validator.iter_errors(given)):
            raise self._failure(error, given)
        return given

    def fits(self, field: str, value: Any) -> bool:
        schemas = self.shape.fields[field].schemas if field in self.fields else []
        return any(self._validator.evolve(schema=schema).is_valid(value) for schema in schemas)

    def example(self, field: str) -> Any:
        given = [example.input[field] for example in self._contract.examples if field in example.input]
        schema = self.fields.get(field, {})
        return next(iter([*schema.get("examples", ()), *given, *schema.get("enum", ())]), None)

    def candidates(self, field: str, text: str) -> list[str]:
        """The values in a text that have this field's fixed form. Only case and separators are ever changed."""
        if not self.fields.get(field, {}).keys() & {"pattern", "enum"}:
            return []
        text = unicodedata.normalize("NFKC", text).strip()
        whole = text[:_LONGEST_VALUE]
        words = [whole, *_WORD.findall(text)] if text else []
        found = [spelling for word in words if (spelling := self._spelling(field, word))]
        # A pattern without anchors also fits the whole sentence.
        if len(found) > 1 and found[0] == whole and found[1] != whole:
            del found[0]
        return list(dict.fromkeys(found))

    def _spelling(self, field: str, word: str) -> str | None:
        """The first that the field takes."""
        bare = re.sub(r"[\s#-]", "", word)
        spellings = (each for form in (word, bare, f"#{bare}") for each in (form, form.upper(), form.lower()))
        return next((each for each in spellings if self.fits(field, each)), None)

    def _failure(self, error: ValidationError, given: dict[str, Any]) -> ToolFailure:
        missing = [name for name in self.schema.get("required", ()) if name not in given]
        field = str(error.absolute_path[0]) if error.absolute_path else next(iter(missing), "")
        if not field or len(error.absolute_path) > 1 or (error.absolute_path and error.validator == "required"):
            where = ".".join(map(str, error.absolute_path)) or "the object"
            return ToolFailure("invalid_arguments", f"{where}: {error.message[:_LONGEST_SHOWN]}", field=field)
        schema = self.fields.get(field, {})
        expected = {key: schema[key] for key in (*_CONSTRAINTS, error.validator) if key in schema}
        detail = f"{field}: expected {_shown(expected)}, got {_shown(given[field]) if field in given else 'nothing'}"
        if (example := self.example(field)) is not None:
            detail += f"; for example {_shown(example)}"
        return ToolFailure("invalid_arguments", detail, field=field)


def _shown(value: Any) -> str:
    return msgspec.json.encode(value).decode()[:_LONGEST_SHOWN]
