"""`$references`, conditions and text templates. Values are only ever data: nothing a user wrote is evaluated."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any

import jinja2
from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import AfterValidator

_REFERENCE = re.compile(r"\$(user_input|idempotency_key|(?:steps|arguments|result)(?:\.[\w-]+)+)")


class ExpressionError(Exception):
    """A value that the workflow counts on is not there, or is of the wrong kind."""


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` is the order's field, not the dict's method.
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)


_environment = _Environment(undefined=StrictUndefined)


@cache
def _template(source: str) -> jinja2.Template:
    return _environment.from_string(source)


@cache
def _condition(source: str) -> Callable[..., Any]:
    return _environment.compile_expression(source, undefined_to_none=False)


def _checked(source: str, build: Callable[[str], Any]) -> str:
    try:
        build(source)
    except TemplateSyntaxError as error:
        raise ValueError(f"this is not valid Jinja: {error.message}") from None
    return source


Template = Annotated[str, AfterValidator(lambda source: _checked(source, _template))]
Condition = Annotated[str, AfterValidator(lambda source: _checked(source, _condition))]


def _evaluated(job: Callable[[], Any]) -> Any:
    try:
        return job()
    except (TemplateError, TypeError, ValueError, ArithmeticError, LookupError) as error:
        raise ExpressionError(str(error)) from None


def render(source: str, scope: dict[str, Any]) -> str:
    return str(_evaluated(lambda: _template(source).render(scope))).strip()


def holds(source: str, scope: dict[str, Any]) -> bool:
    return bool(_evaluated(lambda: bool(_condition(source)(scope))))


def resolve(value: Any, scope: dict[str, Any]) -> Any:
    """Replace each string that is a `$reference` with what it names."""
    if isinstance(value, dict):
        return {name: resolve(item, scope) for name, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, scope) for item in value]
    if not (dotted := referenced(value)):
        return value
    found: Any = scope
    try:
        for name in dotted.split("."):
            found = found[int(name)] if isinstance(found, list) else found[name]
    except (LookupError, TypeError, ValueError):
        raise ExpressionError(f"{value} has no value") from None
    return found


def referenced(value: Any) -> str | None:
    """The dotted name, if this is a `$reference`."""
    return found[1] if isinstance(value, str) and (found := _REFERENCE.fullmatch(value)) else None


def malformed_references(value: Any) -> Iterator[str]:
    """Strings that start like a reference and are not one, which would be sent as they stand."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from malformed_references(item)
    elif isinstance(value, str) and re.match(r"\$[A-Za-z]|\{\{", value) and not _REFERENCE.fullmatch(value):
        yield value
