"""Compares a workflow with itself and with the contracts, before anything runs."""

from collections.abc import Iterator

from agents.tools.contract import ToolSettings
from agents.tools.tool import offered_schema
from agents.workflows import expressions
from agents.workflows.definition import END, Workflow

#: Where in the workflow, and what is wrong with a fix.
Fault = tuple[tuple[str, ...], str]


def faults(workflow: Workflow, tools: dict[str, ToolSettings]) -> Iterator[Fault]:
    steps = f"the steps are: {', '.join(workflow.steps)}"
    if workflow.first_step not in workflow.steps:
        yield ("entry_point",), f"there is no step {workflow.first_step}; {steps}"
    if END in workflow.steps:
        yield ("steps", END), f"`{END}` ends a workflow; give this step another name"
    for name, step in workflow.steps.items():
        for key in ("on_success", "on_failure"):
            if (target := getattr(step, key)) not in (None, END, *workflow.steps):
                yield ("steps", name, key), f"there is no step {target}; {steps}"
        for key in ("params", "ask", "say", "condition", "escalate"):
            for mentioned in expressions.mentioned_steps(getattr(step, key)):
                if mentioned not in workflow.steps:
                    yield ("steps", name, key), f"there is no step {mentioned}; {steps}"
        for reference in expressions.malformed_references(step.params):
            yield ("steps", name, "params"), f"{reference} is no reference; write $user_input or $steps.ID.output.FIELD"
        if step.tool is not None and step.tool not in tools:
            yield ("steps", name, "tool"), f"there is no tool {step.tool}; the tools are: {', '.join(tools) or 'none'}"
        elif step.tool is not None:
            schema = offered_schema(tools[step.tool])
            for missing in set(schema.get("required", ())) - step.params.keys():
                yield ("steps", name, "params"), f"{step.tool} needs {missing}; add it"
            known = {*schema["properties"], *schema.get("required", ())}
            for extra in () if schema.get("additionalProperties") else step.params.keys() - known:
                yield ("steps", name, "params", extra), f"{step.tool} takes no {extra}; it takes: {', '.join(known)}"
