"""Compares a workflow with itself and with the contracts."""

from collections.abc import Iterator

from agents.checks.params import params_faults
from agents.checks.templates import TemplateReader
from agents.checks.values import Fault, Known, at, no_such, shape_of
from agents.tools.contract import ToolSettings
from agents.workflows.definition import END, Step, Workflow

# The user's words become whichever of these a parameter takes.
_WORDS = {"type": ["string", "number", "boolean"]}
_FORMS = "$user_input or $steps.ID.output.FIELD"


def workflow_faults(workflow: Workflow, tools: dict[str, ToolSettings]) -> Iterator[Fault]:
    if workflow.first_step not in workflow.steps:
        yield ("entry_point",), no_such("step", workflow.first_step, workflow.steps)
    if END in workflow.steps:
        yield ("steps", END), f"`{END}` ends a workflow; give this step another name"
    results: dict[str, Known] = {
        name: {"output": _output(step, tools), "error": shape_of({"type": "string"})}
        for name, step in workflow.steps.items()
    }
    for name, step in workflow.steps.items():
        for key in ("on_success", "on_failure"):
            if (target := getattr(step, key)) not in (None, END, *workflow.steps):
                yield ("steps", name, key), no_such("step", target, workflow.steps)
        reader = TemplateReader({"user_input": shape_of(_WORDS), "steps": results})
        key = next((key for key in ("ask", "say", "escalate", "condition") if getattr(step, key) is not None), "params")
        if step.tool is None:
            (reader.condition if key == "condition" else reader.template)(getattr(step, key))
            yield from at(("steps", name, key), reader.problems)
        elif step.tool not in tools:
            yield ("steps", name, "tool"), no_such("tool", step.tool, tools)
        else:
            for path, problem in params_faults(step.params, step.tool, tools[step.tool], reader, _FORMS):
                yield ("steps", name, key, *path), problem
        yield from at(("steps", name, key), _too_early(workflow, name, reader.used))


def _output(step: Step, tools: dict[str, ToolSettings]) -> Known:
    if step.tool is not None:
        return shape_of(tools[step.tool].output) if step.tool in tools else None
    if step.ask is not None:
        return {"value": shape_of(_WORDS if step.type == "string" else {"type": ["number", "string"]})}
    return shape_of({"type": ["boolean", "null"] if step.condition else "null"})


def _too_early(workflow: Workflow, name: str, used: list[tuple[str, ...]]) -> Iterator[str]:
    live = _reached(workflow, [workflow.first_step])
    if name not in live:
        return
    uses = [path for path in used if len(path) > 1 and path[0] == "steps" and path[1] in workflow.steps]
    for source in dict.fromkeys(path[1] for path in uses):
        step = workflow.steps[source]
        reads_fields = any(path[1:3] == (source, "output") and len(path) > 3 for path in uses)
        if source not in live or name not in _reached(workflow, _next(step)):
            yield f"the step {source} cannot have run before {name}; lead from it to here with on_success"
        elif reads_fields and name not in _reached(workflow, [step.on_success], stop=source):
            yield f"{name} comes only after {source} has failed, when it has no output; use steps.{source}.error"


def _next(step: Step) -> list[str | None]:
    return [step.on_success, step.on_failure]


def _reached(workflow: Workflow, waiting: list[str | None], stop: str | None = None) -> set[str]:
    reached: set[str] = set()
    while waiting:
        if (name := waiting.pop()) is not None and name in workflow.steps and name not in reached:
            reached.add(name)
            waiting += _next(workflow.steps[name]) if name != stop else []
    return reached
