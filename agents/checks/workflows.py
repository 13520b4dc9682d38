"""Compares a workflow with itself and with the contracts."""

import inspect
from collections.abc import Collection, Iterator
from pathlib import Path

from agents.checks.params import params_faults
from agents.checks.templates import TemplateReader
from agents.checks.values import Fault, Known, at, leaves, no_such, shape_of
from agents.tools.contract import ToolSettings
from agents.tools.sources.python import load_function
from agents.workflows.definition import END, EXITS, Branch, Step, Workflow
from agents.workflows.expressions import malformed_references, referenced

Tools = dict[str, ToolSettings]

# The user's words become whichever of these a parameter takes.
_WORDS = {"type": ["string", "number", "boolean"]}
_TEXT = {"type": "string"}
_FORMS = "$user_input or $steps.ID.output.FIELD"


def workflow_faults(workflow: Workflow, tools: Tools, recipients: Collection[str], folder: Path) -> Iterator[Fault]:
    if workflow.first_step not in workflow.steps:
        yield ("entry_point",), no_such("step", workflow.first_step, workflow.steps)
    if END in workflow.steps:
        yield ("steps", END), f"`{END}` ends a workflow; give this step another name"
    owners = {name: name for name in workflow.steps}
    results = {name: _result(step, tools) for name, step in workflow.steps.items()}
    for name, step in workflow.steps.items():
        for key, branch in (step.parallel or {}).items():
            if key in owners:
                yield ("steps", name, "parallel", key), f"another step has the id {key}; give this one its own"
            else:
                owners[key], results[key] = name, _result(Step(tool=branch.tool), tools)
    for name, step in workflow.steps.items():
        reader = TemplateReader({"user_input": shape_of(_WORDS), "steps": results})
        for key in EXITS:
            if (target := getattr(step, key)) not in (None, END, *workflow.steps):
                yield ("steps", name, key), no_such("step", target, workflow.steps)
        if step.approval and step.approval.by not in recipients:
            yield ("steps", name, "approval", "by"), no_such("team", step.approval.by, recipients)
        if step.preprocess is not None:
            yield from at(("steps", name, "preprocess"), _hook(step, folder))
        yield from ((("steps", name, *path), problem) for path, problem in _reads(step, tools, reader))
        where = ("steps", name, "params" if step.params else step.kind)
        yield from at(where, _too_early(workflow, name, reader.used, owners))
        if step.tool in tools and tools[step.tool].writes and any(path[2:3] == ("cache",) for path in reader.used):
            yield where, "a cached result never carries a write; use the step's output"


def without_model(workflow: Workflow) -> Iterator[str]:
    for name, step in workflow.steps.items():
        if step.model is not None and not step.on_failure:
            yield f"its step {name} needs a model; add one under `models`, or give the step `on_failure`"


def _reads(step: Step, tools: Tools, reader: TemplateReader) -> Iterator[Fault]:
    if step.tool is not None and step.tool not in tools:
        yield ("tool",), no_such("tool", step.tool, tools)
    elif step.preprocess is not None or step.model is not None:
        for path, text in leaves(step.params):
            seen = len(reader.problems)
            if dotted := referenced(text):
                reader.follow(reader.top, dotted)
            malformed = (f"{wrong} is no reference; write {_FORMS}" for wrong in malformed_references(text))
            yield from at(("params", *path), [*reader.problems[seen:], *malformed])
    elif step.tool is not None:
        yield from _params((), Branch(tool=step.tool, params=step.params), tools, reader)
    elif step.parallel:
        for key, branch in step.parallel.items():
            if branch.tool not in tools:
                yield ("parallel", key, "tool"), no_such("tool", branch.tool, tools)
            elif tools[branch.tool].writes:
                yield ("parallel", key, "tool"), f"{branch.tool} is a write; give it a step of its own"
            else:
                yield from _params(("parallel", key), branch, tools, reader)
    elif step.wait is None:
        (reader.template if step.condition is None else reader.condition)(_source(step))
        yield from at((step.kind,), reader.problems)


def _source(step: Step) -> str:
    if step.notification:
        return step.notification.message
    return step.approval.question if step.approval else str(getattr(step, step.kind))


def _params(where: tuple[str, ...], call: Branch, tools: Tools, reader: TemplateReader) -> Iterator[Fault]:
    for path, problem in params_faults(call.params, call.tool, tools[call.tool], reader, _FORMS):
        yield (*where, "params", *path), problem


def _hook(step: Step, folder: Path) -> Iterator[str]:
    try:
        inspect.signature(load_function(step.preprocess or "", folder)).bind(**step.inputs)
    except ValueError as error:
        yield str(error)
    except TypeError as error:
        yield f"it is called with {', '.join(step.inputs)}: {error}"


def _result(step: Step, tools: Tools) -> Known:
    output = _output(step, tools)
    of_a_call: dict[str, Known] = {"suggestions": [None], "cache": output} if step.tool else {}
    return {"output": output, "error": shape_of(_TEXT), **of_a_call}


def _output(step: Step, tools: Tools) -> Known:
    if step.tool is not None:
        return shape_of(tools[step.tool].output) if step.tool in tools else None
    if step.preprocess is not None:
        return None
    if step.approval:
        return {"by": shape_of(_TEXT), "answer": shape_of(_TEXT)}
    if step.ask is not None or step.model is not None:
        return {"value": shape_of(_WORDS if step.type == "string" else {"type": ["number", "string"]})}
    return shape_of({"type": ["boolean", "null"] if step.condition else "null"})


def _too_early(workflow: Workflow, name: str, used: list[tuple[str, ...]], owners: dict[str, str]) -> Iterator[str]:
    live = _reached(workflow, [workflow.first_step])
    if name not in live:
        return
    uses = [path for path in used if len(path) > 1 and path[0] == "steps" and path[1] in owners]
    for source in dict.fromkeys(path[1] for path in uses):
        step = workflow.steps[owners[source]]
        # A branch can have worked although its `parallel` step has failed.
        reads_fields = not step.parallel and any(path[1:3] == (source, "output") and len(path) > 3 for path in uses)
        if owners[source] not in live or name not in _reached(workflow, _next(step)):
            yield f"the step {source} cannot have run before {name}; lead from it to here with on_success"
        elif reads_fields and name not in _reached(workflow, [step.on_success], stop=source):
            yield f"{name} comes only after {source} has failed, when it has no output; use steps.{source}.error"


def _next(step: Step) -> list[str | None]:
    return [getattr(step, key) for key in EXITS]


def _reached(workflow: Workflow, waiting: list[str | None], stop: str | None = None) -> set[str]:
    reached: set[str] = set()
    while waiting:
        if (name := waiting.pop()) is not None and name in workflow.steps and name not in reached:
            reached.add(name)
            waiting += _next(workflow.steps[name]) if name != stop else []
    return reached
