"""Compares a contract with its own schemas, and with the contracts that it names."""

from collections.abc import Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from agents.abilities import is_reserved
from agents.checks.params import fits, params_faults
from agents.checks.schemas import is_sound, schema_faults
from agents.checks.templates import condition_faults
from agents.checks.values import Fault, Known, Reader, Value, at, no_such, shape_of, spelt
from agents.tools.arguments import offered_schema
from agents.tools.contract import FollowUp, ToolSettings
from agents.tools.failure import ToolFailure
from agents.tools.output import OutputContract
from agents.tools.shapes import Shapes
from agents.workflows.definition import Workflow

Tools = dict[str, ToolSettings]


def contract_faults(name: str, tools: Tools, workflows: Mapping[str, Workflow]) -> Iterator[Fault]:
    tool = tools[name]
    if is_reserved(name, workflows):
        yield (), "this name is kept for a tool that agents have built in; choose another"
    for key, schema in (("input", tool.input), ("output", tool.output or {})):
        yield from (((key, *path), problem) for path, problem in schema_faults(schema))
    yield from _examples(tool)
    for key, types in (("as_of", {"string", "integer"}), ("confidence", {"number", "integer"})):
        if field := getattr(tool, key):
            reader = Reader({})
            found = reader.follow(_output(name, tool), field).types
            yield from at((key,), reader.problems)
            if found and not found & types:
                yield (key,), f"{field} has the type {spelt(found)}; name a field of type {spelt(frozenset(types))}"
    for index, fact in enumerate(tool.recheck):
        yield from at(("recheck", index), _fact(fact, tools))
    for index, touched in enumerate(tool.touches or ()):
        yield from at(("touches", index), _named(touched, tools, writes=False))
    yield from _errors(name, tools)
    if tool.undo:
        yield from _follow_up("undo", tool.undo, tool, tools)
    if tool.status:
        yield from _follow_up("status", tool.status, tool, tools)
        result = tools[tool.status.tool].output if tool.status.tool in tools else None
        for key in ("done", "not_done"):
            if condition := getattr(tool.status, key):
                yield from at(("status", key), condition_faults(condition, {"result": result}))


def _output(name: str, tool: ToolSettings) -> Value:
    return Value(shape_of(tool.output), (name, "output"))


def _named(name: str, tools: Tools, *, writes: bool) -> Iterator[str]:
    if name not in tools:
        yield no_such("tool", name, tools)
    elif tools[name].writes != writes:
        yield f"{name} is a read; name a write" if writes else f"{name} is a write; name a read"


def _examples(tool: ToolSettings) -> Iterator[Fault]:
    for index, example in enumerate(tool.examples):
        if is_sound(tool.input):
            given = {key: value for key, value in example.input.items() if key not in tool.bind}
            for error in Draft202012Validator(offered_schema(tool), registry=Registry()).iter_errors(given):
                yield ("examples", index, "input", *error.path), f"this does not fit `input`: {error.message[:200]}"
        if example.output is not None:
            yield from at(("examples", index, "output"), _misfit(example.output, tool))


def _misfit(result: Any, tool: ToolSettings) -> Iterator[str]:
    if tool.output and is_sound(tool.output):
        try:
            OutputContract(tool.output).conforming(result)
        except ToolFailure as failure:
            yield f"this does not fit `output`: {failure.problem.detail}"


def _fact(fact: str, tools: Tools) -> list[str]:
    source, _, field = fact.rpartition(".")
    if source:
        return list(_named(source, tools, writes=False)) or _lacks(source, tools[source], field)
    problems = [_lacks(name, tool, field) for name, tool in tools.items() if not tool.writes]
    if not all(problems):
        return []
    hints = [problem for (problem,) in problems if "write " in problem.partition("; ")[2]]
    return ["; ".join([f"no read gives {field}", *hints[:1]])]


def _lacks(name: str, tool: ToolSettings, field: str) -> list[str]:
    reader, output = Reader({}), _output(name, tool)
    # A result that is no object is the one fact `result`.
    if field != "result" or not output.types - {"object", "null"}:
        reader.field(output, field)
    return reader.problems


def _errors(name: str, tools: Tools) -> Iterator[Fault]:
    tool = tools[name]
    for status, rule in tool.errors.items():
        if rule.tool:
            problems = list(_named(rule.tool, tools, writes=False))
            yield from at(("errors", status, "tool"), problems or _other_arguments(name, rule.tool, tools))
        if rule.value is not None:
            yield from at(("errors", status, "value"), _misfit(rule.value, tool))
        if rule.field and rule.field not in (parameters := Shapes(offered_schema(tool)).top.fields):
            yield ("errors", status, "field"), no_such("parameter", rule.field, parameters)


def _other_arguments(name: str, substitute: str, tools: Tools) -> Iterator[str]:
    own, other = offered_schema(tools[name]), offered_schema(tools[substitute])
    given, taken = Shapes(own).top.fields, Shapes(other).top.fields
    fix = "a fallback takes the same arguments"
    for parameter, identity in tools[name].bind.items():
        if not tools[substitute].bind and parameter not in taken:
            yield f"{substitute} is not bound, so it may give anyone's data; add bind: {{{parameter}: {identity}}}"
    for parameter in other.get("required", ()):
        if parameter not in own.get("required", ()):
            yield f"{substitute} needs {parameter}, and {name} does not; {fix}"
    for parameter, shape in given.items():
        if parameter not in taken and not other.get("additionalProperties"):
            yield f"{substitute} takes no {parameter}; {fix}"
        elif parameter in taken and not fits(shape.types, types := taken[parameter].types):
            yield f"{substitute} takes {parameter} as {spelt(types)}, and {name} as {spelt(shape.types)}; {fix}"


def _follow_up(key: str, call: FollowUp, tool: ToolSettings, tools: Tools) -> Iterator[Fault]:
    yield from at((key, "tool"), _named(call.tool, tools, writes=key == "undo"))
    if call.tool not in tools:
        return
    arguments = {**tool.input, "properties": {name: {} for name in tool.bind} | tool.input.get("properties", {})}
    scope: dict[str, Known] = {"arguments": shape_of(arguments), "idempotency_key": shape_of({"type": "string"})}
    if key == "undo":  # a write of unknown outcome has no result
        scope["result"] = shape_of(tool.output)
    forms = "$arguments.NAME" + (", $result.FIELD" if key == "undo" else "") + " or $idempotency_key"
    for path, problem in params_faults(call.params, call.tool, tools[call.tool], Reader(scope), forms):
        yield (key, "params", *path), problem
